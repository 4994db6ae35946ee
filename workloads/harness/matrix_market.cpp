// NIST's Matrix Market exchange format: a header, comments, a line of sizes, and then one entry a line.
#include <algorithm>
#include <initializer_list>

#include "workloads/harness/matrix_formats.hpp"

namespace workload {
namespace {

using Symmetry = EntryList::Symmetry;

struct Header {
  bool is_array;
  bool is_pattern;
  Symmetry symmetry;
};

std::size_t choose(const TextFile& file, std::string_view word, const char* what,
                   std::initializer_list<std::string_view> choices) {
  const auto* choice = std::ranges::find(choices, lower_case(word));
  if (choice != choices.end()) return choice - choices.begin();
  std::string cause = "the " + std::string(what) + " is " + in_quotes(word) + ", and must be one of:";
  for (const std::string_view known : choices) cause.append(" ").append(known);
  file.refuse(cause);
}

Header read_header(TextFile& file) {
  const auto& words = file.fields();
  if (words.size() != 5) {
    file.refuse("the header has five words, like '%%MatrixMarket matrix coordinate real general', but this is " +
                in_quotes(file.line()));
  }
  if (lower_case(words[3]) == "complex" || lower_case(words[4]) == "hermitian") {
    file.refuse("the matrix is complex, and the workloads compute with real numbers only");
  }
  choose(file, words[1], "object", {"matrix"});
  const Header header{.is_array = choose(file, words[2], "format", {"coordinate", "array"}) == 1,
                      .is_pattern = choose(file, words[3], "field", {"pattern", "real", "double", "integer"}) == 0,
                      .symmetry = static_cast<Symmetry>(
                          choose(file, words[4], "symmetry", {"general", "symmetric", "skew-symmetric"}))};
  if (header.is_pattern && (header.is_array || header.symmetry == Symmetry::skew)) {
    file.refuse("a pattern has no values, so it can be neither an array nor skew-symmetric");
  }
  return header;
}

const std::vector<std::string_view>& expect_fields(TextFile& file, std::size_t count, const char* what) {
  const auto& fields = file.fields();
  if (fields.size() != count) {
    file.refuse("expected " + std::string(what) + ", not " + in_quotes(file.line()));
  }
  return fields;
}

void go_to_entry(TextFile& file, std::int64_t read, std::int64_t promised) {
  if (file.next_data_line()) return;
  file.refuse("the file ends after " + std::to_string(read) + " of its " + std::to_string(promised) + " entries");
}

void read_coordinates(TextFile& file, const Header& header, int count, EntryList& list) {
  int side = 0;  // of the diagonal, on which a symmetric file has its entries
  for (int read = 0; read < count; ++read) {
    go_to_entry(file, read, count);
    const auto& fields = header.is_pattern ? expect_fields(file, 2, "a row and a column")
                                           : expect_fields(file, 3, "a row, a column and a value");
    const int row = file.whole_number(fields[0], "the row", 1, list.rows);
    const int column = file.whole_number(fields[1], "the column", 1, list.columns);
    const float value = header.is_pattern ? 1 : file.real_number(fields[2]);
    if (header.symmetry == Symmetry::skew && row == column && value != 0) {
      file.refuse("a skew-symmetric matrix has only zeros on its diagonal");
    }
    if (header.symmetry != Symmetry::general && row != column) {
      const int this_side = row > column ? 1 : -1;
      if (side == -this_side) file.refuse("there are entries on both sides of the diagonal; call the matrix 'general'");
      side = this_side;
    }
    list.add(file, {row, column, value});
  }
}

// Column after column. A symmetric one starts on the diagonal, and a skew-symmetric one below it.
void read_array(TextFile& file, const Header& header, EntryList& list) {
  const std::int64_t rows = list.rows;
  if (rows * list.columns > most_entries) {
    file.refuse("the array has more than " + std::to_string(most_entries) + " entries");
  }
  const bool is_whole = header.symmetry == Symmetry::general;
  const int below = header.symmetry == Symmetry::skew ? 1 : 0;
  const std::int64_t count = is_whole ? rows * list.columns : rows * (rows + 1) / 2 - below * rows;
  std::int64_t read = 0;
  for (int column = 1; column <= list.columns; ++column) {
    for (int row = is_whole ? 1 : column + below; row <= list.rows; ++row) {
      go_to_entry(file, read++, count);
      const float value = file.real_number(expect_fields(file, 1, "one value")[0]);
      if (value != 0) list.add(file, {row, column, value});
    }
  }
}

}  // namespace

// Some collections' files have one percent sign too few.
bool is_matrix_market_header(std::string_view line) {
  const std::string start = lower_case(line.substr(0, line.find_first_of(" \t")));
  return start == "%%matrixmarket" || start == "%matrixmarket";
}

EntryList read_matrix_market(TextFile& file, Symmetry symmetry) {
  const Header header = read_header(file);
  if (!file.next_data_line()) file.refuse("the file ends before the line that gives its sizes");
  const auto& sizes = header.is_array ? expect_fields(file, 2, "the numbers of rows and columns")
                                      : expect_fields(file, 3, "the numbers of rows, columns and entries");
  EntryList list{.rows = file.whole_number(sizes[0], "the number of rows", 1, most_rows),
                 .columns = file.whole_number(sizes[1], "the number of columns", 1, most_rows),
                 .first_index = 1,
                 .symmetry = header.symmetry == Symmetry::general ? symmetry : header.symmetry};
  if (list.symmetry != Symmetry::general && list.rows != list.columns) {
    file.refuse("a symmetric matrix or an undirected graph must have as many rows as columns");
  }
  if (header.is_array) {
    read_array(file, header, list);
  } else {
    read_coordinates(file, header, file.whole_number(sizes[2], "the number of entries", 0, most_entries), list);
  }
  if (file.next_data_line()) file.refuse("there are more entries than the line of sizes says");
  return list;
}

}  // namespace workload
