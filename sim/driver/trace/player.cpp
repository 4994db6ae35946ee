#include "sim/driver/trace/player.hpp"

namespace triveni::driver::trace {
namespace {

std::optional<End> end_in_last_block(const FileReader& file) {
  if (file.last_block().empty()) return std::nullopt;
  Spool block;
  block.write(file.last_block());
  Position position;
  Entry entry = read_entry(block, position, file.version());
  if (auto* end = std::get_if<End>(&entry.record)) return std::move(*end);
  throw Error("the last block does not hold the end");
}

}  // namespace

Player::Player(FileReader& file, Driver& driver, CallPlayer& calls, Verdict& verdict, const Setup& setup)
    : file_(file),
      driver_(driver),
      calls_(calls),
      verdict_(verdict),
      setup_(setup),
      memory_(driver),
      script_(file, slices_, memory_, [this](std::uint32_t number) { threads_.try_emplace(number, *this, number); }) {
  driver_.share(*this);
}

End Player::play_all() {
  recorded_setup_ = std::get<Setup>(script_.take_next().record);
  if (const std::optional<End> end = end_in_last_block(file_)) check_end(*end);
  if (setup_.host_code != recorded_setup_.host_code) script_.leave_step();
  while (!ended_) script_.in_step() ? advance_in_step() : advance_freely();

  const End end = script_.end().value_or(End{});
  check_end(end);
  if (script_.in_step()) return end;
  // On this machine, more may be left at the program's exit than in the recording.
  if (end.cut_short_by.empty()) calls_.in_flight().drain(driver_);
  verdict_.check_distortion(std::max(driver_.now(), time_on_cores_));
  return end;
}

void Player::check_end(const End& end) {
  if (!end.native_kernel.empty()) {
    throw Inexact(
        "kernel '{}' used the program's own memory on the CPU device, which a replay cannot give it; "
        "run the program itself",
        end.native_kernel);
  }
  verdict_.check_setup(recorded_setup_, end);
}

void Player::advance_in_step() {
  const Entry& entry = script_.next();
  const std::uint64_t number = entry.number;
  const auto* finished = std::get_if<Finished>(&entry.record);
  const bool by_machine = entry.thread == 0 || std::holds_alternative<Instructions>(entry.record);
  if (entry.time < driver_.now()) return script_.leave_step();
  if (!by_machine && entry.time == driver_.now() && (settled_ || !entry.settled)) {
    Thread& thread = threads_.at(entry.thread);
    return play(thread, script_.take_next());
  }
  const Outcome outcome = run(entry.time, finished != nullptr ? finished->command : 0);
  if (by_machine && outcome != Outcome::finished && script_.in_step() && script_.next().number == number)
    script_.leave_step();
}

Outcome Player::run(Time until, CommandId also) {
  awaited_.clear();
  // Any command may have a callback.
  bool all = threads_.contains(callback_thread);
  for (const auto& [number, thread] : threads_) {
    if (thread.stretch != 0) awaited_.push_back(thread.stretch);
    if (!thread.pause || thread.pause->kind != Pause::Kind::command) continue;
    all |= thread.pause->command == 0;
    if (calls_.in_flight().contains(thread.pause->command)) awaited_.push_back(thread.pause->command);
  }
  if (calls_.in_flight().contains(also)) awaited_.push_back(also);
  if (all) calls_.in_flight().list(awaited_);
  if (awaited_.empty() && until == never) return Outcome::stuck;
  const Outcome outcome = driver_.run(awaited_, until == never ? never : until - driver_.now());
  settled_ = outcome == Outcome::timed_out;
  return outcome;
}

void Player::on_finished(const Notice& notice) {
  constexpr std::size_t remembered_finishes = 8192;
  settled_ = false;
  std::optional<Entry> recorded;
  if (script_.in_step() && !ended_) {
    const auto* expected = std::get_if<Finished>(&script_.next().record);
    if (expected != nullptr && expected->command == notice.command && script_.next().time == driver_.now()) {
      recorded = script_.take_next();
    } else {
      script_.leave_step();
    }
  }
  if (const auto stretch = stretches_.extract(notice.command)) {
    Thread& thread = *stretch.mapped();
    thread.stretch = 0;
    verdict_.note_work(thread.number, driver_.now() - thread.active_at, 0);
    thread.active_at = driver_.now();
    time_on_cores_ += driver_.now() - thread.on_core_since;
    return;
  }
  if (!recorded) recorded = script_.take_finish(notice.command);
  if (!recorded) return;
  calls_.compare(notice.command, std::get<Finished>(recorded->record).digest);
  memory_.deliver(notice.command);
  latest_finish_ = std::max(latest_finish_, recorded->number);
  finishes_[notice.command] = {recorded->number, driver_.now()};
  if (finishes_.size() > remembered_finishes) finishes_.erase(finishes_.begin());
}

void Player::play(Thread& thread, Entry entry) {
  playing_ = entry.number;
  settled_ = false;
  if (thread.stretch != 0 && !std::holds_alternative<End>(entry.record)) {
    throw Error("{} acts while it is on a core", name_of_thread(thread.number));
  }
  if (const auto* submit = std::get_if<Submit>(&entry.record)) prepare_submission(thread, *submit);
  const auto perform = [&]<typename Type>(Type& record) {
    if constexpr (CallRecord<Type>) {
      calls_.play(record, script_.data_of(thread.number));
    } else if constexpr (OneOf<Type, Execute>) {
      begin_stretch(thread, record, entry.time);
    } else if constexpr (OneOf<Type, Instructions>) {
      touch_memory(entry, record);
      thread.watches_clock = record.watches_clock();
    } else if constexpr (OneOf<Type, Pause>) {
      thread.pause = record;
    } else if constexpr (OneOf<Type, GoOn>) {
      note_going_on(thread, entry, record);
      thread.pause.reset();
    } else if constexpr (OneOf<Type, Stores>) {
      memory_.store(record);
    } else if constexpr (OneOf<Type, Results>) {
      compare(record);
    } else if constexpr (OneOf<Type, End>) {
      ended_ = true;
    }
  };
  std::visit(perform, entry.record);
  playing_ = 0;
  thread.active_at = driver_.now();
  if (!script_.in_step()) script_.read_through(entry.time);
  if (thread.pause && thread.pause->kind == Pause::Kind::exit) {
    verdict_.note_end(thread.number);
    script_.forget(thread.number);
    threads_.erase(entry.thread);
  } else {
    thread.rounds.add(std::move(entry));
  }
}

void Player::prepare_submission(Thread& thread, const Submit& record) {
  const auto* launch = std::get_if<Launch>(&record.command.work);
  if (launch != nullptr && launch->device == DeviceKind::cpu && file_.last_block().empty()) {
    throw Error("a trace with kernels of the CPU device must be a file, so that it can be checked first");
  }
  thread.submitted_since_poll = true;
  verdict_.note_submission(thread.number);
}

void Player::compare(const Results& record) {
  // A command that is still in flight here was not waited for, so the program has not looked at its results.
  const InFlight& in_flight = calls_.in_flight();
  if (!in_flight.has_work()) calls_.count_read(in_flight.last(), !memory_.check(record.sample));
}

void Player::begin_stretch(Thread& thread, const Execute& record, Time recorded_time) {
  thread.instructions = 0;
  thread.watches_clock = false;
  if (!script_.in_step()) script_.read_through(recorded_time);
  thread.untimed = !script_.in_step() && !is_timed(thread, record.pinned);
  if (!thread.untimed) put_on_core(thread, record.prelude);
}

void Player::put_on_core(Thread& thread, x86::ThreadScheduler::Prelude prelude) {
  thread.on_core_since = thread.active_at = driver_.now();
  thread.stretch = driver_.execute({thread.number, &thread, prelude});
  stretches_.emplace(thread.stretch, &thread);
}

x86::Slice Player::next_slice(Thread& thread) {
  // From this length on, a stretch that the recording stopped timing is likely to have had much left to do.
  constexpr std::uint64_t long_stretch = 100'000;
  if (ended_) return {};
  if (script_.in_step()) {
    const Entry& next = script_.next();
    const bool expected = next.thread == thread.number && std::holds_alternative<Instructions>(next.record);
    if (!expected || next.time != driver_.now()) script_.leave_step();
  }
  if (!script_.in_step()) {
    const Entry* next = seek(thread);
    const auto* record = next != nullptr ? std::get_if<Instructions>(&next->record) : nullptr;
    if (record == nullptr) return {};
    thread.untimed = !is_timed(thread, record->pinned);
    if (thread.untimed) return {.end = x86::SliceEnd::untimed};
    if (!dependencies_allow(thread, *next)) return {};  // It gives up its core while it waits.
  }

  Entry entry = script_.in_step() ? script_.take_next() : take(thread);
  playing_ = entry.number;
  const auto& record = std::get<Instructions>(entry.record);
  touch_memory(entry, record);
  const x86::Slice slice = slices_.unpack(record, thread.log);
  playing_ = 0;
  if (std::exchange(thread.watches_clock, record.watches_clock())) {
    verdict_.note_clock_drift(entry, driver_.now() - thread.active_at);
  }
  verdict_.note_work(thread.number, driver_.now() - thread.active_at, record.count);
  thread.active_at = driver_.now();
  thread.instructions += record.count;
  if (!script_.in_step() && record.end == x86::SliceEnd::untimed && thread.instructions >= long_stretch) {
    verdict_.warn("untimed", fmt::format("record {}: the recording stopped timing {} sooner than this machine would, "
                                         "so the CPU's counters lack the rest of that code",
                                         entry.number, name_of_thread(thread.number)));
  }
  thread.rounds.add(std::move(entry));
  return slice;
}

void Player::touch_memory(const Entry& entry, const Instructions& slice) {
  std::optional<Address> differing = memory_.check(slice.read_in_allocations);
  // The simulator writes its answers to the program's own memory unrecorded, which must raise no alarm in step.
  if (!differing && !script_.in_step()) differing = memory_.check(slice.read_in_system);
  if (differing) {
    verdict_.refuse(entry.number, fmt::format("at {} ns {} reads other values than in the recording from the memory "
                                              "that it shares with a kernel, at or after {:#x}",
                                              driver_.now() / nanosecond, name_of_thread(entry.thread), *differing));
  }
  memory_.store(slice.stores);
}

std::optional<SystemMemory::Page> Player::page_at(Address page) {
  if (script_.in_step() && !ended_) script_.next();
  if (!memory_.knows(page) && memory_.has_missed(page)) return std::nullopt;
  if (!memory_.knows(page)) script_.leave_step();
  while (!memory_.knows(page) && script_.read_more()) {
  }
  if (!memory_.knows(page)) return std::nullopt;
  Dependency written_by;
  const Page found = memory_.page_at(page, written_by);
  if (!script_.in_step() && !script_.has_played(written_by)) {
    verdict_.refuse(written_by.entry, fmt::format("at {} ns a kernel uses the page at {:#x} before {} has written it, "
                                                  "and in the recording it came after",
                                                  driver_.now() / nanosecond, page, name_of_thread(written_by.thread)));
  }
  return found;
}

}  // namespace triveni::driver::trace
