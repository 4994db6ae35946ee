// The two ways in which a pipeline loops.
#pragma once

#include <unordered_set>

#include "models/fpga/station.hpp"

namespace triveni::fpga {

// The ends of a loop, which stand between its stations and their neighbours.
class LoopControl {
public:
  LoopControl(Job& job, const LoopCircuit& loop, Station& first)
      : job_(job), context_(job.context), loop_(loop), first_(first) {}
  virtual ~LoopControl() = default;

  Receiver& entry() { return entry_; }
  Receiver& exit() { return exit_; }

  Receiver* after = nullptr;

protected:
  virtual bool enter(Token& token, Timer& retry) = 0;
  virtual bool come_round(Token& token, Timer& retry) = 0;

  Job& job_;
  Context& context_;
  const LoopCircuit& loop_;
  Station& first_;
  std::uint64_t inside_ = 0;
  Waiters outside_;

private:
  template <bool (LoopControl::*Take)(Token&, Timer&)>
  struct End final : Receiver {
    explicit End(LoopControl& control) : control(control) {}
    bool offer(Token& token, Timer& retry) override { return (control.*Take)(token, retry); }
    LoopControl& control;
  };

  End<&LoopControl::enter> entry_{*this};
  End<&LoopControl::come_round> exit_{*this};
};

// In an NDRange each work-item goes round by itself. Those that come round go before new ones.
class Roundabout : public LoopControl {
public:
  Roundabout(Job& job, const LoopCircuit& loop, Station& first, const Station& last);

protected:
  bool enter(Token& token, Timer& retry) override;
  bool come_round(Token& token, Timer& retry) override;

private:
  bool is_followed_closely() const;

  const Station& last_;
  std::uint64_t limit_;
  Time came_round_at_ = never;
};

// Keeps a LoopCircuit::Order, with a queue at the end of the loop.
class OrderlyRoundabout final : public Roundabout, private Receiver {
public:
  OrderlyRoundabout(Job& job, const LoopCircuit& loop, Station& first, const Station& last)
      : Roundabout(job, loop, first, last) {
    queue_.next = this;
  }

private:
  bool enter(Token& token, Timer& retry) override;
  bool enter_in_step(Token& token, Timer& retry);
  bool come_round(Token& token, Timer& retry) override;
  bool offer(Token& token, Timer& retry) override;  // from the queue
  void enqueue(Token& token);

  Outlet queue_{context_, Priority::arrival};
  std::deque<Token*> entered_;           // as_entered: those that are not yet in the queue
  std::unordered_set<Token*> finished_;  // of those
  std::uint64_t awaited_ = 0;            // in_step: the group's work-items that have yet to enter
  Waiters awaiting_;
};

// In a single work-item each iteration is a token of its own, and the token that reached the loop waits for the last.
class IterationLauncher final : public LoopControl {
public:
  IterationLauncher(Job& job, const LoopCircuit& loop, Station& first, TokenPool& tokens);

  void on_decision(bool again);

private:
  bool enter(Token& token, Timer& retry) override;
  bool come_round(Token& token, Timer& retry) override;
  void launch();

  TokenPool& tokens_;
  Stall& stall_;
  Token* parent_ = nullptr;
  std::uint64_t iteration_ = 0;
  bool is_due_ = false;  // that iteration is wanted, and has not started
  Time free_at_ = 0;
  Timer launch_{context_, method<&IterationLauncher::launch>(this)};
};

}  // namespace triveni::fpga
