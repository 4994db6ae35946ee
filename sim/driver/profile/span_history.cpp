#include "sim/driver/profile/span_history.hpp"

#include <utility>

namespace triveni::driver {

void SpanHistory::add(const SpanRecord& record) {
  Span span{record.start, record.end, record.end - record.start, record.bytes, 1, std::string(record.label)};
  size_ += append(tracks_[{std::string(record.track), record.index}], std::move(span)) ? 1 : 0;
  if (size_ > most_spans) coarsen();
}

bool SpanHistory::append(std::vector<Span>& track, Span span) const {
  if (!track.empty()) {
    Span& last = track.back();
    // A thread leaves its core at each call of the system or of OpenCL, and is mostly back at once.
    const bool goes_on = span.bytes == 0 && span.start == last.end && span.label == last.label;
    if (goes_on || span.end - last.start <= resolution_) {
      last.end = span.end;
      last.busy += span.busy;
      last.bytes += span.bytes;
      last.count += span.count - (goes_on ? 1 : 0);
      if (last.label != span.label) last.label = "several";
      return false;
    }
  }
  track.push_back(std::move(span));
  return true;
}

void SpanHistory::coarsen() {
  while (size_ > most_spans * 3 / 4 && resolution_ < never / 2) {
    resolution_ = std::max(2 * resolution_, nanosecond);
    size_ = 0;
    for (auto& [name, track] : tracks_) {
      for (Span& span : std::exchange(track, {})) size_ += append(track, std::move(span)) ? 1 : 0;
    }
  }
}

void SpanHistory::write(JsonWriter& json) const {
  json.StartArray();
  for (const auto& [name, track] : tracks_) {
    json.StartObject();
    json.member("name", name.first);
    json.member("index", name.second);
    json.Key("spans");
    json.StartArray();
    for (const Span& span : track) {
      json.StartArray();
      for (const Time time : {span.start, span.end, span.busy}) json.Uint64(time / nanosecond);
      json.Uint64(span.bytes);
      json.Uint64(span.count);
      json.text(span.label);
      json.EndArray();
    }
    json.EndArray();
    json.EndObject();
  }
  json.EndArray();
}

}  // namespace triveni::driver
