// Who owns the bytes: the map from a program's addresses to simulated frames and the host memory behind them.
#pragma once

#include <array>
#include <map>
#include <set>
#include <vector>

#include "sim/core/units.hpp"

namespace triveni {

enum class MemoryType : std::uint8_t {
  cached,    // may lie in the GPU's caches between fences
  uncached,  // the GPU's vector caches pass every access on to memory
};

struct Protection {
  bool writable = true;
  MemoryType type = MemoryType::cached;
  std::uint64_t margin = 0;  // whole pages before and after the mapping, which kernels may read but not write
};

// Whole pages on consecutive frames.
struct Mapping {
  Address start = 0;
  std::uint64_t bytes = 0;
  Address physical_start = 0;
  std::byte* backing_start = nullptr;
  Protection protection;
  std::uint64_t serial = 0;  // never reused, unlike the addresses

  bool holds(Address address, std::uint64_t size = 1) const { return size <= bytes && address - start <= bytes - size; }
  Address physical(Address address) const { return physical_start + (address - start); }
  std::byte* backing(Address address) const { return backing_start + (address - start); }
};

class AddressSpace {
public:
  static constexpr std::uint64_t physical_bytes = 255 * gibibyte;  // so that a line's number fits in 32 bits

  AddressSpace();

  // Pins the pages: they get their frames now, in the order of mapping, as a driver's buffers do.
  const Mapping& map(Address start, std::uint64_t bytes, std::byte* backing, Protection protection);
  void unmap(Address start);

  // The mapping that holds an address, or null.
  const Mapping* find(Address address) const {
    const Mapping*& recent = recent_[address / recent_span % recent_.size()];
    if (recent->holds(address)) [[likely]] {
      return recent;
    }
    const Mapping* found = search(address);
    if (found != nullptr) recent = found;
    return found;
  }

  // The mapping that holds a range if its margins are counted, or null.
  const Mapping* find_with_margins(Address address, std::uint64_t bytes) const;

  // The backing store of a physical address that has been mapped at some time.
  std::byte* backing_of(Address physical) const {
    std::byte* stretch = stretches_[physical / stretch_bytes];
    return stretch != nullptr ? stretch + physical % stretch_bytes
                              : frames_[physical / page_bytes] + physical % page_bytes;
  }

private:
  static constexpr std::uint64_t stretch_bytes = 64 * page_bytes;
  static constexpr std::uint64_t recent_span = 64 * kibibyte;

  const Mapping* search(Address address) const;
  std::uint64_t take_frames(std::uint64_t count);
  // Null frees them.
  void back_frames(std::uint64_t first, std::uint64_t count, std::byte* backing);
  void add_hole(std::uint64_t first, std::uint64_t count);
  // Returns its count.
  std::uint64_t remove_hole(std::uint64_t first);
  void return_frames(std::uint64_t first, std::uint64_t count);

  std::map<Address, Mapping> mappings_;
  Mapping nothing_;
  mutable std::array<const Mapping*, 1024> recent_{};
  std::uint64_t serial_ = 0;
  std::vector<std::byte*> frames_;
  // The same for whole stretches of one mapping, and null elsewhere: a table small enough for the host's caches.
  std::vector<std::byte*> stretches_;
  std::map<std::uint64_t, std::uint64_t> free_frames_;               // first frame to count
  std::set<std::pair<std::uint64_t, std::uint64_t>> holes_by_size_;  // the same, as count and first frame
  // Stands behind freed frames, which a prefetch may still be on its way to.
  std::array<std::byte, page_bytes> spare_page_{};
};

}  // namespace triveni
