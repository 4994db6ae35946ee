#include "sim/report/text_table.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace triveni::report {

void TextTable::add(double weight, Row row) {
  // A user's name must not steer the terminal.
  for (std::string& cell : row) std::ranges::replace_if(cell, [](unsigned char code) { return code < ' '; }, '?');
  row.front().insert(0, "  ");
  rows_.emplace(weight, std::move(row));
}

std::string TextTable::text(std::size_t most_rows) const {
  constexpr std::size_t widest = 40;  // a longer cell pushes only its own row aside
  if (rows_.empty()) return if_empty_.empty() ? "" : "\n" + if_empty_ + "\n";
  std::vector<const Row*> shown{&heading_};
  for (const auto& [weight, row] : rows_) {
    if (shown.size() <= most_rows) shown.push_back(&row);
  }
  std::vector<std::size_t> widths(heading_.size());
  for (const Row* row : shown) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      widths[column] = std::max(widths[column], std::min(row->at(column).size(), widest));
    }
  }
  if (ends_with_text_) widths.back() = 0;
  std::string text = "\n";
  for (const Row* row : shown) {
    text += fmt::format("{:<{}}", row->front(), widths.front());
    for (std::size_t column = 1; column < widths.size(); ++column) {
      text += fmt::format("  {:>{}}", row->at(column), widths[column]);
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  if (rows_.size() > most_rows) text += fmt::format("  and {} more\n", rows_.size() - most_rows);
  return text;
}

}  // namespace triveni::report
