// A YAML file as a small tree that knows its line numbers. Reading enforces limits and refuses duplicate keys.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/core/error.hpp"

namespace triveni {

struct YamlNode {
  enum class Kind : std::uint8_t { empty, text, list, map };

  Kind kind = Kind::empty;
  std::string key;     // in the map above it, if there is one
  std::string origin;  // "file:line"; for an entry of a map, that of its key
  std::string content;
  std::vector<YamlNode> children;

  // Each refuses a node of another kind. An empty node will do for a list or a map.
  const std::string& text() const;
  const std::vector<YamlNode>& items() const;
  const std::vector<YamlNode>& entries() const;

  // The entry of a map, or null.
  const YamlNode* find(std::string_view name) const;
  // Refuses a map with any other key.
  void allow_only(const std::vector<std::string>& keys) const;

  template <typename... Arguments>
  [[noreturn]] void refuse(fmt::format_string<Arguments...> reason, Arguments&&... arguments) const {
    throw Error("{}: {}", origin, fmt::format(reason, std::forward<Arguments>(arguments)...));
  }
};

YamlNode read_yaml(const std::filesystem::path& file);

}  // namespace triveni
