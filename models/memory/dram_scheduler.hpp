// The policy that picks a DRAM channel's next burst. A new one is a file that registers it.
#pragma once

#include <algorithm>
#include <span>

#include "sim/core/message.hpp"

namespace triveni {

struct DramBank {
  static constexpr std::uint32_t closed = ~std::uint32_t{0};

  std::uint32_t open_row = closed;
  std::uint32_t row_hits = 0;  // since the row was opened
  Cycle column_at = 0;         // the earliest read or write of the open row
  Cycle precharge_at = 0;      // the earliest that it may be closed
  Cycle activate_at = 0;       // the earliest that another row may be opened
};

struct DramBurst {
  Message* reader = nullptr;  // null for a write, which was answered when it came
  Cycle arrival = 0;
  std::uint32_t bank = 0;  // counted across the ranks
  std::uint32_t row = 0;
  bool has_data = false;  // the reader has been given its line
};

class DramScheduler {
public:
  struct Setup {
    std::uint64_t row_hit_limit;
  };

  virtual ~DramScheduler() = default;

  // An index into `queue`, which is in order of age and not empty. A row that is opened by `deadline` keeps the
  // data bus busy.
  virtual std::size_t choose(std::span<const DramBurst> queue, std::span<const DramBank> banks, Cycle deadline) = 0;
};

}  // namespace triveni
