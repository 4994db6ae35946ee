// When each store began and ended, from which follows whether a load has read stale data.
#pragma once

#include "sim/lab/journal.hpp"

namespace triveni::lab {

class StoreHistory {
public:
  using Moment = std::uint64_t;

  explicit StoreHistory(const std::vector<Variable>& variables) : stores_(variables.size()) {
    for (std::size_t index = 0; index < variables.size(); ++index)
      stores_[index].push_back({.value = variables[index].initial, .is_coherent = true, .ended = 0});
  }

  Moment now() { return ++now_; }

  // A coherent store needs no fence to be seen by all. Returns what end() needs.
  std::size_t begin(std::size_t variable, const std::string& agent, Word value, bool is_coherent) {
    stores_[variable].push_back({agent, value, is_coherent, now()});
    return stores_[variable].size() - 1;
  }
  void end(std::size_t variable, std::size_t store) { stores_[variable][store].ended = now(); }

  // Stores that overlap in time may have been performed in either order, so neither counts as missed.
  std::optional<MissedStore> missed_by(std::size_t variable, Word value, Moment load_began, bool is_coherent) const {
    std::optional<Moment> source_ended;
    for (const Store& store : stores_[variable]) {
      if (store.value == value) source_ended = std::max(source_ended.value_or(0), store.ended);
      is_coherent = is_coherent && store.is_coherent;
    }
    std::optional<MissedStore> missed;
    for (const Store& store : stores_[variable]) {
      if (store.ended < load_began && (!source_ended || store.began > *source_ended))
        missed = {store.agent, store.value, is_coherent};
    }
    return missed;
  }

private:
  struct Store {
    std::string agent;  // none for the initial value
    Word value = 0;
    bool is_coherent = false;
    Moment began = 0;
    Moment ended = ~Moment{0};
  };

  std::vector<std::vector<Store>> stores_;  // by variable
  Moment now_ = 0;
};

}  // namespace triveni::lab
