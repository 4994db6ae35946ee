// Static re-reference interval prediction with two bits and hit priority (Jaleel and others, ISCA 2010).
// A new line is expected back later than one that has hit, so a scan does not push out the working set.
#include <algorithm>
#include <vector>

#include "models/memory/replacement.hpp"

namespace triveni {
namespace {

class StaticRrip final : public ReplacementPolicy {
public:
  explicit StaticRrip(const Setup& setup) : ReplacementPolicy(setup), intervals_(setup.sets * setup.ways) {}

  std::size_t choose(std::size_t set, Ways candidates) const override {
    return least(candidates, [&](std::size_t way) { return distant - intervals_[index_of(set, way)]; });
  }

  // The set ages by as much as it takes to make the victim distant.
  void evicted(std::size_t set, std::size_t way) override {
    const int ageing = distant - intervals_[index_of(set, way)];
    for (std::size_t other = 0; other < ways(); ++other) {
      std::uint8_t& interval = intervals_[index_of(set, other)];
      interval = std::min(interval + ageing, distant);
    }
  }

  void inserted(std::size_t set, std::size_t way, const Message& /*request*/) override {
    intervals_[index_of(set, way)] = distant - 1;
  }

  void hit(std::size_t set, std::size_t way, const Message& /*request*/) override {
    intervals_[index_of(set, way)] = 0;
  }

private:
  static constexpr int distant = 3;

  std::vector<std::uint8_t> intervals_;
};

const Registered<ReplacementPolicy, StaticRrip> srrip_policy{"srrip", "The line that is expected back last"};

}  // namespace
}  // namespace triveni
