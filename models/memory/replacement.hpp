// The policy that picks the line which a full set gives up. A new one is a file that registers it; see
// docs/extending.md. The default, least recently used, is built into CacheArray.
#pragma once

#include <bit>

#include "sim/core/message.hpp"
#include "sim/core/registry.hpp"

namespace triveni {

class ReplacementPolicy {
public:
  struct Setup {
    std::size_t sets;
    std::size_t ways;
  };

  using Ways = std::uint64_t;  // a bit for each way of a set

  explicit ReplacementPolicy(const Setup& setup) : ways_(setup.ways) {}
  virtual ~ReplacementPolicy() = default;

  // One of the `candidates`, of which there is at least one; the other ways wait for their lines. A request that has to
  // wait may ask many times, so this changes nothing.
  virtual std::size_t choose(std::size_t set, Ways candidates) const = 0;

  // The chosen line goes. Fences and probes also empty ways, and those are filled without asking.
  virtual void evicted(std::size_t /*set*/, std::size_t /*way*/) {}
  virtual void inserted(std::size_t set, std::size_t way, const Message& request) = 0;
  virtual void hit(std::size_t /*set*/, std::size_t /*way*/, const Message& /*request*/) {}

protected:
  std::size_t ways() const { return ways_; }
  // For a vector with an element for each line.
  std::size_t index_of(std::size_t set, std::size_t way) const { return set * ways_ + way; }

  // The first of the candidates for which `score(way)` is least.
  template <typename Score>
  static std::size_t least(Ways candidates, Score score) {
    std::size_t best = std::countr_zero(candidates);
    for (; candidates != 0; candidates &= candidates - 1) {
      const std::size_t way = std::countr_zero(candidates);
      if (score(way) < score(best)) best = way;
    }
    return best;
  }

private:
  std::size_t ways_;
};

}  // namespace triveni
