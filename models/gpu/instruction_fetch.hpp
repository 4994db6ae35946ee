// Keeps each wavefront's instruction buffer one line ahead of it. Only the time of these fetches matters:
// instructions come from the decoded copy of the code.
#pragma once

#include <span>

#include "models/gpu/timed_wave.hpp"

namespace triveni::gpu {

class InstructionFetch {
public:
  InstructionFetch(Context& context, std::span<TimedWave> waves, Wake wake)
      : context_(context), waves_(waves), wake_(wake) {}

  // When the wavefront has the instruction at its pc.
  Cycle arrival(TimedWave& timed) {
    const Address line = line_of(timed.wave->state.pc);
    if (line != timed.current_line) enter(timed, line);
    return entry_for(timed, line).arrival;
  }

  void invalidate() { out_.send(context_.gpu.messages().make(Request::acquire, 0, context_.gpu.now())); }

private:
  static TimedWave::CodeLine& entry_for(TimedWave& timed, Address line) {
    return timed.code_lines[line / line_bytes % 2];
  }

  void enter(TimedWave& timed, Address line);
  void request(TimedWave& timed, Address line);
  void on_response(Message& message);

  Context& context_;
  std::span<TimedWave> waves_;
  Wake wake_;
  Out out_{&context_.gpu, "fetch", {method<&InstructionFetch::on_response>(this)}};
};

}  // namespace triveni::gpu
