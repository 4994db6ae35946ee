// Reading, writing, copying and filling buffers.
#include <bit>

#include "sim/opencl/entry.hpp"
#include "sim/opencl/submission.hpp"

namespace triveni::opencl {
namespace {

using driver::Extent;
using driver::Placement;

std::size_t multiply_add(std::size_t first, std::size_t second, std::size_t addend = 0) {
  std::size_t result = 0;
  require(!__builtin_mul_overflow(first, second, &result) && !__builtin_add_overflow(result, addend, &result),
          CL_INVALID_VALUE);
  return result;
}

Extent extent_of(const std::size_t* region) {
  require(region && region[0] > 0 && region[1] > 0 && region[2] > 0, CL_INVALID_VALUE);
  return {region[0], region[1], region[2]};
}

// One side of a rectangular transfer, checked and with its default pitches filled in.
class Box {
public:
  Box(const Extent& extent, const std::size_t* origin, std::size_t row_pitch, std::size_t slice_pitch)
      : row_pitch_(row_pitch != 0 ? row_pitch : extent.bytes),
        slice_pitch_(slice_pitch != 0 ? slice_pitch : multiply_add(extent.rows, row_pitch_)) {
    require(origin && row_pitch_ >= extent.bytes && slice_pitch_ >= multiply_add(extent.rows, row_pitch_),
            CL_INVALID_VALUE);
    offset_ = offset_of(origin[0], origin[1], origin[2]);
    reach_ = offset_of(extent.bytes, extent.rows - 1, extent.slices - 1);
  }

  Placement<Address> in(Buffer& buffer, Submission& submission) const {
    return {submission.use(buffer, offset_, reach_), row_pitch_, slice_pitch_};
  }

  template <typename Byte>
  Placement<Byte*> in(Byte* host) const {
    require(host != nullptr, CL_INVALID_VALUE);
    return {host + offset_, row_pitch_, slice_pitch_};
  }

private:
  std::size_t offset_of(std::size_t byte, std::size_t row, std::size_t slice) const {
    return multiply_add(slice, slice_pitch_, multiply_add(row, row_pitch_, byte));
  }

  std::size_t row_pitch_;
  std::size_t slice_pitch_;
  std::size_t offset_;
  std::size_t reach_;  // from the first byte to the end of the last row
};

// Rows rise in address on both sides, so the two lists are walked like a merge.
bool overlaps(const driver::Copy& copy) {
  const Extent& extent = copy.extent;
  const std::uint64_t rows = extent.rows * extent.slices;
  for (std::uint64_t from = 0, to = 0; from < rows && to < rows;) {
    const Address source = copy.from.row(from / extent.rows, from % extent.rows);
    const Address target = copy.to.row(to / extent.rows, to % extent.rows);
    if (source < target + extent.bytes && target < source + extent.bytes) return true;
    ++(source < target ? from : to);
  }
  return false;
}

void submit_copy(Submission& submission, const driver::Copy& copy) {
  require(!overlaps(copy), CL_MEM_COPY_OVERLAP);
  submission.submit(copy);
}

void read_buffer(Queue& queue, Buffer& buffer, cl_bool blocking, std::size_t offset, std::size_t bytes, void* host,
                 cl_uint wait_count, const cl_event* waits, cl_event* event) {
  Submission submission(queue, CL_COMMAND_READ_BUFFER, wait_count, waits, event);
  const Address address = submission.use(buffer, offset, bytes);
  require(host != nullptr, CL_INVALID_VALUE);
  buffer.check_host_may_read();
  submission.submit(driver::Read{{address}, {static_cast<std::byte*>(host)}, {bytes}}, blocking);
}

void write_buffer(Queue& queue, Buffer& buffer, cl_bool blocking, std::size_t offset, std::size_t bytes,
                  const void* host, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  Submission submission(queue, CL_COMMAND_WRITE_BUFFER, wait_count, waits, event);
  const Address address = submission.use(buffer, offset, bytes);
  require(host != nullptr, CL_INVALID_VALUE);
  buffer.check_host_may_write();
  submission.submit(driver::Write{{static_cast<const std::byte*>(host)}, {address}, {bytes}}, blocking);
}

void copy_buffer(Queue& queue, Buffer& from, Buffer& to, std::size_t from_offset, std::size_t to_offset,
                 std::size_t bytes, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  Submission submission(queue, CL_COMMAND_COPY_BUFFER, wait_count, waits, event);
  submit_copy(submission,
              {{submission.use(from, from_offset, bytes)}, {submission.use(to, to_offset, bytes)}, {bytes}});
}

void read_rectangle(Queue& queue, Buffer& buffer, cl_bool blocking, const std::size_t* origin,
                    const std::size_t* host_origin, const std::size_t* region, std::size_t row_pitch,
                    std::size_t slice_pitch, std::size_t host_row_pitch, std::size_t host_slice_pitch, void* host,
                    cl_uint wait_count, const cl_event* waits, cl_event* event) {
  Submission submission(queue, CL_COMMAND_READ_BUFFER_RECT, wait_count, waits, event);
  const Extent extent = extent_of(region);
  const auto from = Box(extent, origin, row_pitch, slice_pitch).in(buffer, submission);
  const auto to = Box(extent, host_origin, host_row_pitch, host_slice_pitch).in(static_cast<std::byte*>(host));
  buffer.check_host_may_read();
  submission.submit(driver::Read{from, to, extent}, blocking);
}

void write_rectangle(Queue& queue, Buffer& buffer, cl_bool blocking, const std::size_t* origin,
                     const std::size_t* host_origin, const std::size_t* region, std::size_t row_pitch,
                     std::size_t slice_pitch, std::size_t host_row_pitch, std::size_t host_slice_pitch,
                     const void* host, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  Submission submission(queue, CL_COMMAND_WRITE_BUFFER_RECT, wait_count, waits, event);
  const Extent extent = extent_of(region);
  const auto from = Box(extent, host_origin, host_row_pitch, host_slice_pitch).in(static_cast<const std::byte*>(host));
  const auto to = Box(extent, origin, row_pitch, slice_pitch).in(buffer, submission);
  buffer.check_host_may_write();
  submission.submit(driver::Write{from, to, extent}, blocking);
}

void copy_rectangle(Queue& queue, Buffer& from, Buffer& to, const std::size_t* from_origin,
                    const std::size_t* to_origin, const std::size_t* region, std::size_t from_row_pitch,
                    std::size_t from_slice_pitch, std::size_t to_row_pitch, std::size_t to_slice_pitch,
                    cl_uint wait_count, const cl_event* waits, cl_event* event) {
  Submission submission(queue, CL_COMMAND_COPY_BUFFER_RECT, wait_count, waits, event);
  const Extent extent = extent_of(region);
  const driver::Copy copy{Box(extent, from_origin, from_row_pitch, from_slice_pitch).in(from, submission),
                          Box(extent, to_origin, to_row_pitch, to_slice_pitch).in(to, submission), extent};
  require(&from != &to || copy.from.row_pitch == copy.to.row_pitch || copy.from.slice_pitch == copy.to.slice_pitch,
          CL_INVALID_VALUE);
  submit_copy(submission, copy);
}

void fill_buffer(Queue& queue, Buffer& buffer, const void* pattern, std::size_t pattern_bytes, std::size_t offset,
                 std::size_t bytes, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  Submission submission(queue, CL_COMMAND_FILL_BUFFER, wait_count, waits, event);
  const Address address = submission.use(buffer) + offset;
  require(pattern && std::has_single_bit(pattern_bytes) && pattern_bytes <= sizeof(cl_long16), CL_INVALID_VALUE);
  require(buffer.holds(offset, bytes) && offset % pattern_bytes == 0 && bytes % pattern_bytes == 0, CL_INVALID_VALUE);
  const auto* first = static_cast<const std::byte*>(pattern);
  submission.submit(bytes > 0 ? Work{driver::Fill{address, bytes, {first, first + pattern_bytes}}} : driver::Marker{});
}

}  // namespace

void add_transfer_entries(cl_icd_dispatch& table) {
  table.clEnqueueReadBuffer = entry<read_buffer>;
  table.clEnqueueWriteBuffer = entry<write_buffer>;
  table.clEnqueueCopyBuffer = entry<copy_buffer>;
  table.clEnqueueReadBufferRect = entry<read_rectangle>;
  table.clEnqueueWriteBufferRect = entry<write_rectangle>;
  table.clEnqueueCopyBufferRect = entry<copy_rectangle>;
  table.clEnqueueFillBuffer = entry<fill_buffer>;
}

}  // namespace triveni::opencl
