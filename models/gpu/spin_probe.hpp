// Finds out whether a wavefront goes round in a circle: it takes a snapshot at a backward branch, and watches for the
// same registers and local memory to come back there a long time later.
#pragma once

#include <vector>

#include "sim/core/units.hpp"
#include "sim/isa/wavefront.hpp"

namespace triveni::gpu {

class SpinProbe {
public:
  bool active() const { return task_ != Task::none; }
  bool saw_repeat() const { return saw_repeat_; }

  void stop() { task_ = Task::none; }
  void take_snapshot();
  // Does nothing if no branch came to take the snapshot at.
  void watch_for_repeat() { task_ = snapshot_pc_ == 0 ? Task::none : Task::compare; }

  void at_backward_branch(const gcn::Wavefront& state);

private:
  enum class Task : std::uint8_t { none, snapshot, compare };

  bool registers_match(const gcn::Wavefront& state);

  Task task_ = Task::none;
  bool saw_repeat_ = false;
  Address snapshot_pc_ = 0;
  std::size_t last_difference_ = 0;
  std::size_t lds_hash_ = 0;
  std::vector<std::uint32_t> registers_;
};

}  // namespace triveni::gpu
