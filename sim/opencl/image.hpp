#pragma once

#include <array>
#include <memory>

#include "sim/isa/kernel_metadata.hpp"
#include "sim/opencl/buffer.hpp"
#include "sim/opencl/image_format.hpp"

namespace triveni::opencl {

// Texels lie row after row, with the pitches of the memory that the image was made from.
struct ImageLayout {
  cl_mem_object_type type;
  ImageFormat format;
  std::array<std::size_t, 3> size;  // as origins and regions count: the layers of a 1D array come second
  std::size_t row_pitch;            // bytes for a step along the second of those axes
  std::size_t slice_pitch;          // and along the third

  std::size_t bytes() const { return slice_pitch * size[2]; }
};

class Image final : public MemoryKind<Image> {
public:
  static constexpr std::size_t longest_side = 16384;
  static constexpr std::size_t longest_3d_side = 2048;
  static constexpr std::size_t longest_buffer = std::size_t{1} << 27;
  static constexpr std::size_t most_layers = 2048;

  Image(Context& context, cl_mem_flags flags, const ImageLayout& layout, void* host_memory);
  // Shares the memory of a buffer or of another image.
  Image(MemoryObject& parent, cl_mem_flags flags, const ImageLayout& layout);

  cl_mem_object_type type() const override { return layout_.type; }
  Address argument() const override { return descriptor_.address(); }
  const ImageLayout& layout() const { return layout_; }
  // As queries and maps report it.
  std::size_t reported_slice_pitch() const;

private:
  Address describe() const;

  ImageLayout layout_;
  Allocation descriptor_{describe(), CL_MEM_OBJECT_ALLOCATION_FAILURE};
};

// Fails unless the handle is of an image that suits the kernel's argument.
std::shared_ptr<Image> image_for(const gcn::KernelArgument& argument, cl_mem handle);

}  // namespace triveni::opencl
