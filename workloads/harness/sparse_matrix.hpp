// Sparse matrices, and graphs as their adjacency matrices. docs/workloads.md describes the files.
#pragma once

#include <vector>

namespace workload {

inline constexpr int most_rows = 1 << 24;  // and columns
inline constexpr int most_entries = 1 << 27;

// Compressed sparse rows. In a graph, an entry is an edge from its row to its column.
struct SparseMatrix {
  int column_count = 0;
  int first_index = 0;  // the number that its file gives to the first row
  std::vector<int> row_starts{0};
  std::vector<int> columns;
  std::vector<float> values;

  int rows() const { return static_cast<int>(row_starts.size()) - 1; }
  int entries() const { return static_cast<int>(columns.size()); }
};

// Reads a Matrix Market file or an edge list. With `undirected`, each edge also leads back, unless the file's own
// symmetry sees to that. A row's entries are in the order of their columns.
SparseMatrix load_matrix(const char* path, bool undirected);

}  // namespace workload
