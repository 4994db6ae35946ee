// Reading, writing, copying, filling and mapping images. The copy engine does it, as for a rectangle of a buffer.
#include <cstring>

#include "sim/isa/instruction.hpp"
#include "sim/opencl/entry.hpp"
#include "sim/opencl/image.hpp"
#include "sim/opencl/transfer.hpp"

namespace triveni::opencl {
namespace {

// The texels that a command names.
struct ImagePart {
  driver::Extent extent;
  Box box;
};

ImagePart part_of(const Queue& queue, const Image& image, const std::size_t* origin, const std::size_t* region) {
  require(&image.context() == &queue.context(), CL_INVALID_CONTEXT);
  const ImageLayout& layout = image.layout();
  driver::Extent extent = extent_of(region);
  require(origin != nullptr, CL_INVALID_VALUE);
  for (unsigned axis = 0; axis < 3; ++axis)
    require(origin[axis] < layout.size[axis] && region[axis] <= layout.size[axis] - origin[axis], CL_INVALID_VALUE);
  extent.bytes *= layout.format.texel.bytes();
  const std::array first{origin[0] * layout.format.texel.bytes(), origin[1], origin[2]};
  return {extent, {extent, first.data(), layout.row_pitch, layout.slice_pitch}};
}

// The other side of a transfer, in the program's memory or in a buffer.
Box box_beside(const Image& image, const driver::Extent& extent, std::size_t offset, std::size_t row_pitch = 0,
               std::size_t slice_pitch = 0) {
  const std::array<std::size_t, 3> origin{offset, 0, 0};
  if (image.type() == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
    // Its layers are rows here.
    require(slice_pitch == 0 || slice_pitch >= row_pitch, CL_INVALID_VALUE);
    return {extent, origin.data(), slice_pitch != 0 ? slice_pitch : row_pitch, 0};
  }
  return {extent, origin.data(), row_pitch, image.reported_slice_pitch() != 0 ? slice_pitch : 0};
}

void read_image(Queue& queue, Image& image, cl_bool blocking, const std::size_t* origin, const std::size_t* region,
                std::size_t row_pitch, std::size_t slice_pitch, void* host, cl_uint wait_count, const cl_event* waits,
                cl_event* event) {
  Submission submission(queue, CL_COMMAND_READ_IMAGE, wait_count, waits, event);
  const auto [extent, box] = part_of(queue, image, origin, region);
  const auto to = box_beside(image, extent, 0, row_pitch, slice_pitch).in(static_cast<std::byte*>(host));
  image.check_host_may_read();
  submit_read(submission, {box.in(image, submission), to, extent}, blocking);
}

void write_image(Queue& queue, Image& image, cl_bool blocking, const std::size_t* origin, const std::size_t* region,
                 std::size_t row_pitch, std::size_t slice_pitch, const void* host, cl_uint wait_count,
                 const cl_event* waits, cl_event* event) {
  Submission submission(queue, CL_COMMAND_WRITE_IMAGE, wait_count, waits, event);
  const auto [extent, box] = part_of(queue, image, origin, region);
  const auto from = box_beside(image, extent, 0, row_pitch, slice_pitch).in(static_cast<const std::byte*>(host));
  image.check_host_may_write();
  submission.submit(driver::Write{from, box.in(image, submission), extent}, blocking);
}

void copy_image(Queue& queue, Image& from, Image& to, const std::size_t* from_origin, const std::size_t* to_origin,
                const std::size_t* region, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  Submission submission(queue, CL_COMMAND_COPY_IMAGE, wait_count, waits, event);
  require(from.layout().format == to.layout().format, CL_IMAGE_FORMAT_MISMATCH);
  const ImagePart source = part_of(queue, from, from_origin, region);
  const ImagePart target = part_of(queue, to, to_origin, region);
  submit_copy(submission, {source.box.in(from, submission), target.box.in(to, submission), source.extent});
}

void copy_image_to_buffer(Queue& queue, Image& image, Buffer& buffer, const std::size_t* origin,
                          const std::size_t* region, std::size_t offset, cl_uint wait_count, const cl_event* waits,
                          cl_event* event) {
  Submission submission(queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, wait_count, waits, event);
  require(image.parent() != &buffer || image.type() != CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_INVALID_MEM_OBJECT);
  const auto [extent, box] = part_of(queue, image, origin, region);
  submit_copy(submission,
              {box.in(image, submission), box_beside(image, extent, offset).in(buffer, submission), extent});
}

void copy_buffer_to_image(Queue& queue, Buffer& buffer, Image& image, std::size_t offset, const std::size_t* origin,
                          const std::size_t* region, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  Submission submission(queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, wait_count, waits, event);
  require(image.parent() != &buffer || image.type() != CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_INVALID_MEM_OBJECT);
  const auto [extent, box] = part_of(queue, image, origin, region);
  submit_copy(submission,
              {box_beside(image, extent, offset).in(buffer, submission), box.in(image, submission), extent});
}

// As a kernel would store it.
std::vector<std::byte> texel_of(const ImageFormat& format, const void* colour) {
  require(colour != nullptr, CL_INVALID_VALUE);
  gcn::Dwords<4> values{};
  std::memcpy(values.data(), colour, format.name.image_channel_order == CL_DEPTH ? sizeof(cl_float) : sizeof values);
  const gcn::FloatEnvironment environment;
  const gcn::BufferFormat::Element element = format.texel.store(values);
  return {element.begin(), element.begin() + format.texel.bytes()};
}

void fill_image(Queue& queue, Image& image, const void* colour, const std::size_t* origin, const std::size_t* region,
                cl_uint wait_count, const cl_event* waits, cl_event* event) {
  Submission submission(queue, CL_COMMAND_FILL_IMAGE, wait_count, waits, event);
  const auto [extent, box] = part_of(queue, image, origin, region);
  const std::vector<std::byte> texel = texel_of(image.layout().format, colour);
  const auto to = box.in(image, submission);
  if (box.reach() == extent.total()) {
    submission.submit(driver::Fill{to.start, extent.total(), texel});
    return;
  }
  // The driver fills only plain ranges, so one row is copied to all.
  std::vector<std::byte> row(extent.bytes);
  for (std::size_t at = 0; at < row.size(); ++at) row[at] = texel[at % texel.size()];
  const Allocation source(session::driver().allocate(row.size()), CL_OUT_OF_RESOURCES);
  store(source.address(), row.data(), row.size());
  submission.submit(driver::Copy{{source.address()}, to, extent});
}

void* map_image(Queue& queue, Image& image, cl_bool blocking, cl_map_flags flags, const std::size_t* origin,
                const std::size_t* region, std::size_t* row_pitch, std::size_t* slice_pitch, cl_uint wait_count,
                const cl_event* waits, cl_event* event) {
  Submission submission(queue, CL_COMMAND_MAP_IMAGE, wait_count, waits, event);
  const Box box = part_of(queue, image, origin, region).box;
  require(row_pitch && (slice_pitch || image.reported_slice_pitch() == 0), CL_INVALID_VALUE);
  *row_pitch = image.layout().row_pitch;
  if (slice_pitch) *slice_pitch = image.reported_slice_pitch();
  return map_memory(submission, image, blocking, flags, box.offset(), box.reach());
}

}  // namespace

void add_image_transfer_entries(cl_icd_dispatch& table) {
  table.clEnqueueReadImage = entry<read_image>;
  table.clEnqueueWriteImage = entry<write_image>;
  table.clEnqueueCopyImage = entry<copy_image>;
  table.clEnqueueCopyImageToBuffer = entry<copy_image_to_buffer>;
  table.clEnqueueCopyBufferToImage = entry<copy_buffer_to_image>;
  table.clEnqueueFillImage = entry<fill_image>;
  table.clEnqueueMapImage = entry<map_image>;
}

}  // namespace triveni::opencl
