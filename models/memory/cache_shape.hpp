// The parameters that say how big a cache is, and how it replaces lines.
#pragma once

#include "models/memory/cache_array.hpp"
#include "sim/core/model.hpp"

namespace triveni {

class CacheShape {
public:
  CacheShape(Model* owner, std::uint64_t size, std::uint64_t ways)
      : owner_(*owner),
        size_(owner, "size", {Unit::bytes, size, line_bytes, 256 * mebibyte, "Capacity of all slices together"}),
        slices_(owner, "slices", {Unit::count, 1, 1, 256, "Copies that share the size, each for its own addresses"}),
        ways_(owner, "ways", {Unit::count, ways, 1, CacheArray::most_ways, "Lines in a set"}),
        replacement_(owner, "replacement", {built_in_policy, policy_names(), "Which line a full set gives up"}) {}

  std::uint64_t slices() const { return slices_; }
  std::uint64_t slice_bytes() const { return size_ / slices_; }

  CacheArray make_array() const {
    const std::uint64_t one_set_each = slices_ * ways_ * line_bytes;
    if (size_ % one_set_each != 0)
      owner_.refuse("the size must be a multiple of slices x ways x 64 B", {"size", "slices", "ways"});
    const std::size_t sets = size_ / one_set_each;
    return {static_cast<CacheArray::Index>(sets), static_cast<CacheArray::Index>(ways_),
            *replacement_ == built_in_policy ? nullptr : Policies::entries().at(*replacement_).make({sets, ways_})};
  }

  // Once all copies have been made.
  void check_slices() const {
    const std::size_t copies = owner_.simulation().copies_of(owner_.key()).size();
    if (slices_ != 1 && slices_ != copies)
      owner_.refuse(fmt::format("it has {} copies, not that many slices", copies), {"slices"});
  }

private:
  using Policies = Registry<ReplacementPolicy>;
  static constexpr std::string_view built_in_policy = "lru";

  static std::vector<std::string> policy_names() {
    std::vector<std::string> names = keys_of(Policies::entries());
    names.emplace(names.begin(), built_in_policy);
    return names;
  }

  Model& owner_;
  Param size_;
  Param slices_;
  Param ways_;
  TextParam replacement_;
};

}  // namespace triveni
