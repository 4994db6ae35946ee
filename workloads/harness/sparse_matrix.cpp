#include "workloads/harness/sparse_matrix.hpp"

#include <numeric>

#include "workloads/harness/failure.hpp"
#include "workloads/harness/matrix_formats.hpp"

namespace workload {
namespace {

using Entry = EntryList::Entry;

// A stable counting sort. Returns where the entries with each key start, and where the last end.
std::vector<int> sort_by(std::vector<Entry>& entries, int Entry::* key, int keys) {
  std::vector<int> starts(keys + 2);
  for (const Entry& entry : entries) ++starts[entry.*key + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Entry> sorted(entries.size());
  for (const Entry& entry : entries) sorted[starts[entry.*key + 1]++] = entry;
  entries = std::move(sorted);
  starts.pop_back();
  return starts;
}

SparseMatrix compress(EntryList list) {
  for (Entry& entry : list.entries) {
    entry.row -= list.first_index;
    entry.column -= list.first_index;
  }
  sort_by(list.entries, &Entry::column, list.columns);
  SparseMatrix matrix{list.columns, list.first_index, sort_by(list.entries, &Entry::row, list.rows)};
  for (const Entry& entry : list.entries) {
    matrix.columns.push_back(entry.column);
    matrix.values.push_back(entry.value);
  }
  return matrix;
}

}  // namespace

void EntryList::add(const TextFile& file, Entry entry) {
  entries.push_back(entry);
  if (symmetry != Symmetry::general && entry.row != entry.column) {
    entries.push_back({entry.column, entry.row, symmetry == Symmetry::skew ? -entry.value : entry.value});
  }
  if (entries.size() > most_entries) file.refuse("there are more than " + std::to_string(most_entries) + " entries");
}

SparseMatrix load_matrix(const char* path, bool undirected) {
  TextFile file(path);
  const auto symmetry = undirected ? EntryList::Symmetry::symmetric : EntryList::Symmetry::general;
  EdgeColumns columns;
  while (file.next_line()) {
    if (is_matrix_market_header(file.line())) return compress(read_matrix_market(file, symmetry));
    if (read_heading(file, columns)) continue;
    // Its line of sizes would pass for an edge.
    if (lower_case(path).ends_with(".mtx")) {
      file.refuse("no header, like '%%MatrixMarket matrix coordinate real general', comes before this line");
    }
    return compress(read_edge_list(file, columns, symmetry));
  }
  fail("%s holds no matrix and no edges; an edge is a line with the numbers of two vertices", path);
}

}  // namespace workload
