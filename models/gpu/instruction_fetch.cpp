#include "models/gpu/instruction_fetch.hpp"

namespace triveni::gpu {

void InstructionFetch::enter(TimedWave& timed, Address line) {
  timed.current_line = line;
  request(timed, line);
  request(timed, line + line_bytes);
}

void InstructionFetch::request(TimedWave& timed, Address line) {
  const Mapping& code = timed.wave->kernel->code_mapping;
  if (entry_for(timed, line).line == line || !code.holds(line)) return;
  entry_for(timed, line) = {line, unknown};
  Message& message = context_.gpu.messages().make(Request::read, code.physical(line), context_.gpu.now());
  message.tag = line;
  message.requester = timed.wave->requester();
  out_.send(message);
}

void InstructionFetch::on_response(Message& message) {
  TimedWave& timed = waves_[message.requester.thread];
  TimedWave::CodeLine& entry = entry_for(timed, message.tag);
  // The wavefront may have branched away, or ended, since it asked.
  const bool wanted = message.request == Request::read && entry.line == message.tag && entry.arrival == unknown;
  if (wanted) entry.arrival = context_.clock.cycle_at(message.time);
  context_.gpu.messages().recycle(message);
  if (wanted && timed.blocked) wake_(timed);
}

}  // namespace triveni::gpu
