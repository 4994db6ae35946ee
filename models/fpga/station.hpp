// A stage at work. A token runs all of the stage's nodes as it enters, and then queues until its time is up.
#pragma once

#include "models/fpga/job.hpp"
#include "models/fpga/token.hpp"

namespace triveni::fpga {

class LoadStoreUnit;
class IterationLauncher;

// Between a wire and a slot of the token that is `up` loops above the one in the stage.
struct Transfer {
  std::uint32_t wire = 0;
  std::uint32_t slot = 0;
  std::uint32_t up = 0;
};

// What a stage does to a token (models/fpga/wiring.hpp).
struct StageCode {
  std::vector<Transfer> takes;
  std::vector<Transfer> outer_takes;  // which last for all iterations of the stage's loop
  std::vector<Step> steps;
  std::vector<Transfer> keeps;
  std::vector<Transfer> outer_keeps;
  std::uint32_t iteration_wire = 0;  // it gets the token's number
  std::uint32_t again_wire = none;   // if the stage decides whether its loop goes on
  std::uint32_t operations = 0;
  std::uint32_t float_operations = 0;
  std::uint32_t ram_accesses = 0;
};

// An Interlock at work: each iteration that passes the gate uses up a credit, and gives it back at the release.
struct Credits {
  std::deque<Time> valid_from;
  Time delay = 0;
  Stall& stall;
  Waiters waiters;
};

// The way out of a stage or a barrier: tokens leave in order, one a cycle.
class Outlet {
public:
  Outlet(Context& context, Priority priority)
      : context_(context), leave_(context, method<&Outlet::leave>(this), priority) {}

  Receiver* next = nullptr;
  Waiters waiting_for_room;

  std::uint64_t size() const { return size_; }
  const Token* front() const { return tokens_.empty() ? nullptr : &tokens_.front(); }

  void push(Token& token) {
    if (tokens_.empty()) leave_.set(token.ready);
    tokens_.push(token);
    ++size_;
  }
  void on_answered(const Token& token) {
    if (front() == &token) leave_.set(token.ready);
  }

private:
  void leave();

  Context& context_;
  TokenQueue tokens_;
  std::uint64_t size_ = 0;
  Time free_at_ = 0;
  Timer leave_;
};

class Station final : public Receiver {
public:
  // A token's own bytes of a memory on the chip.
  using Window = std::span<std::byte>;

  Station(Job& job, const Stage& stage, Priority priority)
      : outlet(job.context, priority),
        job_(job),
        context_(job.context),
        latency_(context_.clock.time(stage.latency)),
        capacity_(stage.depth + 1) {}

  bool offer(Token& token, Timer& retry) override;

  // For the steps.
  Token& token() const { return *token_; }
  void take_two_cycles() { free_at_ = context_.now() + 2 * context_.period; }
  Timer& resumer() { return resume_; }
  bool is_blocked() const { return blocked_at_ != nullptr; }
  const Step* blocked_at() const { return blocked_at_; }

  bool is_free() const { return free_at_ <= context_.now(); }
  Time last_entry() const { return free_at_ - context_.period; }
  std::uint64_t tokens_entered() const { return tokens_entered_; }
  void on_answered(const Token& token) { outlet.on_answered(token); }

  Outlet outlet;
  StageCode code;
  std::uint64_t* wires = nullptr;
  Window local_window;
  Window private_window;
  std::vector<Credits*> gates;
  std::vector<Credits*> releases;
  std::vector<LoadStoreUnit*> gating_units;  // which may turn a token away
  IterationLauncher* launcher = nullptr;     // to tell of its decisions

private:
  bool may_enter(const Token& token, Timer& retry);
  void take_values(Token& token);
  void run_from(const Step* step);
  void resume();

  Job& job_;
  Context& context_;
  Time latency_;
  std::uint64_t capacity_;
  Time free_at_ = 0;
  std::uint64_t tokens_entered_ = 0;
  Token* token_ = nullptr;
  const Step* blocked_at_ = nullptr;  // the token is half-way in, at a channel
  Timer resume_{context_, method<&Station::resume>(this)};
};

// Holds a group's work-items until all have come, and lets them go in the order of their ids.
class Barrier final : public Receiver {
public:
  Barrier(Job& job, Index stage, std::uint32_t place)
      : outlet(job.context, Priority::normal),
        context_(job.context),
        stage_(stage),
        stall_(job.add_stall(Cause::barrier, place)) {}

  bool offer(Token& token, Timer& retry) override;
  // Work-items that have ended count as having come. If the rest are at different barriers, the earliest opens.
  static void open_if_complete(Group& group);

  std::uint64_t waiting() const { return waiting_; }
  std::uint32_t place() const { return stall_.place; }

  Outlet outlet;

private:
  Context& context_;
  Index stage_;
  Stall& stall_;
  std::uint64_t waiting_ = 0;
};

}  // namespace triveni::fpga
