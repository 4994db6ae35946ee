// Functional kernels work behind the GPU's caches. So all of its kernels are in one mode at a time, and that is
// functional only while the caches are empty.
#pragma once

#include "sim/core/simulation.hpp"

namespace triveni {

class GpuMode {
public:
  Mode now() const { return mode_; }

  // A kernel keeps the caches in use from its start until all its work, and its children's, has been released.
  void enter(Mode wanted) {
    if (wanted == Mode::cycle) mode_ = Mode::cycle;
    ++users_;
    ++entries_;
  }
  void leave() { --users_; }

  // Whether emptying the caches would now let a kernel run functionally.
  bool needs_only_a_flush() const { return mode_ == Mode::cycle && users_ == 0; }
  // A flush counts only if no kernel has entered meanwhile.
  std::uint64_t begin_flush() const { return entries_; }
  void end_flush(std::uint64_t begun) {
    if (begun == entries_) mode_ = Mode::functional;
  }

private:
  Mode mode_ = Mode::functional;
  std::uint64_t users_ = 0;
  std::uint64_t entries_ = 0;
};

}  // namespace triveni
