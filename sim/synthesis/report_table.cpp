#include "sim/synthesis/report_table.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace triveni::fpga {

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

void LineTable::add(std::uint32_t place, Cells cells, std::uint64_t times) {
  const auto [entry, is_new] = row_numbers_.try_emplace({place, cells}, rows_.size());
  if (is_new) rows_.push_back({place, std::move(cells)});
  rows_[entry->second].times += times;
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
  const std::string source = program.source_of(place);
  return source.substr(source.rfind('/') + 1);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string with_commas(double number) {
  std::string digits = fmt::format("{:.0f}", number);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

}  // namespace triveni::fpga
