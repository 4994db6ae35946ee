#include "models/memory/dram_scheduler.hpp"
#include "sim/core/registry.hpp"

namespace triveni {
namespace {

// The oldest burst to an open row; else the oldest whose bank is ready in time; else the one whose bank is first.
class FirstReady final : public DramScheduler {
public:
  explicit FirstReady(const Setup& setup) : row_hit_limit_(setup.row_hit_limit) {}

  std::size_t choose(std::span<const DramBurst> queue, std::span<const DramBank> banks, Cycle deadline) override {
    // Past the limit a row takes its turn by age, so that one stream cannot starve the others.
    const auto hits = [&](const DramBurst& burst) {
      return banks[burst.bank].open_row == burst.row && banks[burst.bank].row_hits < row_hit_limit_;
    };
    const auto ready_at = [&](const DramBurst& burst) { return banks[burst.bank].activate_at; };
    auto chosen = std::ranges::find_if(queue, hits);
    if (chosen == queue.end())
      chosen = std::ranges::find_if(queue, [&](Cycle ready) { return ready <= deadline; }, ready_at);
    if (chosen == queue.end()) chosen = std::ranges::min_element(queue, {}, ready_at);
    return chosen - queue.begin();
  }

private:
  std::uint64_t row_hit_limit_;
};

const Registered<DramScheduler, FirstReady> first_ready_policy{"fr_fcfs", "First ready, then first come"};

}  // namespace
}  // namespace triveni
