#include "models/gpu/vector_memory.hpp"

#include "models/gpu/access_runs.hpp"

namespace triveni::gpu {

AtomicUpdate::Effect PendingAccess::apply(const Message& request, std::byte* line) {
  Effect effect;
  std::array<std::uint8_t, line_bytes> operations_at{};
  coalescer.for_each_piece(request.tag, [&](const Coalescer::Piece& piece) {
    if (piece.bytes != access.bytes)
      throw Error("an atomic at {:#x} is not aligned", access.addresses[piece.staged / access.bytes]);
    if (gcn::apply_atomic(access, piece.staged / access.bytes, line + piece.offset)) {
      effect.written |= byte_range(piece.offset, piece.bytes);
    }
    effect.rounds = std::max<std::uint64_t>(effect.rounds, ++operations_at[piece.offset]);
  });
  if (effect.written != 0) ++context.changes;
  return effect;
}

[[gnu::always_inline]] inline void VectorMemory::prepare(PendingAccess& pending, const Wave& wave) {
  pending.coalescer.coalesce(context_.address_space, wave.process(), pending.access);
  constexpr std::array requests{Request::read, Request::write, Request::atomic};
  pending.request = requests[static_cast<std::size_t>(pending.access.kind)];
  pending.requests = pending.coalescer.lines().size();
  if (pending.request == Request::write) ++context_.changes;
}

[[gnu::always_inline]] inline void VectorMemory::enqueue(PendingAccess& pending, TimedWave& timed) {
  pending.timed = &timed;
  pending.requester = timed.wave->requester();
  pending.sent = 0;
  pending.unanswered = pending.requests + 1;  // and itself, until it has left the queue
  pending.done_at = 0;
  pending.next_in_queue = pending.next_of_wave = nullptr;
  (timed.oldest_access == nullptr ? timed.oldest_access : timed.newest_access->next_of_wave) = &pending;
  timed.newest_access = &pending;
  (front_ == nullptr ? front_ : back_->next_in_queue) = &pending;
  back_ = &pending;
}

bool VectorMemory::issue(const gcn::Instruction& instruction, TimedWave& timed, Cycle cycle) {
  Wave& wave = *timed.wave;
  PendingAccess& pending = take_spare();
  const bool accesses = instruction.control == gcn::Control::none;
  if (accesses) {
    gcn::begin_access(instruction, wave.state, pending.access);
    wave.note_access(pending.access);
    prepare(pending, wave);
  } else {
    // An invalidation of the L1, which keeps its place among the accesses.
    gcn::execute(instruction, wave.state);
    pending.request = Request::acquire;
    pending.requests = 1;
  }
  const bool used_lds = accesses && pending.access.touched_lds;
  if (accesses && pending.access.texels) {
    enqueue_texels(instruction, pending, timed);
  } else {
    pending.issue_cycles = instruction.cycles;
    // Two buses, one for each pair of SIMDs, bring addresses and data at the pace of a single wavefront.
    pending.unit_cycles = instruction.cycles / 2;
    pending.is_last = true;
    enqueue(pending, timed);
  }
  timed.vector_count.begin();
  timed.in_memory_queue = true;
  send_lines(cycle);
  return used_lds;
}

// The texture unit works out a few lanes' addresses in a cycle, and takes in so many bytes of their texels.
void VectorMemory::enqueue_texels(const gcn::Instruction& instruction, PendingAccess& first, TimedWave& timed) {
  const Parameters& parameters = context_.parameters;
  const std::uint64_t taps = first.access.taps;
  const std::uint64_t bytes = taps * gcn::wavefront_size * std::max<unsigned>(first.access.bytes, 4);
  const Cycle cycles =
      std::max(ceil_div(gcn::wavefront_size, parameters.texture_lanes), ceil_div(bytes, parameters.texture_width));
  context_.statistics.texture_busy += cycles;
  for (unsigned tap = 0; tap < taps; ++tap) {
    PendingAccess& pending = tap == 0 ? first : take_spare();
    if (tap > 0) {
      gcn::begin_tap(instruction, timed.wave->state, tap, pending.access);
      prepare(pending, *timed.wave);
    }
    context_.statistics.texels += std::popcount(pending.access.lanes);
    pending.issue_cycles = instruction.cycles / taps;
    pending.unit_cycles = (cycles + tap) / taps;
    pending.is_last = tap + 1 == taps;
    enqueue(pending, timed);
  }
}

PendingAccess& VectorMemory::take_spare() {
  if (spare_.empty()) return *all_.emplace_back(std::make_unique<PendingAccess>(context_));
  PendingAccess& pending = *spare_.back();
  spare_.pop_back();
  return pending;
}

void VectorMemory::send_lines(Cycle now) {
  next_line_at_ = std::max(next_line_at_, now);
  while (front_ != nullptr && out_.backlog() == 0) {
    PendingAccess& pending = *front_;
    if (pending.sent == 0) start(pending);
    while (pending.sent < pending.requests) {
      if (out_.backlog() > 0) return;
      send_line(pending, pending.sent++);
    }
    front_ = pending.next_in_queue;
    if (--pending.unanswered == 0) finish_in_order(*pending.timed);
  }
}

void VectorMemory::start(PendingAccess& pending) {
  next_line_at_ = std::max(next_line_at_, next_access_at_);
  next_access_at_ = next_line_at_ + pending.unit_cycles;
  pending.done_at = std::max(pending.done_at, context_.clock.time(next_access_at_));

  TimedWave& timed = *pending.timed;
  timed.delay(next_line_at_, Activity::memory_queue, context_.statistics);
  timed.delay(timed.ready_at + pending.issue_cycles, Activity::executing, context_.statistics);
  if (!pending.is_last) return;
  timed.in_memory_queue = false;
  if (timed.blocked) wake_(timed);
}

void VectorMemory::send_line(PendingAccess& pending, std::size_t index) {
  Message& message = context_.gpu.messages().make(pending.request, 0, context_.clock.time(next_line_at_++));
  message.attachment = &pending;
  message.requester = pending.requester;
  message.tag = index;
  if (pending.request != Request::acquire) {
    const Coalescer::Line& line = pending.coalescer.lines()[index];
    message.set_address(line.physical);
    message.mask = line.mask;
    message.memory_type = line.type;
    message.globally_coherent = pending.access.glc;
    ++context_.statistics.line_requests;
  }
  if (pending.request == Request::write) {
    pending.coalescer.for_each_piece(index, [&](const Coalescer::Piece& piece) {
      copy_bytes(&message.data[piece.offset], &pending.access.data[piece.staged], piece.bytes);
    });
  }
  out_.send(message);
}

void VectorMemory::on_response(Message& message) {
  auto& pending = static_cast<PendingAccess&>(*message.attachment);
  if (message.request == Request::read) {
    pending.coalescer.for_each_piece(message.tag, [&](const Coalescer::Piece& piece) {
      copy_bytes(&pending.access.data[piece.staged], &message.data[piece.offset], piece.bytes);
    });
  }
  pending.done_at = std::max(pending.done_at, message.time);
  context_.gpu.messages().recycle(message);
  if (--pending.unanswered == 0) finish_in_order(*pending.timed);
}

// The registers may be written ahead of time, because code must not read them before it has waited. They must be
// written in order, though: two loads into one register need no wait between them.
void VectorMemory::finish_in_order(TimedWave& timed) {
  if (timed.oldest_access->unanswered > 0) return;
  const Time now = context_.gpu.now();
  while (timed.oldest_access != nullptr && timed.oldest_access->unanswered == 0) {
    PendingAccess& pending = *std::exchange(timed.oldest_access, timed.oldest_access->next_of_wave);
    if (pending.request == Request::read) copy_to_repeating_lanes(pending.access);
    if (pending.request != Request::acquire) gcn::finish_access(pending.access, timed.wave->state);
    if (pending.is_last) {
      timed.vector_count.finish_oldest(context_.clock.cycle_at(std::max(pending.done_at, now)));
    } else {
      pending.next_of_wave->done_at = std::max(pending.next_of_wave->done_at, pending.done_at);
    }
    spare_.push_back(&pending);
  }
  if (timed.blocked) wake_(timed);
}

}  // namespace triveni::gpu
