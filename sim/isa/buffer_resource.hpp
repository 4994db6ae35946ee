// The four scalar registers that describe a buffer.
#pragma once

#include <cstdint>
#include <cstring>

#include "sim/isa/wavefront.hpp"

namespace triveni::gcn {

struct BufferResource {
  std::uint64_t base : 48;
  std::uint64_t stride : 14;
  std::uint64_t cache_swizzle : 1;
  std::uint64_t swizzled : 1;
  std::uint32_t records;         // bytes, if the stride is zero
  std::uint32_t selectors : 12;  // three bits for each register of a formatted load
  std::uint32_t number_format : 3;
  std::uint32_t data_format : 4;
  std::uint32_t element_size_code : 2;  // 2 << code bytes
  std::uint32_t index_stride_code : 2;  // 8 << code records
  std::uint32_t adds_lane : 1;
  std::uint32_t cache_policy_and_type : 8;

  static BufferResource in(const Wavefront& wavefront, unsigned first_register) {
    BufferResource resource{};
    std::memcpy(&resource, &wavefront.scalars[first_register], sizeof resource);
    return resource;
  }

  // Scratch memory interleaves the dwords of the 64 lanes.
  static BufferResource for_scratch(std::uint64_t base, std::uint32_t bytes_per_lane) {
    return {.base = base,
            .swizzled = 1,
            .records = bytes_per_lane * wavefront_size,
            .selectors = 07654,
            .number_format = 4,
            .data_format = 4,
            .element_size_code = 1,
            .index_stride_code = 3,
            .adds_lane = 1};
  }
};
static_assert(sizeof(BufferResource) == 16);

}  // namespace triveni::gcn
