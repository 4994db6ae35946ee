#include <vector>

#include "models/memory/replacement.hpp"

namespace triveni {
namespace {

class FirstInFirstOut final : public ReplacementPolicy {
public:
  explicit FirstInFirstOut(const Setup& setup) : ReplacementPolicy(setup), arrivals_(setup.sets * setup.ways) {}

  std::size_t choose(std::size_t set, Ways candidates) const override {
    return least(candidates, [&](std::size_t way) { return arrivals_[index_of(set, way)]; });
  }

  void inserted(std::size_t set, std::size_t way, const Message& /*request*/) override {
    arrivals_[index_of(set, way)] = ++insertions_;
  }

private:
  std::vector<std::uint64_t> arrivals_;
  std::uint64_t insertions_ = 0;
};

const Registered<ReplacementPolicy, FirstInFirstOut> fifo_policy{"fifo", "The line that came first"};

}  // namespace
}  // namespace triveni
