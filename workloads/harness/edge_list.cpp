// An edge a line: its source, its target and perhaps its weight, as SNAP, KONECT and spreadsheets write them.
#include <algorithm>
#include <initializer_list>
#include <optional>

#include "workloads/harness/matrix_formats.hpp"

namespace workload {
namespace {

char separator_in(std::string_view line) {
  line = line.substr(0, line.find('#', 1));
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

}  // namespace

bool read_heading(TextFile& file, EdgeColumns& columns) {
  const auto& words = file.fields(separator_in(file.line()));
  if (std::ranges::any_of(words, TextFile::is_number)) return file.line_is_comment();
  constexpr int most_plain_headings = 8;  // more are edges between vertices with names
  if (!file.line_is_comment() && ++columns.plain_headings > most_plain_headings) return false;
  const auto source = find_heading(words, {"source", "src", "fromnodeid", "row", "from"});
  const auto target = find_heading(words, {"target", "dst", "dest", "destination", "tonodeid", "column", "col", "to"});
  if (source && target) {
    const auto weight = find_heading(words, {"weight", "w", "value", "val", "cost", "length", "distance", "sign"});
    columns = {*source, *target, weight, file.line_is_comment() ? words.size() : 0, columns.plain_headings, true};
  }
  return true;
}

EntryList read_edge_list(TextFile& file, EdgeColumns columns, EntryList::Symmetry symmetry) {
  const char separator = separator_in(file.line());
  const std::size_t field_count = file.fields(separator).size();
  if (columns.comment_words != 0 && columns.comment_words != field_count) columns = {};  // it was only a remark
  if (field_count <= std::max(columns.source, columns.target))
    file.refuse("expected the numbers of two vertices, not " + in_quotes(file.line()));
  if (columns.weight >= field_count && columns.are_named)
    file.refuse("the headings promise a weight, but there is none in " + in_quotes(file.line()));
  if (columns.weight >= field_count) columns.weight.reset();

  EntryList list{.first_index = 1, .symmetry = symmetry};
  int highest = 0;
  do {
    const auto& fields = file.fields(separator);
    if (fields.size() != field_count) {
      file.refuse("expected " + std::to_string(field_count) + " fields, as the first edge has, not " +
                  in_quotes(file.line()));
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
