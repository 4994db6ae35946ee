#include "sim/driver/trace_waits.hpp"

#include <algorithm>
#include <utility>

#include "sim/core/error.hpp"
#include "sim/host/clock.hpp"

namespace triveni::driver::trace {

bool WaitRecorder::resumes(Time start, Time patience) const {
  return may_resume_ && patience != never && start + patience == broken_deadline_;
}

void WaitRecorder::timed_out(std::span<const CommandId> any_of, Time start, Time patience) {
  if (resumes(start, patience)) {
    flush();
    emit_(Resume{});
  } else if (any_of.empty()) {
    if (!round_) round_.emplace();
    round_->pause += patience;
  } else {
    close_round();
    round_ = Wait{.any_of = {any_of.begin(), any_of.end()}, .patience = patience};
  }
}

void WaitRecorder::finished(CommandId command, Time start, Time patience) {
  if (std::exchange(last_seen_, command) == command) {
    // The session waits again, without a limit, before it runs a callback. A poll is not followed up like that.
    may_resume_ |= patience == never;
    return;
  }
  if (resumes(start, patience)) patience = never;
  if (patience != never) {
    may_resume_ = false;
    broken_deadline_ = start + patience;
  }

  close_round();
  Wait wait{.any_of = {command}, .patience = patience, .rounds = Wait::until_finished};
  if (loop_ && loop_->patience == patience && std::ranges::count(loop_->any_of, command) != 0) {
    wait.pause = loop_->pause;
    loop_.reset();
  }
  flush();
  emit_(std::move(wait));
}

void WaitRecorder::flush() {
  close_round();
  if (loop_) emit_(std::move(*loop_));
  loop_.reset();
}

void WaitRecorder::close_round() {
  if (!round_) return;
  if (loop_ && loop_->any_of == round_->any_of && loop_->patience == round_->patience &&
      loop_->pause == round_->pause) {
    ++loop_->rounds;
  } else {
    if (loop_) emit_(std::move(*loop_));
    loop_ = std::move(round_);
  }
  round_.reset();
}

void WaitPlayer::play(const Wait& wait) {
  const bool counted = wait.rounds != Wait::until_finished;
  const bool plain = !counted && (wait.patience == never || wait.patience == 0);
  const Time start = driver_.now();
  const Time period = wait.patience + wait.pause;
  const Time room = host::horizon - std::min(start, host::horizon);
  if (!plain && (period < wait.pause || period > room / std::max<std::uint64_t>(wait.rounds, 1))) {
    throw Error("a wait goes past the end of simulated time");
  }
  if (!counted && wait.any_of.empty()) throw Error("an endless wait for nothing");

  const Outcome outcome = driver_.run(wait.any_of, counted ? wait.rounds * period : never);
  if (outcome == Outcome::stuck) throw Error("the replay cannot go on\n{}", driver_.explain_stall());
  if (outcome == Outcome::timed_out || plain || period == 0) return;

  // The command finished in some round. If that was during the pause, the host saw it only in the next one.
  const Time elapsed = driver_.now() - start;
  std::uint64_t round = elapsed == 0 ? 0 : (elapsed - 1) / period;
  if (elapsed - round * period > wait.patience) pause_until(start + ++round * period);
  if (counted) {
    // The host went round regardless, and only its pauses took time from here on.
    pause_until(driver_.now() + (wait.rounds - round) * wait.pause);
  } else {
    broken_deadline_ = start + round * period + wait.patience;
  }
}

void WaitPlayer::play(Resume /*resume*/) { pause_until(broken_deadline_); }

void WaitPlayer::pause_until(Time time) {
  if (time > driver_.now()) driver_.run({}, time - driver_.now());
}

}  // namespace triveni::driver::trace
