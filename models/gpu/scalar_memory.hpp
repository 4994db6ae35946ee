// Sends a compute unit's scalar loads to the scalar cache, a request for each line.
#pragma once

#include <span>

#include "models/gpu/timed_wave.hpp"

namespace triveni::gpu {

class ScalarMemory {
public:
  ScalarMemory(Context& context, std::span<TimedWave> waves, Wake wake)
      : context_(context), waves_(waves), wake_(wake) {}

  void load(const gcn::Instruction& instruction, TimedWave& timed);
  void invalidate(TimedWave& timed);

private:
  void send(Message& message, TimedWave& timed);
  void on_response(Message& message);

  Context& context_;
  std::span<TimedWave> waves_;
  Wake wake_;
  Out out_{&context_.gpu, "scalar", {method<&ScalarMemory::on_response>(this)}};
};

}  // namespace triveni::gpu
