// An edge a line: its source, its target and perhaps its weight, as SNAP, KONECT and spreadsheets write them.
#include <algorithm>
#include <initializer_list>
#include <optional>

#include "workloads/harness/matrix_formats.hpp"

namespace workload {
namespace {

// Which field of a line is which.
struct EdgeColumns {
  std::size_t source = 0;
  std::size_t target = 1;
  std::optional<std::size_t> weight = 2;
};

char separator_in(std::string_view line) {
  line = line.substr(0, line.find('#'));
  for (const char separator : {';', '|', '\t', ','}) {
    if (line.find(separator) != std::string_view::npos) return separator == '\t' ? ' ' : separator;
  }
  return ' ';
}

std::optional<std::size_t> find_heading(const std::vector<std::string_view>& headings,
                                        std::initializer_list<std::string_view> names) {
  for (std::size_t place = 0; place < headings.size(); ++place) {
    if (std::ranges::count(names, lower_case(headings[place])) != 0) return place;
  }
  return {};
}

// Headings that name neither end of an edge leave the usual order.
EdgeColumns columns_named(const std::vector<std::string_view>& headings) {
  const auto source = find_heading(headings, {"source", "src", "from", "fromnodeid", "row"});
  const auto target = find_heading(headings, {"target", "dst", "dest", "destination", "to", "tonodeid", "column", "col"});
  if (!source || !target) return {};
  return {*source, *target, find_heading(headings, {"weight", "weights", "w", "value", "cost", "length", "distance"})};
}

// Goes to the first edge. Lines above it that hold no number are a title or the columns' headings.
EdgeColumns skip_headings(TextFile& file) {
  EdgeColumns columns;
  for (int skipped = 0;; ++skipped) {
    constexpr int most_headings = 4;
    const auto& fields = file.fields(separator_in(file.line()));
    if (std::ranges::any_of(fields, TextFile::is_number) || skipped == most_headings) return columns;
    columns = columns_named(fields);
    if (!file.next_data_line()) file.refuse("there are no edges; a line holds the numbers of two vertices");
  }
}

}  // namespace

EntryList read_edge_list(TextFile& file, EntryList::Symmetry symmetry) {
  EdgeColumns columns = skip_headings(file);
  const char separator = separator_in(file.line());
  const std::size_t field_count = file.fields(separator).size();
  if (field_count <= std::max(columns.source, columns.target)) file.refuse("expected the numbers of two vertices");
  if (columns.weight >= field_count) columns.weight.reset();

  EntryList list{.first_index = 1, .symmetry = symmetry};
  int highest = 0;
  do {
    const auto& fields = file.fields(separator);
    if (fields.size() != field_count) {
      file.refuse("the first edge has " + std::to_string(field_count) + " fields, and this line " +
                  std::to_string(fields.size()));
    }
    const int source = file.whole_number(fields[columns.source], "the source", 0, most_rows - 1);
    const int target = file.whole_number(fields[columns.target], "the target", 0, most_rows - 1);
    list.add(file, {source, target, columns.weight ? file.real_number(fields[*columns.weight]) : 1});
    list.first_index = std::min({list.first_index, source, target});
    highest = std::max({highest, source, target});
  } while (file.next_data_line());
  list.rows = list.columns = highest + 1 - list.first_index;
  return list;
}

}  // namespace workload
