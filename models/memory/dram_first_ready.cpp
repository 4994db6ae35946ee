#include "models/memory/dram_scheduler.hpp"
#include "sim/core/registry.hpp"

namespace triveni {
namespace {

// The oldest burst to an open row; else the oldest whose bank is ready in time; else the one whose bank is first.
class FirstReady final : public DramScheduler {
public:
  explicit FirstReady(const Setup& setup) : row_hit_limit_(setup.row_hit_limit) {}

  std::size_t choose(std::span<const DramBurst> queue, std::span<const DramBank> banks, Cycle deadline) override {
    constexpr int index_bits = 12;
    std::uint64_t best = ~std::uint64_t{0};
    for (std::size_t index = 0; index < queue.size(); ++index) {
      const DramBank& bank = banks[queue[index].bank];
      // Past the limit a row takes its turn by age, so that one stream cannot starve the others.
      if (bank.open_row == queue[index].row && bank.row_hits < row_hit_limit_) return index;
      best = std::min(best, (std::max(bank.activate_at, deadline) - deadline) << index_bits | index);
    }
    return best % (1U << index_bits);
  }

private:
  std::uint64_t row_hit_limit_;
};

const Registered<DramScheduler, FirstReady> first_ready_policy{"fr_fcfs", "First ready, then first come"};

}  // namespace
}  // namespace triveni
