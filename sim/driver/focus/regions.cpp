#include "sim/driver/focus/regions.hpp"

#include <nlohmann/json.hpp>

namespace triveni::driver {

void Regions::pass(const Marker& mark) {
  Region*& known = by_name_[mark.region];
  if (known == nullptr) {
    known = &regions_.emplace_back(Region{mark.region, Tally(simulation_), open_.empty() ? nullptr : open_.back()});
  }
  Region& region = *known;
  if (mark.begins) {
    if (region.tally.depth() == 0) {
      open_.push_back(&region);
      region.launches_at_begin = region.launches;
    }
    region.tally.open();
    ++region.count;
  } else if (region.tally.depth() == 0) {
    ++region.stray_ends;
  } else {
    end(region);
  }
}

void Regions::end(Region& region) {
  constexpr std::size_t most_spans = 1000;
  region.tally.close();
  if (region.tally.depth() > 0) return;
  open_.erase(std::find(open_.rbegin(), open_.rend(), &region).base() - 1);
  // The next launch may already have changed the mode, so that counts only where no launch says more.
  const bool is_empty = region.launches == region.launches_at_begin;
  region.nominal |= is_functional_ || (is_empty && simulation_.mode() == Mode::functional);
  if (region.spans_ns.size() == most_spans) return;
  region.spans_ns.push_back({region.tally.opened_at() / nanosecond, simulation_.core().now() / nanosecond});
}

void Regions::note_launch(Timing timing) {
  for (Region* region : open_) {
    ++region->launches;
    region->nominal |= timing == Timing::fast_forwarded;
    region->estimated |= timing == Timing::estimated;
  }
}

void Regions::conclude(nlohmann::ordered_json& file) {
  for (Region& region : regions_) {
    const std::uint64_t unclosed = region.tally.depth();
    while (region.tally.depth() > 0) end(region);
    nlohmann::ordered_json& object = file["regions"].emplace_back();
    object["name"] = region.name;
    if (region.parent != nullptr) object["parent"] = region.parent->name;
    object["count"] = region.count;
    object["time_ns"] = region.tally.time() / nanosecond;
    object["launches"] = region.launches;
    object["timing"] = region.nominal ? "nominal" : region.estimated ? "estimated" : "timed";
    object["unclosed"] = unclosed;
    object["stray_ends"] = region.stray_ends;
    object["spans"] = region.spans_ns;
    if (!region.nominal) object["energy"] = region.tally.energy();
    object["counters"] = region.tally.counters();
  }
}

}  // namespace triveni::driver
