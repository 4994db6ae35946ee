#include "models/memory/dram_scheduler.hpp"
#include "sim/core/registry.hpp"

namespace triveni {
namespace {

class FirstCome final : public DramScheduler {
public:
  explicit FirstCome(const Setup& /*setup*/) {}

  std::size_t choose(std::span<const DramBurst> /*queue*/, std::span<const DramBank> /*banks*/,
                     Cycle /*deadline*/) override {
    return 0;
  }
};

const Registered<DramScheduler, FirstCome> first_come_policy{"fcfs", "First come, first served"};

}  // namespace
}  // namespace triveni
