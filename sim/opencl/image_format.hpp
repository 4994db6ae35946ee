// OpenCL's image formats, as the texture unit knows them.
#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <vector>

#include "sim/isa/buffer_format.hpp"
#include "sim/isa/image_layout.h"

namespace triveni::opencl {

struct ImageFormat {
  // Fails unless the format is valid, and the GPU can use it for such an image.
  static ImageFormat checked(const cl_image_format* format, cl_mem_object_type type, cl_mem_flags flags);
  static std::vector<cl_image_format> supported(cl_mem_object_type type, cl_mem_flags flags);

  // Whether an image of the one format may be made from an image of the other.
  bool can_view(const ImageFormat& other) const;
  // Leaves the image's place and size at zero.
  PlainImage plain() const;

  cl_image_format name;
  gcn::BufferFormat texel;
  // As the built-in functions number them.
  std::uint32_t order_number;
  std::uint32_t type_number;
};

inline bool operator==(const ImageFormat& one, const ImageFormat& other) {
  return one.order_number == other.order_number && one.type_number == other.type_number;
}

}  // namespace triveni::opencl
