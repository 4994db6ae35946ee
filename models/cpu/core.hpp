// A core at cycle level. It asks its stream for a slice at a time, fetches the blocks, and feeds the pipeline.
#pragma once

#include "models/cpu/pipeline.hpp"

namespace triveni::cpu {

class Core {
public:
  Core(const Design& design, Statistics& statistics, Module& module, Out& socket, Callback<void()> done);

  void run(x86::Stream& stream, Time start);
  FirstLevel& caches() { return caches_; }

private:
  // The last two are for an access that was held back.
  enum class Stage : std::uint8_t { starting, dispatching, translating, claiming };

  void step();
  void on_arrival(When promised, Cycle cycle);
  When next_step();
  void execute_slice();
  void report_accesses() const;
  bool dispatch_slice();
  bool start_block(const x86::Block& block, const DecodedBlock& decoded);
  void finish_block(const x86::Block& block, const DecodedBlock& decoded, Address next);
  bool recover();
  void count_busy_time();

  const Design& design_;
  Statistics& statistics_;
  Model& cpu_;
  std::uint32_t number_;
  Callback<void()> done_;
  Event step_{method<&Core::step>(this)};
  FirstLevel caches_;
  BranchPredictor predictor_;
  Pipeline pipeline_;

  x86::Stream* stream_ = nullptr;
  x86::Slice slice_;                           // its log shrinks as blocks are dispatched
  const Operation* next_operation_ = nullptr;  // null between blocks
  Stage stage_ = Stage::starting;
  When awaited_ = 0;  // by fetch, or by the access that was held back
  Address held_physical_ = 0;
  std::uint32_t short_slices_ = 0;
  Cycle counted_until_ = 0;

  Ticks fetch_clock_ = 0;  // when the next block could be dispatched
  Ticks byte_ticks_ = ticks_per_cycle / design_.fetch_width;
  Address fetched_line_ = 1;
  bool is_mispredicted_ = false;
};

}  // namespace triveni::cpu
