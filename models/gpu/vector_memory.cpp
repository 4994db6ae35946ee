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

bool VectorMemory::issue(const gcn::Instruction& instruction, TimedWave& timed, Cycle cycle) {
  Wave& wave = *timed.wave;
  PendingAccess& pending = take_spare();
  bool used_lds = false;
  if (instruction.control == gcn::Control::none) {
    gcn::begin_access(instruction, wave.state, pending.access);
    wave.note_access(pending.access);
    pending.coalescer.coalesce(context_.address_space, pending.access);
    constexpr std::array requests{Request::read, Request::write, Request::atomic};
    pending.request = requests[static_cast<std::size_t>(pending.access.kind)];
    pending.requests = pending.coalescer.lines().size();
    if (pending.request == Request::write) ++context_.changes;
    used_lds = pending.access.touched_lds;
  } else {
    // An invalidation of the L1, which keeps its place among the accesses.
    gcn::execute(instruction, wave.state);
    pending.request = Request::acquire;
    pending.requests = 1;
  }
  pending.timed = &timed;
  pending.requester = wave.requester();
  pending.issue_cycles = instruction.cycles;
  pending.sent = 0;
  pending.unanswered = pending.requests + 1;  // and itself, until it has left the queue
  pending.next_in_queue = pending.next_of_wave = nullptr;

  timed.vector_count.begin();
  timed.in_memory_queue = true;
  (timed.oldest_access == nullptr ? timed.oldest_access : timed.newest_access->next_of_wave) = &pending;
  timed.newest_access = &pending;
  (front_ == nullptr ? front_ : back_->next_in_queue) = &pending;
  back_ = &pending;
  send_lines(cycle);
  return used_lds;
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
  // Two buses, one for each pair of SIMDs, bring addresses and data at the pace of a single wavefront.
  next_access_at_ = next_line_at_ + pending.issue_cycles / 2;
  pending.done_at = context_.clock.time(next_access_at_);

  TimedWave& timed = *pending.timed;
  timed.delay(next_line_at_, Activity::memory_queue, context_.statistics);
  timed.delay(timed.ready_at + pending.issue_cycles, Activity::executing, context_.statistics);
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
    timed.vector_count.finish_oldest(context_.clock.cycle_at(std::max(pending.done_at, now)));
    spare_.push_back(&pending);
  }
  if (timed.blocked) wake_(timed);
}

}  // namespace triveni::gpu
