#include "sim/report/timeline.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

namespace triveni::report {
namespace {

Track kind_of_track(const std::string& name, std::size_t index) {
  if (name == "core") return {"CPU", fmt::format("core {}", index), "thread"};
  return name == "fpga" ? Track{"FPGA", "images", "image"} : Track{"Copies", name, "copy"};
}

class TimelineBuilder {
public:
  explicit TimelineBuilder(const Results& results) : results_(results) {
    for (const Kernel& kernel : results.kernels) timeline_.labels.push_back(kernel.name);
  }

  Timeline build() && {
    add_launches();
    trusting(results_.folder / "stats.json", [&] { add_regions(); });
    if (!results_.profile.is_null()) {
      trusting(results_.folder / "profile.json", [&] {
        for (const Json& track : results_.profile.at("tracks")) add_track(track);
        add_history(results_.profile.at("history"));
      });
    }
    const auto rank = [](const Track& track) {
      constexpr std::array<std::string_view, 5> order{"Regions", "CPU", "GPU", "FPGA", "Copies"};
      return std::ranges::find(order, track.group) - order.begin();
    };
    std::ranges::stable_sort(timeline_.tracks, {}, rank);
    return std::move(timeline_);
  }

private:
  void add_launches() {
    for (const Launch& launch : results_.launches) {
      const Kernel& kernel = results_.kernels[launch.kernel];
      place({boost::to_upper_copy(kernel.device), kernel.workload.empty() ? "kernels" : kernel.workload, "kernel"},
            {launch.start_ns, launch.end_ns, launch.kernel, launch.is_exact, launch.number});
    }
  }

  // Longer ones come first, so that a region lies above those inside it.
  void add_regions() {
    std::vector<Span> spans;
    for (const Json& region : results_.statistics.value("regions", Json::array())) {
      for (const Json& span : region.at("spans")) {
        spans.push_back({span.at(0), span.at(1), label(region.at("name")), region.value("timing", "timed") == "timed"});
      }
    }
    std::ranges::stable_sort(spans, {}, [](const Span& span) { return std::pair(span.start_ns, ~span.end_ns); });
    for (const Span& span : spans) place({"Regions", "regions", "region"}, span);
  }

  void add_track(const Json& track) {
    const Track kind = kind_of_track(track.at("name"), track.at("index"));
    for (const Json& span : track.at("spans")) {
      place(kind, {span.at(0), span.at(1), label(span.at(5)), true, span.at(3), span.at(4), span.at(2)});
    }
  }

  void add_history(const Json& history) {
    history.at("times_ns").get_to(timeline_.times_ns);
    history.at("counters").get_to(timeline_.growth);
    const auto fits = [&](const auto& counter) { return counter.second.size() == timeline_.times_ns.size(); };
    if (!std::ranges::is_sorted(timeline_.times_ns) || !std::ranges::all_of(timeline_.growth, fits)) {
      throw Error("{} is damaged: its counters do not fit its times", (results_.folder / "profile.json").string());
    }
  }

  // Puts a span on the first track of its kind that is free by then.
  void place(const Track& kind, const Span& span) {
    if (span.end_ns < span.start_ns) throw Error("{}: a span ends before it starts", results_.folder.string());
    std::vector<std::size_t>& lanes = lanes_[{kind.group, kind.name}];
    for (const std::size_t lane : lanes) {
      std::vector<Span>& spans = timeline_.tracks[lane].spans;
      if (spans.back().end_ns <= span.start_ns) return spans.push_back(span);
    }
    lanes.push_back(timeline_.tracks.size());
    const std::string name = lanes.size() == 1 ? kind.name : fmt::format("{} {}", kind.name, lanes.size());
    timeline_.tracks.push_back({kind.group, name, kind.kind, {span}});
  }

  std::uint32_t label(const std::string& text) {
    const auto [entry, is_new] = labels_.try_emplace(text, timeline_.labels.size());
    if (is_new) timeline_.labels.push_back(text);
    return entry->second;
  }

  const Results& results_;
  Timeline timeline_;
  std::map<std::pair<std::string, std::string>, std::vector<std::size_t>> lanes_;
  std::map<std::string, std::uint32_t> labels_;
};

}  // namespace

double Timeline::rate_per_microsecond(const std::vector<double>& growth_of_counter, std::size_t bucket) const {
  return 1000 * growth_of_counter[bucket] / std::max<std::uint64_t>(1, times_ns[bucket] - start_of(bucket));
}

Timeline timeline_of(const Results& results) { return TimelineBuilder(results).build(); }

void thin_out(Timeline& timeline, std::size_t most) {
  std::size_t count = 0;
  std::uint64_t end_ns = 0;
  for (const Track& track : timeline.tracks) {
    count += track.spans.size();
    end_ns = std::max(end_ns, track.spans.back().end_ns);
  }
  if (count <= most) return;
  // Any two neighbours that stay apart are longer than this together.
  const std::uint64_t resolution = 2 * end_ns * timeline.tracks.size() / most;
  for (Track& track : timeline.tracks) {
    for (const Span& span : std::exchange(track.spans, {})) {
      if (track.spans.empty() || span.end_ns - track.spans.back().start_ns > resolution) {
        track.spans.push_back(span);
        continue;
      }
      Span& last = track.spans.back();
      last.end_ns = span.end_ns;
      last.count += span.count;
      last.busy_ns += span.busy_ns;
      if (track.kind == "copy") last.amount += span.amount;
    }
  }
}

}  // namespace triveni::report
