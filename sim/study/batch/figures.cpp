#include "sim/study/batch/figures.hpp"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <vector>

#include "sim/driver/roster.hpp"

namespace triveni::study {
namespace {

using Json = nlohmann::ordered_json;
using Span = std::pair<double, double>;

void add_numbers(const Json& value, const std::string& name, Figures& figures) {
  const auto below = [&](const std::string& key) { return name.empty() ? key : name + "." + key; };
  if (value.is_number()) figures[name] += value.get<double>();
  if (!value.is_structured()) return;
  for (const auto& [key, child] : value.items()) {
    if (value.is_object()) {
      add_numbers(child, key == "counters" ? name : below(key), figures);
    } else if (child.is_object() && child.contains("name")) {
      add_numbers(child, below(child["name"]), figures);
    }
  }
}

void add_launch(Json& launch, Figures& figures, std::vector<Span>& spans) {
  const std::string timing = launch.value("timing", "timed");
  if (timing != "timed" && timing != "estimated") return;
  const auto [start, end] = spans.emplace_back(launch.at("start_ns"), launch.at("end_ns"));
  Figures own{{"time_ns", end - start}, {"launches", 1}};
  for (const char* key : {"start_ns", "end_ns", "number", "parent"}) launch.erase(key);
  add_numbers(launch, "", own);
  for (const std::string& prefix : {std::string("kernels."), "kernels." + launch.at("name").get<std::string>() + "."}) {
    for (const auto& [key, number] : own) {
      const bool adds_up = key == "time_ns" || key == "launches" || key == "cycles" || key == "instructions";
      double& figure = figures[prefix + key];
      figure = adds_up ? figure + number : std::max(figure, number);
    }
  }
}

double covered_time(std::vector<Span> spans) {
  std::ranges::sort(spans);
  double covered = 0;
  double reached = 0;
  for (const auto& [start, end] : spans) {
    covered += std::max(end, reached) - std::max(start, reached);
    reached = std::max(reached, end);
  }
  return covered;
}

void add_process(const std::filesystem::path& file, Statistics& statistics) {
  std::vector<Span> spans;
  bool in_kernels = false;
  // The launches may be far larger than memory, so each is dropped once it has been counted.
  const auto keep = [&](int depth, Json::parse_event_t event, Json& value) {
    if (depth == 1 && event == Json::parse_event_t::key) in_kernels = value == "kernels";
    if (!in_kernels) return true;
    if (depth == 3 && event == Json::parse_event_t::key) return value != "counters" && value != "energy";
    if (depth != 2 || event != Json::parse_event_t::object_end) return true;
    add_launch(value, statistics.figures, spans);
    return false;
  };
  Json root = Json::parse(std::ifstream(file), keep);
  if (root.contains("selection")) {  // The rest of such a run has only nominal times.
    root["time_ns"] = Json(root["selection"].at("timed_ns"));
    root["counters"] = Json(root["selection"].at("counters"));
    root["energy"] = root["selection"].value("energy", Json());
    root["selection"].erase("counters");
  }
  root.erase("format");
  add_numbers(root, "", statistics.figures);
  statistics.figures["kernel_time_ns"] += covered_time(std::move(spans));
  if (root.value("partial", false)) statistics.reason = root.value("reason", "the run was cut short");
}

}  // namespace

Statistics read_statistics(const std::filesystem::path& run_folder) {
  Statistics statistics;
  for (std::size_t process = 1;; ++process) {
    const std::filesystem::path file = driver::file_of_process(run_folder / "stats.json", process);
    if (!exists(file)) return statistics;
    add_process(file, statistics);
  }
}

}  // namespace triveni::study
