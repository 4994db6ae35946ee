// What the readers of the two formats hand to load_matrix().
#pragma once

#include <cstdint>
#include <vector>

#include "workloads/harness/sparse_matrix.hpp"
#include "workloads/harness/text_file.hpp"

namespace workload {

struct EntryList {
  struct Entry {
    int row;
    int column;
    float value;
  };
  enum class Symmetry : std::uint8_t { general, symmetric, skew };

  int rows = 0;
  int columns = 0;
  int first_index = 0;
  Symmetry symmetry = Symmetry::general;
  std::vector<Entry> entries;  // numbered as in the file

  // Adds the entry and, if the symmetry implies one, its mirror image.
  void add(const TextFile& file, Entry entry);
};

// These start at the file's current line. `symmetry` holds unless the file states one of its own.
bool is_matrix_market_header(std::string_view line);
EntryList read_matrix_market(TextFile& file, EntryList::Symmetry symmetry);
EntryList read_edge_list(TextFile& file, EntryList::Symmetry symmetry);

}  // namespace workload
