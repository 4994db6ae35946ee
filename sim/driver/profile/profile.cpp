#include "sim/driver/profile/profile.hpp"

#include "sim/core/files.hpp"

namespace triveni::driver {

Profile::Profile(Simulation& simulation, std::filesystem::path path) : simulation_(simulation), path_(std::move(path)) {
  Observers& observers = simulation.observers();
  observers.of_kernels.push_back(this);
  observers.of_stalls.push_back(this);
  observers.of_spans.push_back(this);
  // Heartbeats come by the count of events, so every run has them at the same simulated times.
  simulation.core().on_heartbeat([this] { look(); });
}

void Profile::span_ended(const SpanRecord& span) {
  spans_.add(span);
  look();
}

void Profile::finish() {
  rapidjson::StringBuffer text;
  JsonWriter json(text);
  json.StartObject();
  json.member("format", profile_format);
  json.Key("history");
  counters_.write(simulation_.core().now(), json);
  json.Key("tracks");
  spans_.write(json);
  stalls_.write(json);
  json.EndObject();
  text.Put('\n');
  write_file(path_, {text.GetString(), text.GetSize()});
}

}  // namespace triveni::driver
