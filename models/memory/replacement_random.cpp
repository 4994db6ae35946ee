#include <random>

#include "models/memory/replacement.hpp"

namespace triveni {
namespace {

// The generator has a fixed seed, so runs repeat.
class RandomLine final : public ReplacementPolicy {
public:
  using ReplacementPolicy::ReplacementPolicy;

  std::size_t choose(std::size_t /*set*/, Ways candidates) const override {
    for (std::uint64_t skipped = draw_ % std::popcount(candidates); skipped > 0; --skipped) {
      candidates &= candidates - 1;
    }
    return std::countr_zero(candidates);
  }

  void inserted(std::size_t /*set*/, std::size_t /*way*/, const Message& /*request*/) override { draw_ = random_(); }

private:
  std::minstd_rand random_;
  std::uint64_t draw_ = 0;
};

const Registered<ReplacementPolicy, RandomLine> random_policy{"random", "Any line"};

}  // namespace
}  // namespace triveni
