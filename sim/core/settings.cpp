#include "sim/core/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <numeric>

#include "sim/core/error.hpp"

namespace triveni {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column <= to.size(); ++column) {
      const std::size_t replaced = diagonal + (std::tolower(letter) == std::tolower(to[column - 1]) ? 0 : 1);
      diagonal = std::exchange(row[column], std::min({replaced, row[column] + 1, row[column - 1] + 1}));
    }
  }
  return row.back();
}

std::string nearest(std::string_view word, std::span<const std::string> candidates) {
  constexpr std::size_t longest_key = 128;
  const auto best = std::ranges::min_element(candidates, {}, [&](const std::string& candidate) {
    // "gpu.l2" is nearer to "gpu.l2.size" than to any key outside it.
    const bool inside = candidate.starts_with(word) && candidate[word.size()] == '.';
    return std::pair(!inside, edit_distance(word.substr(0, longest_key), candidate));
  });
  return best == candidates.end() ? std::string() : *best;
}

std::uint64_t Settings::declare(const std::string& key, const NumberSpec& spec) {
  // Every copy of a model declares the same keys.
  if (const auto known = parameters_.find(key); known != parameters_.end()) return known->second.number;
  const std::string range =
      fmt::format("{} to {}", format_quantity(spec.least, spec.unit), format_quantity(spec.most, spec.unit));
  std::uint64_t value = spec.initial;
  if (const auto given = given_.find(key); given != given_.end()) {
    try {
      value = parse_quantity(given->second.text, spec.unit);
      if (value < spec.least || value > spec.most) throw Error("'{}' is outside {}", given->second.text, range);
    } catch (const Error& error) {
      throw Error("{}: bad value for {}: {}", given->second.origin, key, error.what());
    }
  }
  parameters_[key] = {std::string(name_of(spec.unit)), range, std::string(spec.doc), format_quantity(value, spec.unit),
                      value};
  return value;
}

std::string Settings::declare(const std::string& key, const TextSpec& spec) {
  const std::string range = spec.choices.empty() ? "any" : fmt::format("{}", fmt::join(spec.choices, ", "));
  const auto given = given_.find(key);
  std::string value = given == given_.end() ? std::string(spec.initial) : given->second.text;
  if (given != given_.end() && !spec.choices.empty()) {
    const auto choice =
        std::ranges::find_if(spec.choices, [&](const auto& known) { return boost::iequals(known, value); });
    if (choice == spec.choices.end()) {
      throw Error("{}: bad value for {}: '{}' is not one of {}; did you mean '{}'?", given->second.origin, key, value,
                  range, nearest(value, spec.choices));
    }
    value = *choice;
  }
  parameters_[key] = {spec.choices.empty() ? "text" : "choice", range, std::string(spec.doc), value};
  return value;
}

void Settings::refuse_unknown_keys() const {
  for (const auto& [key, setting] : given_) {
    if (parameters_.contains(key)) continue;
    throw Error("{}: unknown key '{}'; did you mean '{}'?", setting.origin, key, nearest(key, keys_of(parameters_)));
  }
}

std::string Settings::describe(const std::string& key) const {
  const auto given = given_.find(key);
  return fmt::format("{} = {} ({})", key, parameters_.at(key).value,
                     given == given_.end() ? "default" : given->second.origin);
}

}  // namespace triveni
