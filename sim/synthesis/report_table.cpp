#include "sim/synthesis/report_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <cmath>

namespace triveni::fpga {
namespace {

std::string without_folder(const std::string& path) { return path.substr(path.rfind('/') + 1); }

// Runs of white space and control characters become one space.
std::string excerpt(std::string_view line) {
  constexpr std::size_t longest = 64;
  std::string text;
  for (const unsigned char byte : line) {
    const bool continues_character = (byte & 0xc0) == 0x80;
    if (byte > ' ' && text.size() >= longest && !continues_character) return text + "...";
    if (byte > ' ' && byte != 0x7f) {
      text += static_cast<char>(byte);
    } else if (!text.empty() && text.back() != ' ') {
      text += ' ';
    }
  }
  return text;
}

}  // namespace

std::string columns(const std::vector<Cells>& rows, std::string_view alignment) {
  std::vector<std::size_t> widths(alignment.size());
  for (const Cells& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Cells& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - row[i].size(), ' ');
      text += "  " + (alignment[i] == '<' ? row[i] + padding : padding + row[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

LineTable::LineTable(const Program& program, Cells headings, std::string_view alignment)
    : program_(program), headings_(std::move(headings)), alignment_(alignment) {}

void LineTable::add(std::uint32_t place, Cells cells) {
  const auto [entry, is_new] = row_numbers_.try_emplace({place, cells}, rows_.size());
  if (is_new) rows_.push_back({place, std::move(cells)});
  ++rows_[entry->second].times;
}

std::string LineTable::text() const {
  if (rows_.empty()) return "";
  std::multimap<std::pair<std::string, std::uint32_t>, Row> sorted;
  for (const Row& row : rows_) {
    const Place& place = program_.places[row.place];
    sorted.emplace(std::pair{place.file, place.line}, row);
  }
  std::vector<Cells> lines{headings_};
  for (auto& [source, row] : sorted) {
    const std::string times = row.times > 1 ? fmt::format(" x{}", row.times) : "";
    row.cells.insert(row.cells.begin(), short_source(program_, row.place) + times);
    lines.push_back(std::move(row.cells));
  }
  return '\n' + columns(lines, alignment_);
}

std::string short_source(const Program& program, std::uint32_t place) {
  if (place == 0) return "(no line)";
  return without_folder(program.source_of(place));
}

Cells quote_places(const Program& program, const std::map<std::string, std::string>& sources) {
  std::map<std::string, Cells> files;
  for (const auto& [name, text] : sources) boost::split(files[name], text, boost::is_any_of("\n"));
  Cells quotes;
  for (const Place& place : program.places) {
    const Cells& lines = files[without_folder(place.file)];
    quotes.push_back(place.line == 0 || place.line > lines.size() ? "" : excerpt(lines[place.line - 1]));
  }
  return quotes;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string with_commas(double number) {
  std::string digits = fmt::format("{:.0f}", std::abs(number));
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return number < 0 ? '-' + digits : digits;
}

}  // namespace triveni::fpga
