// A compute unit's path to its L1. Accesses queue up in order of issue and send one line a cycle; each wavefront's
// finish in order.
#pragma once

#include <memory>

#include "models/gpu/coalescer.hpp"
#include "models/gpu/timed_wave.hpp"

namespace triveni::gpu {

struct PendingAccess final : AtomicUpdate {
  explicit PendingAccess(Context& shared) : context(shared) {}
  Effect apply(const Message& request, std::byte* line) override;

  Context& context;
  TimedWave* timed = nullptr;
  Requester requester;
  Request request = Request::read;
  Cycle issue_cycles = 0;  // for which it holds its wavefront
  Cycle unit_cycles = 0;   // before the next access may start
  bool is_last = true;     // of its instruction, which is several accesses if it filters texels
  std::size_t requests = 0;
  std::size_t sent = 0;
  std::size_t unanswered = 0;
  Time done_at = 0;
  PendingAccess* next_in_queue = nullptr;
  PendingAccess* next_of_wave = nullptr;
  Coalescer coalescer;
  gcn::VectorAccess access;
};

class VectorMemory {
public:
  VectorMemory(Context& context, Wake wake) : context_(context), wake_(wake) {}

  // The wavefront is held until the access reaches the front of the queue. Returns whether it also used the LDS.
  bool issue(const gcn::Instruction& instruction, TimedWave& timed, Cycle cycle);

private:
  PendingAccess& take_spare();
  void prepare(PendingAccess& pending, const Wave& wave);
  void enqueue(PendingAccess& pending, TimedWave& timed);
  void enqueue_texels(const gcn::Instruction& instruction, PendingAccess& first, TimedWave& timed);
  void on_room(Out& /*socket*/) { send_lines(context_.now()); }
  void send_lines(Cycle now);
  void start(PendingAccess& pending);
  void send_line(PendingAccess& pending, std::size_t index);
  void on_response(Message& message);
  void finish_in_order(TimedWave& timed);

  Context& context_;
  Wake wake_;
  Out out_{&context_.gpu, "vector", {method<&VectorMemory::on_response>(this), method<&VectorMemory::on_room>(this)}};
  PendingAccess* front_ = nullptr;
  PendingAccess* back_ = nullptr;
  Cycle next_line_at_ = 0;
  Cycle next_access_at_ = 0;
  std::vector<std::unique_ptr<PendingAccess>> all_;
  std::vector<PendingAccess*> spare_;
};

}  // namespace triveni::gpu
