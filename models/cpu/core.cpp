#include "models/cpu/core.hpp"

namespace triveni::cpu {
namespace {

constexpr Cycle fetch_lead = 8;          // how far the queues let fetch run ahead of dispatch
constexpr Cycle late_target_cycles = 8;  // from fetching a branch to having decoded it
constexpr Cycle repeat_cycles = 20;      // the microcode around the steps of a string instruction

// A thread sees another's store only with its next slice, so slices are short for a while after lines change hands.
constexpr std::uint32_t wary_slices = 64;
constexpr std::uint32_t wary_fraction = 4;

const x86::Block* block_at(std::uint64_t word) { return reinterpret_cast<const x86::Block*>(word); }

}  // namespace

Core::Core(const Design& design, Statistics& statistics, Module& module, Out& socket, Callback<void()> done)
    : design_(design),
      statistics_(statistics),
      cpu_(socket.owner()),
      number_(socket.index()),
      done_(done),
      caches_(design, statistics, module, socket, method<&Core::on_arrival>(this)),
      predictor_(design, module.branch_tables),
      pipeline_(design, statistics, module, caches_) {}

void Core::run(x86::Stream& stream, Time start) {
  stream_ = &stream;
  stage_ = Stage::starting;
  counted_until_ = cpu_.clock().cycle_at(std::max(start, cpu_.now()));
  pipeline_.delay_dispatch(counted_until_);
  fetch_clock_ = counted_until_ * ticks_per_cycle;
  cpu_.schedule(step_, cpu_.clock().time(counted_until_));
}

void Core::step() {
  count_busy_time();
  for (;;) {
    if (stage_ == Stage::dispatching && slice_.is_last()) {
      stream_ = nullptr;
      return done_();
    }
    const bool is_held = slice_.end == x86::SliceEnd::access || slice_.end == x86::SliceEnd::atomic;
    if (stage_ == Stage::dispatching && is_held) {
      const auto [physical, ready] = caches_.translate(slice_.address, counted_until_, slice_.next_instruction);
      held_physical_ = physical;
      awaited_ = ready;
      stage_ = Stage::translating;
      caches_.release();
    } else if (stage_ == Stage::translating) {
      const bool writes = slice_.writes || slice_.end == x86::SliceEnd::atomic;
      awaited_ = caches_.hold(slice_.address, held_physical_, writes, counted_until_, slice_.next_instruction);
      stage_ = Stage::claiming;
    } else {
      execute_slice();
    }
    const When next = next_step();
    if (!is_known(next)) return;
    if (next > counted_until_) return cpu_.schedule(step_, cpu_.clock().time(next));
  }
}

void Core::on_arrival(When promised, Cycle cycle) {
  pipeline_.fulfil(promised, cycle);
  if (awaited_ == promised) awaited_ = cycle;
  if (stream_ == nullptr || step_.pending()) return;
  const When next = next_step();
  if (is_known(next)) cpu_.schedule(step_, cpu_.clock().time(std::max(next, cpu_.clock().cycle_at(cpu_.now()))));
}

// Dispatches what it can, and returns when the present stage ends.
When Core::next_step() {
  if (stage_ != Stage::dispatching) return awaited_;
  if (!dispatch_slice() || !recover()) return unknown;
  const When next = pipeline_.dispatch_cycle();
  if (slice_.end == x86::SliceEnd::quantum) return next;
  // Others may see a store only after all that came before it.
  const bool only_loads = slice_.end == x86::SliceEnd::access && !slice_.writes;
  return std::max(next, only_loads ? pipeline_.last_fence() : pipeline_.drained());
}

void Core::execute_slice() {
  if (stage_ != Stage::claiming) caches_.release();
  const std::uint32_t length = short_slices_ > 0 ? ceil_div(design_.slice, wary_fraction) : design_.slice;
  slice_ = stream_->next({cpu_.now(), counted_until_, length, &caches_.contended()});
  caches_.refresh_translations();
  stage_ = Stage::dispatching;
  awaited_ = 0;
  short_slices_ = slice_.end == x86::SliceEnd::access ? wary_slices : short_slices_ - std::min(short_slices_, 1U);
  statistics_.instructions += slice_.instructions;
  statistics_.atomics += slice_.end == x86::SliceEnd::atomic ? 1 : 0;
  statistics_.contended_accesses += slice_.end == x86::SliceEnd::access ? 1 : 0;
  if (!cpu_.simulation().observers().of_accesses.empty()) report_accesses();
}

void Core::report_accesses() const {
  for (auto log = slice_.log; !log.empty(); log = log.subspan(1 + block_at(log.front())->accesses)) {
    for (const Operation& operation : DecodedBlock::of(*block_at(log.front())).operations) {
      if (!(operation.loads || operation.stores) || operation.prefetches) continue;
      const AccessRecord access{.address = log[1 + operation.word] + operation.offset,
                                .bytes = operation.bytes,
                                .reads = operation.loads,
                                .writes = operation.stores,
                                .core = number_,
                                .pc = operation.pc};
      for (Observer* observer : cpu_.simulation().observers().of_accesses) observer->accessed(access);
    }
  }
}

// Returns false if it has to wait for a miss.
bool Core::dispatch_slice() {
  for (auto& log = slice_.log; !log.empty();) {
    const x86::Block& block = *block_at(log.front());
    const DecodedBlock& decoded = DecodedBlock::of(block);
    if (next_operation_ == nullptr && !start_block(block, decoded)) return false;
    const Operation* const last = decoded.operations.data() + decoded.operations.size();
    next_operation_ = pipeline_.dispatch(next_operation_, last, log.data() + 1);
    if (next_operation_ != last) return false;
    next_operation_ = nullptr;
    log = log.subspan(1 + block.accesses);
    finish_block(block, decoded, log.empty() ? slice_.next_instruction : block_at(log.front())->address);
  }
  return true;
}

// After a mispredicted branch, fetch starts again once the branch has executed.
[[gnu::always_inline]] inline bool Core::recover() {
  if (!is_mispredicted_) return true;
  const When resolved = pipeline_.last_result();
  if (!is_known(resolved)) return false;
  const Cycle restart = resolved - 1 + design_.mispredict_cycles - Pipeline::dispatch_to_issue;
  statistics_.branch_stalls += pipeline_.delay_dispatch(restart);
  fetch_clock_ = restart * ticks_per_cycle;
  is_mispredicted_ = false;
  return true;
}

[[gnu::always_inline]] inline bool Core::start_block(const x86::Block& block, const DecodedBlock& decoded) {
  if (!recover()) return false;
  const Cycle lagging = std::max(pipeline_.dispatch_cycle(), fetch_lead) - fetch_lead;
  fetch_clock_ = std::max(fetch_clock_, lagging * ticks_per_cycle);
  // If this is a second try, the lines up to the one that was awaited have been fetched.
  Address line = awaited_ != 0 ? fetched_line_ : line_of(block.address);
  for (; line < decoded.end; line += line_bytes) {
    if (line != std::exchange(fetched_line_, line)) awaited_ = caches_.fetch(line, fetch_clock_ / ticks_per_cycle);
    if (!is_known(awaited_)) return false;
    fetch_clock_ = std::max(fetch_clock_, std::exchange(awaited_, 0) * ticks_per_cycle);
  }
  statistics_.fetch_stalls += pipeline_.delay_dispatch(fetch_clock_ / ticks_per_cycle);
  next_operation_ = decoded.operations.data();
  return true;
}

[[gnu::always_inline]] inline void Core::finish_block(const x86::Block& block, const DecodedBlock& decoded,
                                                      Address next) {
  statistics_.operations += decoded.operations.size();
  statistics_.vector_operations += decoded.vector_operations;
  statistics_.float_operations += decoded.float_operations;
  statistics_.loads += decoded.loads;
  statistics_.stores += decoded.stores;

  Cycle least = 0;
  if (decoded.branch == Branch::repeat) {
    if (next != block.address) pipeline_.delay_dispatch(pipeline_.dispatch_cycle() + repeat_cycles);
  } else if (decoded.branch != Branch::none) {
    const BranchPredictor::Guess guess = predictor_.follow(decoded.branch, decoded.end, next);
    is_mispredicted_ = guess == BranchPredictor::Guess::wrong;
    ++statistics_.branches;
    statistics_.mispredictions += is_mispredicted_ ? 1 : 0;
    least = next == decoded.end ? 0 : design_.taken_branch_cycles;
    if (guess == BranchPredictor::Guess::late) least += late_target_cycles;
  }
  fetch_clock_ += std::max((decoded.end - block.address) * byte_ticks_, least * ticks_per_cycle);
  // A taken branch also ends its dispatch group.
  if (least > 0) pipeline_.end_group();
}

void Core::count_busy_time() {
  const Cycle cycle = cpu_.clock().cycle_at(cpu_.now());
  statistics_.cycles += cycle - std::exchange(counted_until_, cycle);
}

}  // namespace triveni::cpu
