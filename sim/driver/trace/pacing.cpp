// When each thread of a replay that is out of step may go on.
#include <algorithm>

#include "sim/driver/trace/player.hpp"
#include "sim/host/clock.hpp"
#include "sim/x86/timing_rule.hpp"

namespace triveni::driver::trace {
namespace {

// Nothing stops the machine when a slice frees another thread, so the replay looks this often.
constexpr Time look_period = 100 * nanosecond;
// As in a live run, a thread whose sleep ends within this time counts as running.
constexpr Time short_sleep = 10 * millisecond;
// After so many extra rounds a loop becomes a plain wait, which notices if the command can never finish.
constexpr std::uint64_t most_extra_rounds = 1 << 16;

Time deadline_of(const Pause& pause, Time start) {
  return pause.patience > host::horizon ? never : start + pause.patience;
}

}  // namespace

void Player::advance_freely() {
  if (script_.has_unseen_exchange()) {
    verdict_.refuse(script_.position().number,
                    "the host and a running kernel use the same memory, and the recording could not see what the host "
                    "read there, as it does in cycle mode with timed host code");
  }
  const std::uint64_t entries_read = script_.position().number;
  Thread* first = nullptr;  // in the recording, of those that may go on
  Time next_due = never;
  bool any_waits = false;
  const auto number_of = [this](Thread& thread) { return head(thread)->number; };
  for (auto& [number, thread] : threads_) {
    if (thread.stretch != 0) continue;
    const Time due = due_at(thread);
    if (due > driver_.now()) {
      next_due = std::min(next_due, due);
    } else if (!dependencies_allow(thread, *head(thread))) {
      any_waits = true;
    } else if (first == nullptr || number_of(thread) < number_of(*first)) {
      first = &thread;
    }
    if (thread.pause && deadline_of(*thread.pause, thread.active_at) > driver_.now()) {
      next_due = std::min(next_due, deadline_of(*thread.pause, thread.active_at));
    }
  }
  if (script_.position().number != entries_read) return;  // Other threads may have got entries.
  if (first != nullptr) return take_turn(*first);

  if (any_waits && !stretches_.empty()) next_due = std::min(next_due, driver_.now() + look_period);
  if (run(next_due) != Outcome::stuck || script_.read_more()) return;
  if (script_.end()->cut_short_by.empty()) throw Error("the replay cannot go on\n{}", driver_.explain_stall());
  ended_ = true;
}

const Entry* Player::head(Thread& thread) {
  return thread.extra_round.empty() ? script_.head(thread.number) : &thread.extra_round.front();
}

const Entry* Player::seek(Thread& thread) {
  return head(thread) != nullptr ? head(thread) : script_.seek(thread.number);
}

Entry Player::take(Thread& thread) {
  if (thread.extra_round.empty()) return script_.take(thread.number);
  Entry entry = std::move(thread.extra_round.front());
  thread.extra_round.pop_front();
  return entry;
}

// But for its dependencies. `never` if that is up to a command or to another thread, or it has no entry.
Time Player::due_at(Thread& thread) {
  const std::optional<Pause>& pause = thread.pause;
  // The entries of a thread that is fast asleep may lie far ahead, and are read when something wakes it.
  const bool stirs = !pause || deadline_of(*pause, thread.active_at) <= driver_.now() ||
                     (pause->kind == Pause::Kind::command && calls_.has_finished(pause->command));
  const Entry* entry = stirs ? seek(thread) : head(thread);
  if (entry == nullptr) return never;
  if (const auto* go_on = std::get_if<GoOn>(&entry->record); go_on != nullptr && pause) {
    return end_of_pause(thread, *entry, *go_on);
  }
  // Untimed instructions take no time, but their reads of the clock do.
  const bool is_free = std::holds_alternative<Instructions>(entry->record) && !(thread.untimed && thread.watches_clock);
  return thread.active_at + (is_free ? 0 : entry->delay);
}

Time Player::end_of_pause(Thread& thread, const Entry& entry, const GoOn& go_on) {
  const Pause& pause = *thread.pause;
  const Time deadline = deadline_of(pause, thread.active_at);
  const CommandId command = go_on.command != 0 ? go_on.command : pause.command;
  if (command != 0 && calls_.has_finished(command)) return thread.active_at;
  if (go_on.timed_out && (command == 0 || command != thread.awaits)) return thread.active_at + entry.delay;
  if (command != 0) return deadline;

  const auto has_played = [this](const Dependency& dependency) { return script_.has_played(dependency); };
  const auto waker = std::ranges::find_if_not(entry.after, has_played);
  if (waker != entry.after.end() && deadline <= driver_.now()) {
    verdict_.refuse(entry.number,
                    fmt::format("a timed wait of {} would run out at {} ns, and in the recording {} ended it",
                                name_of_thread(thread.number), deadline / nanosecond, name_of_thread(waker->thread)));
  }
  return thread.active_at;
}

// Also keeps account of the time for which the thread is held up by the recording's order alone.
bool Player::dependencies_allow(Thread& thread, const Entry& entry) {
  const Dependency* holder = nullptr;
  for (const Dependency& dependency : entry.after) {
    if (script_.has_played(dependency)) continue;
    if (dependency.kind == Dependency::Kind::wake_up) return false;
    holder = &dependency;
  }
  if (holder != nullptr) {
    thread.held_since = thread.held_since.value_or(driver_.now());
    thread.held_by = *holder;
  } else if (thread.held_since) {
    verdict_.note_wait(entry, thread.held_by, driver_.now() - *std::exchange(thread.held_since, std::nullopt));
  }
  return holder == nullptr;
}

bool Player::is_timed(const Thread& thread, bool pinned) {
  const bool is_first = thread.number == first_thread || (thread.number == callback_thread && thread.stretch == 0);
  const auto keeps_company = [&](auto& each) {
    Thread& other = each.second;
    if (other.number == first_thread || &other == &thread) return false;
    const auto has_played = [this](const Dependency& dependency) { return script_.has_played(dependency); };
    const Entry* entry = head(other);
    const bool may_go_on = entry != nullptr && std::ranges::all_of(entry->after, has_played);
    // One that has been read ahead of its start has not been active yet.
    if (!other.pause) return may_go_on || other.active_at != 0;
    if (other.pause->kind == Pause::Kind::command && other.pause->patience == never)
      return calls_.has_finished(other.pause->command);
    return other.pause->kind == Pause::Kind::contention ||
           deadline_of(*other.pause, other.active_at) < driver_.now() + short_sleep ||
           (may_go_on && other.pause->patience == never);
  };
  return x86::is_timed(setup_.host_code, is_first && !pinned,
                       [&] { return calls_.in_flight().has_work() || std::ranges::any_of(threads_, keeps_company); });
}

void Player::take_turn(Thread& thread) {
  const Entry& entry = *head(thread);
  const auto* slice = std::get_if<Instructions>(&entry.record);
  if (slice != nullptr && (!thread.untimed || (slice->pinned && is_timed(thread, true)))) {
    return put_on_core(thread, x86::ThreadScheduler::Prelude::nothing);
  }
  if (const auto* go_on = std::get_if<GoOn>(&entry.record); go_on != nullptr && thread.pause && entry.number != 0) {
    const GoOn recorded = *go_on;
    if ((recorded.timed_out && skip_rounds(thread)) || add_round(thread, recorded)) return;
  }
  if (thread.doubted != 0 && std::holds_alternative<Submit>(entry.record)) {
    verdict_.warn("poll",
                  fmt::format("record {}: command {} had finished when the program asked, and in the recording it "
                              "had not; the replay is wrong if the program acts on that",
                              entry.number, std::exchange(thread.doubted, 0)));
  }
  play(thread, take(thread));
}

// If the thread is in a loop whose command has finished, this takes it to the loop's last entry.
bool Player::skip_rounds(Thread& thread) {
  const std::uint64_t number = head(thread)->number;
  if (latest_finish_ < number) return false;
  std::optional<Loop> loop = script_.loop_at(thread.number, number, true);
  // Callbacks in quick succession make one loop look like several.
  if (loop && loop->last == number) {
    loop = calls_.has_finished(loop->command) ? script_.loop_at(thread.number, number + 1, true) : std::nullopt;
  }
  if (!loop || !are_alike(loop->closing, *thread.pause) || !calls_.has_finished(loop->command)) return false;
  while (script_.head(thread.number)->number != loop->last) {
    const Entry skipped = script_.take(thread.number);
    if (const auto* slice = std::get_if<Instructions>(&skipped.record)) memory_.store(slice->stores);
    if (const auto* stores = std::get_if<Stores>(&skipped.record)) memory_.store(*stores);
  }
  // Its pause is over, however long the last one took.
  const Entry& last = *script_.head(thread.number);
  if (std::get<GoOn>(last.record).timed_out) thread.active_at = driver_.now() - std::min(driver_.now(), last.delay);
  return true;
}

// If the recording left a loop here and its command has not finished, this has the thread go round again.
bool Player::add_round(Thread& thread, const GoOn& go_on) {
  const Entry& entry = *head(thread);
  const std::optional<Loop> loop = script_.loop_at(thread.number, entry.number, false);
  const CommandId command = loop && loop->last == entry.number ? loop->command : go_on.command;
  if (command == 0 || calls_.has_finished(command)) return false;
  const Pause pause = *thread.pause;
  if (thread.polled == command && thread.submitted_since_poll) {
    verdict_.refuse(entry.number, fmt::format("{} submits commands until command {} has finished, which here is later",
                                              name_of_thread(thread.number), command));
  }
  std::deque<Entry> round = thread.rounds.latest();
  if (round.empty() && pause.kind == Pause::Kind::sleep) round.push_back({{}, thread.number, 0, false, {}, pause});
  if (round.empty() || pause.patience == 0 || ++thread.extra_rounds > most_extra_rounds) {
    thread.pause = {Pause::Kind::command, command};
    thread.awaits = command;
    return true;
  }
  round.push_front({{}, thread.number, driver_.now() - thread.active_at, false, {}, GoOn{.timed_out = true}});
  thread.extra_round = std::move(round);
  return true;
}

void Player::note_going_on(Thread& thread, const Entry& entry, const GoOn& go_on) {
  if (go_on.command == thread.doubted) thread.doubted = 0;
  if (entry.number != 0 && go_on.command != 0) thread.extra_rounds = 0;
  if (const CommandId polled = thread.pause ? thread.pause->command : 0; polled != 0 && go_on.timed_out) {
    if (calls_.has_finished(polled) && !script_.in_step() && entry.number != 0) {
      thread.doubted = polled;
      if (thread.polled == polled && thread.submitted_since_poll) {
        verdict_.refuse(entry.number,
                        fmt::format("{} submits commands until command {} has finished, which here is sooner",
                                    name_of_thread(thread.number), polled));
      }
    }
    thread.polled = polled;
    thread.submitted_since_poll = false;
  }

  const auto finish = finishes_.find(go_on.command);
  if (thread.number != callback_thread || finish == finishes_.end() || finish->second.entry < called_back_.entry)
    return;
  if (finish->second.time < called_back_.time) {
    verdict_.note_late_callback(entry.number, go_on.command, called_back_.time - finish->second.time);
  }
  called_back_ = {finish->second.entry, std::max(called_back_.time, finish->second.time)};
}

}  // namespace triveni::driver::trace
