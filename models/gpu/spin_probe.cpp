#include "models/gpu/spin_probe.hpp"

#include <string_view>

namespace triveni::gpu {
namespace {

std::size_t hash_of_lds(const gcn::Wavefront& state) {
  return std::hash<std::string_view>{}({reinterpret_cast<const char*>(state.lds.data()), state.lds.size()});
}

// The scalar registers, and then every lane of the vector registers.
std::uint32_t word_of(const gcn::Wavefront& state, std::size_t index) {
  if (index < state.scalars.size()) return state.scalars[index];
  index -= state.scalars.size();
  return state.vectors[index / gcn::wavefront_size][index % gcn::wavefront_size];
}

}  // namespace

void SpinProbe::take_snapshot() {
  task_ = Task::snapshot;
  saw_repeat_ = false;
  snapshot_pc_ = 0;
}

void SpinProbe::at_backward_branch(const gcn::Wavefront& state) {
  if (task_ == Task::snapshot) {
    registers_.assign(state.scalars.begin(), state.scalars.end());
    for (const gcn::VectorRegister& lanes : state.vectors)
      registers_.insert(registers_.end(), lanes.begin(), lanes.end());
    lds_hash_ = hash_of_lds(state);
    snapshot_pc_ = state.pc;
    last_difference_ = 0;
    stop();
  } else if (state.pc == snapshot_pc_ && registers_match(state)) {
    saw_repeat_ = hash_of_lds(state) == lds_hash_;
    stop();
  }
}

// Starts where they differed last time, which in a loop that counts is nearly always the only look needed.
bool SpinProbe::registers_match(const gcn::Wavefront& state) {
  for (std::size_t compared = 0; compared < registers_.size(); ++compared) {
    if (word_of(state, last_difference_) != registers_[last_difference_]) return false;
    if (++last_difference_ == registers_.size()) last_difference_ = 0;
  }
  return true;
}

}  // namespace triveni::gpu
