// The caches that a command processor's fences reach, in levels by their distance from the device.
#pragma once

#include "sim/core/model.hpp"
#include "sim/isa/aql.hpp"

namespace triveni {

class Fences {
public:
  struct Reach {
    aql::Scope scope = aql::Scope::none;
    bool code = false;
  };

  Fences(Model* owner, Out::Handlers handlers)
      : owner_(*owner),
        data_caches_(owner, "data_caches", handlers),
        shared_caches_(owner, "shared_caches", handlers),
        code_caches_(owner, "code_caches", handlers) {}

  // Throws an Error if the device's requests pass a cache that no fence reaches, since its data would go stale.
  void arrange(Model& device);

  std::size_t levels() const { return levels_.size(); }

  // Level 0 is next to the device.
  template <typename Visit>
  void for_each_cache(std::size_t level, Reach reach, Visit visit) const {
    for (const Target& target : levels_[level]) {
      if (target.needs.code ? reach.code : reach.scope >= target.needs.scope) visit(*target.socket);
    }
  }

private:
  struct Target {
    Out* socket;
    Reach needs;
  };

  Model& owner_;
  FanOut data_caches_;    // fenced at agent scope
  FanOut shared_caches_;  // fenced at system scope
  FanOut code_caches_;    // invalidated when a program has been loaded
  std::vector<std::vector<Target>> levels_;
};

}  // namespace triveni
