// Which caches may hold each line that is not busy at the directory. A line that it does not list is in no cache.
#pragma once

#include <optional>

#include "models/memory/cache_array.hpp"
#include "models/memory/coherence_domain.hpp"

namespace triveni::coherence {

class ProbeFilter {
public:
  struct Entry {
    Address line;
    NodeSet holders;
  };

  ProbeFilter(std::size_t entries, std::size_t ways, Interleaving homes)
      : array_(entries / ways, ways), holders_(entries), homes_(homes) {}

  NodeSet holders_of(Address line) const {
    const CacheArray::Index index = array_.find(set_of(line), line);
    return index == CacheArray::none ? 0 : holders_[index];
  }

  NodeSet take_out(Address line) {
    const CacheArray::Index index = array_.find(set_of(line), line);
    if (index == CacheArray::none) return 0;
    array_.free(index);
    return std::exchange(holders_[index], 0);
  }

  // Returns the entry that had to make room, whose line must now leave the caches.
  std::optional<Entry> put(Entry entry) {
    if (entry.holders == 0) return std::nullopt;
    const CacheArray::Index index = array_.victim(set_of(entry.line));
    const Entry victim{array_.address(index), std::exchange(holders_[index], entry.holders)};
    array_.assign(index, entry.line);
    array_.touch(index);
    return victim.holders == 0 ? std::nullopt : std::optional(victim);
  }

private:
  CacheArray::Index set_of(Address line) const { return array_.set_of(homes_.within_part(line / line_bytes)); }

  CacheArray array_;
  std::vector<NodeSet> holders_;
  Interleaving homes_;
};

}  // namespace triveni::coherence
