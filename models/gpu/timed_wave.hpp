// What the cycle-level pipeline knows of a wavefront, beyond its registers.
#pragma once

#include "models/gpu/work.hpp"

namespace triveni::gpu {

// A time that is not known yet.
inline constexpr Cycle unknown = ~Cycle{0};

// One of the counters that s_waitcnt waits on. Its accesses finish in order, and the time at which one will is
// usually known well before, so waiting needs no events.
class WaitCounter {
public:
  static constexpr unsigned capacity = gcn::Instruction::largest_count;

  void begin() { ++begun_; }
  void finish_oldest(Cycle cycle) {
    last_ = std::max(last_, cycle);
    finish_times_[finished_++ % finish_times_.size()] = last_;
  }

  // When no more than `count` accesses will be outstanding.
  Cycle down_to(unsigned count) const {
    if (begun_ <= count || count >= capacity) return 0;
    const std::uint64_t awaited = begun_ - count - 1;
    return awaited < finished_ ? finish_times_[awaited % finish_times_.size()] : unknown;
  }

private:
  std::uint64_t begun_ = 0;
  std::uint64_t finished_ = 0;
  Cycle last_ = 0;
  std::array<Cycle, capacity + 1> finish_times_{};
};

struct PendingAccess;

struct TimedWave {
  struct CodeLine {
    Address line = 0;
    Cycle arrival = unknown;
  };

  Wave* wave = nullptr;
  StallSampler* stall_sampler = nullptr;
  const gcn::Instruction* next = nullptr;
  Cycle ready_at = 0;  // its time is accounted for up to here
  Cycle scalar_alu_at = 0;
  std::uint32_t position = 0;   // in its SIMD's order of age
  std::uint8_t last_flags = 0;  // of its latest instruction
  bool blocked = false;         // on something whose time is unknown
  bool in_memory_queue = false;

  // The instruction buffer: the line that it runs in and the one after, placed by the lowest bit of their numbers.
  Address current_line = 0;
  std::array<CodeLine, 2> code_lines{};

  // Scalar loads finish in any order, so code only ever waits for all of them.
  std::uint32_t scalar_requests = 0;
  Cycle scalars_done_at = 0;
  PendingAccess* oldest_access = nullptr;
  PendingAccess* newest_access = nullptr;
  WaitCounter vector_count;
  WaitCounter local_count;

  // Holds the wavefront until `cycle`, and books the delay.
  void delay(Cycle cycle, Activity activity, Statistics& statistics) {
    if (cycle <= ready_at) return;
    const Cycle cycles = cycle - std::exchange(ready_at, cycle);
    statistics.time[static_cast<std::size_t>(activity)] += cycles;
    statistics.wavefront_cycles += cycles;
    stall_sampler->count(cycles, *wave, activity);
  }
};

// Tells the pipeline that something a blocked wavefront may be waiting for has happened.
using Wake = Callback<void(TimedWave&)>;

}  // namespace triveni::gpu
