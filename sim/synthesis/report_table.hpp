// Aligned columns of text, for the report.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sim/fpga/graph.hpp"

namespace triveni::fpga {

using Cells = std::vector<std::string>;

// `alignment` has a '<' or a '>' for each column.
std::string columns(const std::vector<Cells>& rows, std::string_view alignment);

// Rows that start with a line of the source, in the source's order. Equal ones, as unrolling makes, become one.
class LineTable {
public:
  // The first heading stands over the lines.
  LineTable(const Program& program, Cells headings, std::string_view alignment);

  void add(std::uint32_t place, Cells cells);
  // Nothing if there are no rows; else a blank line comes first.
  std::string text() const;

private:
  struct Row {
    std::uint32_t place = 0;
    Cells cells;
    std::uint64_t times = 0;
  };

  const Program& program_;
  Cells headings_;
  std::string alignment_;
  std::vector<Row> rows_;
  std::map<std::pair<std::uint32_t, Cells>, std::size_t> row_numbers_;
};

// "file:line", without the file's folder.
std::string short_source(const Program& program, std::uint32_t place);
// For each place, its line of the source as one short cell; empty if the file is not among `sources`.
Cells quote_places(const Program& program, const std::map<std::string, std::string>& sources);
// "1 bank", "2 banks"
std::string counted(std::uint64_t count, std::string_view noun);
// "12,345"
std::string with_commas(double number);

}  // namespace triveni::fpga
