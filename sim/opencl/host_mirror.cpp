#include "sim/opencl/host_mirror.hpp"

#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "sim/opencl/device.hpp"

namespace triveni::opencl {
namespace {

// No two sub-buffers share a block, so the host may write one while a kernel writes the other.
constexpr std::size_t mirror_block = Device::buffer_alignment;

}  // namespace

HostMirror::HostMirror(std::span<std::byte> host, Address device)
    : host_(host), address_(device), device_(session::driver().view(device, host.size()).data()) {
  for (std::size_t at = 0; at < host.size(); at += mirror_block) {
    digests_.push_back(XXH3_64bits(&host[at], std::min(mirror_block, host.size() - at)));
  }
}

void HostMirror::copy_changes(const std::byte* from, std::byte* to, Address start, std::size_t bytes, auto copied) {
  const std::size_t first = start - address_;
  std::size_t run = 0;
  std::size_t at = first / mirror_block * mirror_block;
  for (std::size_t size = 0; at < first + bytes; at += size) {
    size = std::min(mirror_block, host_.size() - at);
    const std::uint64_t digest = XXH3_64bits(from + at, size);
    if (std::exchange(digests_[at / mirror_block], digest) != digest) {
      std::memcpy(to + at, from + at, size);
      run += size;
    } else if (run > 0) {
      copied(at - run, run);
      run = 0;
    }
  }
  if (run > 0) copied(at - run, run);
}

// A chain of launches is compared only at its ends. In between, the program's own accesses would race with them.
void HostMirror::before(Address start, std::size_t bytes, bool is_launch) {
  if (is_launch && bytes == host_.size() && launches_++ > 0) return;
  copy_changes(host_.data(), device_, start, bytes,
               [this](std::size_t offset, std::size_t size) { session::driver().publish(address_ + offset, size); });
}

void HostMirror::after(Address start, std::size_t bytes, bool is_launch) {
  if (is_launch && bytes == host_.size() && --launches_ > 0) return;
  if (session::program_has_ended()) return;  // its memory may be gone
  copy_changes(device_, host_.data(), start, bytes, [](std::size_t, std::size_t) {});
}

}  // namespace triveni::opencl
