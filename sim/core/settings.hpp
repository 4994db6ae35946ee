// The values that a user gave, and the parameters that the models asked for.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "sim/core/quantity.hpp"

namespace triveni {

struct Setting {
  std::string text;
  std::string origin;  // such as "study.yaml:3" or "--set"
};

struct NumberSpec {
  Unit unit = Unit::count;
  std::uint64_t initial = 0;
  std::uint64_t least = 0;
  std::uint64_t most = 0;
  std::string_view doc;
};

struct TextSpec {
  std::string_view initial;
  std::vector<std::string> choices;  // if there are none, any text will do
  std::string_view doc;
};

// A parameter as `triveni params` lists it. `value` can be given back as a setting.
struct ParameterInfo {
  std::string unit;
  std::string range;
  std::string doc;
  std::string value;
  std::uint64_t number = 0;
};

class Settings {
public:
  // A later value replaces an earlier one.
  void set(const std::string& key, Setting setting) { given_.insert_or_assign(key, std::move(setting)); }
  bool is_given(const std::string& key) const { return given_.contains(key); }

  // Each declares a parameter and returns its value, or throws an Error that names the key and where it was set.
  std::uint64_t declare(const std::string& key, const NumberSpec& spec);
  std::string declare(const std::string& key, const TextSpec& spec);

  // Throws if a key was given that no model declared, naming the nearest one that was.
  void refuse_unknown_keys() const;
  // "key = value (origin)", for errors about values that are only wrong together.
  std::string describe(const std::string& key) const;
  const std::map<std::string, ParameterInfo>& parameters() const { return parameters_; }

private:
  std::map<std::string, Setting> given_;
  std::map<std::string, ParameterInfo> parameters_;
};

// How many letters must be added, removed or changed, whatever their case.
std::size_t edit_distance(std::string_view from, std::string_view to);

// The candidate that takes the fewest edits to reach, for "did you mean".
std::string nearest(std::string_view word, std::span<const std::string> candidates);

template <typename Map>
std::vector<std::string> keys_of(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.emplace_back(entry.first);
  return keys;
}

}  // namespace triveni
