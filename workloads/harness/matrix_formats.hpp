// What the readers of the two formats hand to load_matrix().
#pragma once

#include <cstdint>
#include <optional>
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

// Which field of a line is which.
struct EdgeColumns {
  std::size_t source = 0;
  std::size_t target = 1;
  std::optional<std::size_t> weight = 2;
  std::size_t comment_words = 0;  // of the comment that named them, if one did
  int plain_headings = 0;
  bool are_named = false;
};

// Whether the line is one of those above the data: a comment, a title or the columns' headings.
bool read_heading(TextFile& file, EdgeColumns& columns);
bool is_matrix_market_header(std::string_view line);

// These start at the file's current line. `symmetry` holds unless the file states one of its own.
EntryList read_matrix_market(TextFile& file, EntryList::Symmetry symmetry);
EntryList read_edge_list(TextFile& file, EdgeColumns columns, EntryList::Symmetry symmetry);

}  // namespace workload
