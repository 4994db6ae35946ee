#include "sim/driver/profile/line_directives.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>

namespace triveni::driver {
namespace {

// A directive beyond these is an ordinary line, so that a short text cannot become a huge one.
constexpr std::size_t most_named_files = 256;
constexpr unsigned highest_first_line = 100'000;

using NumberedLines = std::map<std::size_t, std::string_view>;

void distribute_lines(std::string file, std::string_view text, std::map<std::string, NumberedLines>& files) {
  for (std::size_t number = 1; !text.empty();) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    unsigned first = 0;
    std::array<char, 1024> name{};
    const int fields = std::sscanf(std::string(line).c_str(), R"( # line %9u "%1023[^"])", &first, name.data());
    if (fields < 1 || first == 0 || first > highest_first_line || files.size() > most_named_files) {
      files[file].emplace(number++, line);
      continue;
    }
    number = first;
    if (fields == 2) file = std::filesystem::path(name.data()).filename();
  }
}

}  // namespace

gcn::Sources follow_line_directives(const gcn::Sources& sources) {
  std::map<std::string, NumberedLines> files;
  for (const auto& [name, text] : sources) distribute_lines(name, text, files);
  gcn::Sources followed;
  for (const auto& [name, lines] : files) {
    std::string& text = followed[name];
    for (std::size_t last = 1; const auto& [number, line] : lines) {
      text.append(number - last, '\n').append(line);
      last = number;
    }
  }
  return followed;
}

}  // namespace triveni::driver
