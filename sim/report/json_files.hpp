// Reads the JSON files of a results folder. What is wrong with one is an Error that names it.
#pragma once

#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>
#include <vector>

#include "sim/core/error.hpp"

namespace triveni::report {

using Json = nlohmann::json;

// One of the launches that a stats.json lists.
struct LaunchEntry {
  Json fields;  // without its lists, and two objects deep at most
  std::vector<std::pair<std::string, double>> counters;
};

// The file must hold an object of format 1.
Json read_json(const std::filesystem::path& file);

// The same for a stats.json, which may be far larger than memory: its launches go to `take`, and the rest is returned.
Json read_statistics(const std::filesystem::path& file, const std::function<void(const LaunchEntry&)>& take);

// With U+FFFD for bytes that are not UTF-8.
std::string json_text(const Json& value);

// Calls `work`, which relies on the shape of a file's content.
template <typename Work>
decltype(auto) trusting(const std::filesystem::path& file, Work work) {
  try {
    return work();
  } catch (const Json::exception& failure) {
    const std::string_view reason = failure.what();
    throw Error("{} is damaged: {}", file.string(), reason.substr(reason.find("] ") + 2));
  }
}

}  // namespace triveni::report
