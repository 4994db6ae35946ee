// CL_MEM_USE_HOST_PTR. On the chip such a buffer is the program's memory itself, and programs rely on that: they read
// and write through their pointer without mapping it. Here the device has a copy, which is kept in step.
#pragma once

#include <span>
#include <vector>

#include "sim/core/units.hpp"

namespace triveni::opencl {

class HostMirror {
public:
  // The two sides hold the same bytes to begin with.
  HostMirror(std::span<std::byte> host, Address device);

  // Around a command that uses a range. The second is bound by the rules of Commands::Watcher.
  void before(Address start, std::size_t bytes, bool is_launch);
  void after(Address start, std::size_t bytes, bool is_launch);

private:
  // Copies the blocks of a range that have changed in `from`, and calls `copied(offset, bytes)` for each run of them.
  void copy_changes(const std::byte* from, std::byte* to, Address start, std::size_t bytes, auto copied);

  std::span<std::byte> host_;
  Address address_;
  std::byte* device_;
  std::vector<std::uint64_t> digests_;  // of each block, when the two sides last agreed
  std::size_t launches_ = 0;            // in flight, that use the whole buffer
};

}  // namespace triveni::opencl
