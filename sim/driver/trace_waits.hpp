// Turns the calls of Driver::run into records that mean the same on a faster or slower machine, and back.
#pragma once

#include <functional>
#include <optional>

#include "sim/driver/trace_records.hpp"

namespace triveni::driver::trace {

class WaitRecorder {
public:
  explicit WaitRecorder(std::function<void(Record)> emit) : emit_(std::move(emit)) {}

  void timed_out(std::span<const CommandId> any_of, Time start, Time patience);
  void finished(CommandId command, Time start, Time patience);
  // Call this before recording anything that the waits so far must precede.
  void flush();

private:
  void close_round();
  bool resumes(Time start, Time patience) const;

  std::function<void(Record)> emit_;
  std::optional<Wait> loop_;   // equal rounds so far
  std::optional<Wait> round_;  // the latest, whose pause may still grow
  CommandId last_seen_ = 0;    // to finish
  Time broken_deadline_ = 0;   // of the latest wait with a limit that a command cut short
  bool may_resume_ = false;
};

// Takes no longer for a loop of many rounds than for one.
class WaitPlayer {
public:
  explicit WaitPlayer(Driver& driver) : driver_(driver) {}

  void play(const Wait& wait);
  void play(Resume);

private:
  void pause_until(Time time);

  Driver& driver_;
  Time broken_deadline_ = 0;
};

}  // namespace triveni::driver::trace
