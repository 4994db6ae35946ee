#include "sim/driver/trace/recorder.hpp"

#include <algorithm>

namespace triveni::driver {
namespace {

// Then the kernel may write to the program's memory.
bool ends_at_system_call(const x86::Slice& slice) {
  if (slice.end != x86::SliceEnd::finished) return false;
  std::array<std::byte, 2> code{};
  return trace::copy_safely(code, reinterpret_cast<const std::byte*>(slice.next_instruction)) &&
         code == std::array{std::byte{0x0f}, std::byte{0x05}};
}

}  // namespace

Recorder::Recorder(Driver& inner, const std::filesystem::path& path, const trace::Setup& setup,
                   const RecordedProgram& program)
    : inner_(inner),
      program_(program),
      file_(path),
      packer_([this](trace::DefineBlock block) { record_of_machine(std::move(block)); }) {
  record_of_machine(setup);
  inner_.listen([this](const Notice& notice) {
    if (!recording_) return;
    if (notice.kind != Notice::Kind::started) return on_finished(notice);
    const auto command = unfinished_.find(notice.command);
    if (command != unfinished_.end() && !command->second.cpu_kernel.empty()) running_on_cpu_.insert(notice.command);
  });
}

void Recorder::close(const std::string& cut_short_by) {
  if (!std::exchange(recording_, false)) return;
  end_.cut_short_by = cut_short_by;
  end_.counted_cores = program_.has_counted_cores();
  if (!cut_short_by.empty()) return file_.close({{++entries_, now()}, 0, 0, false, {}, end_});
  Thread& thread = caller();
  order_.run_untimed(thread.number, entries_ + 1);
  file_.close(entry_of(thread, end_));
}

Recorder::Thread& Recorder::thread_of(std::uint32_t number, std::uint32_t parent) {
  const auto [place, is_new] = threads_.try_emplace(number, *this, number);
  Thread& thread = place->second;
  if (is_new) {
    if (order_.latest_thread() == 0) thread.active_at = 0;
    order_.start(number, parent);
    if (number != trace::callback_thread) ++end_.threads;
  } else if (thread.active_at != now() && !thread.pause && thread.stream == nullptr && order_.wake_unseen(number)) {
    thread.active_at = now();
  }
  return thread;
}

bool Recorder::may_run_untimed(const Thread& thread) const {
  const bool may_leave_core = thread.number == trace::first_thread || thread.number == trace::callback_thread;
  return !program_.is_timed() || (may_leave_core && !devices_work());
}

trace::Entry Recorder::entry_of(Thread& thread, trace::Record record) {
  const Time delay = now() - std::exchange(thread.active_at, now());
  trace::Entry entry{{++entries_, now()}, thread.number, delay, std::exchange(settled_, false), {}, std::move(record)};
  order_.place(entry);
  thread.just_seen = 0;
  return entry;
}

trace::Entry Recorder::entry_of_call(trace::Record record) {
  Thread& thread = caller();
  if (std::exchange(thread.left_core, false) || (may_run_untimed(thread) && stretches_.empty())) {
    order_.run_untimed(thread.number, entries_ + 1);
  }
  order_.call(thread.number, entries_ + 1);
  return entry_of(thread, std::move(record));
}

void Recorder::record_call(trace::Record record, std::span<const std::byte> data) {
  if (recording_) file_.write(entry_of_call(std::move(record)), data);
}

void Recorder::record_of_machine(trace::Record record) {
  file_.write({{++entries_, now()}, 0, 0, false, {}, std::move(record)});
}

Address Recorder::allocate(std::uint64_t bytes, Sharing sharing, std::uint8_t bank) {
  const Address address = inner_.allocate(bytes, sharing, bank);
  if (address == 0 || !recording_) return address;
  record_call(trace::Allocate{bytes, address, sharing, bank});
  if (sharing != Sharing::coarse) shadow_.add_allocation(address, view(address, round_up(bytes, page_bytes)), sharing);
  return address;
}

Address Recorder::load_code(std::span<const std::byte> code_object) {
  const Address address = inner_.load_code(code_object);
  record_call(trace::LoadCode{code_object.size(), address}, code_object);
  return address;
}

void Recorder::release(Address allocation) {
  inner_.release(allocation);
  shadow_.remove_allocation(allocation);
  results_.clear();
  record_call(trace::Release{allocation});
}

void Recorder::publish(Address address, std::uint64_t bytes) {
  record_call(trace::Publish{address, bytes}, inner_.view(address, bytes));
  inner_.publish(address, bytes);
}

void Recorder::share(SystemMemory& memory) {
  system_memory_ = &memory;
  shadow_.share(memory);
  inner_.share(*this);
}

CommandId Recorder::submit(Command command) {
  if (!recording_) return inner_.submit(std::move(command));
  by_host_ |= !devices_work();
  Thread& thread = caller();
  record_host_changes(thread, true);
  results_.clear();
  trace::Entry entry = entry_of_call(trace::Submit{command});
  if (!devices_work()) {
    page_writers_.clear();
    untimed_writer_ = {entry.thread, entry.number};
  }
  // The command may finish before the driver has returned its number.
  Unfinished& watched = unfinished_[++submitted_];
  watched.read = trace::as_read(command);
  watched.is_gate = std::holds_alternative<Gate>(command.work);
  gates_ += watched.is_gate ? 1 : 0;
  order_.set_devices_work(devices_work());
  if (const auto* launch = std::get_if<Launch>(&command.work); launch != nullptr && launch->device == DeviceKind::cpu) {
    watched.cpu_kernel = launch->kernel;
  }
  if (std::holds_alternative<Write>(command.work)) {
    watched.write = &file_.hold(std::move(entry));
  } else {
    file_.write(std::move(entry));
  }

  const Time start = now();
  const CommandId id = inner_.submit(std::move(command));
  if (now() != start) {
    by_devices_ = true;
    after_running();
    thread.active_at = now();
  }
  return id;
}

void Recorder::open_gate(CommandId gate, bool succeeded) {
  if (recording_) record_host_changes(caller(), true);
  record_call(trace::OpenGate{gate, succeeded});
  inner_.open_gate(gate, succeeded);
}

CommandId Recorder::execute(const Stretch& stretch) {
  if (!recording_) return inner_.execute(stretch);
  Thread& thread = thread_of(stretch.thread, stretch.woken_by);
  if (std::exchange(thread.left_core, false)) order_.run_untimed(thread.number, entries_ + 1);
  order_.follow_untimed(thread.number);
  record_host_changes(thread, thread.number != trace::first_thread);
  exposed_threads_.erase(thread.number);
  thread.reason_to_stay = stretch.reason_to_stay;
  file_.write(entry_of(thread, trace::Execute{stretch.prelude, thread.is_pinned()}));
  thread.stream = stretch.stream;
  thread.held_back.reset();
  const CommandId id = inner_.execute({stretch.thread, &thread, stretch.prelude, stretch.woken_by});
  stretches_.emplace(id, &thread);
  return id;
}

x86::Slice Recorder::run_slice(Thread& thread, const x86::Demand& demand) {
  if (!recording_) return thread.stream->next(demand);
  const auto before = thread.held_back ? shadow_.look_at(*thread.held_back) : std::nullopt;
  const bool pinned = thread.is_pinned();
  const x86::Slice slice = thread.stream->next(demand);

  trace::Instructions record = packer_.pack(slice);
  record.pinned = pinned;
  if (!shadow_.note_slice(packer_.accesses(), before, devices_work(), record))
    record_of_machine(trace::UnseenExchange{});
  if (shadow_.wrote_system_page()) exposed_threads_.insert(thread.number);
  if (!record.stores.empty()) results_.clear();
  const std::uint64_t number = entries_ + 1;
  order_.access(thread.number, number, packer_.accesses());
  if (devices_work()) {
    Address page = 0;
    for (const trace::Access& access : packer_.accesses()) {
      if (access.writes && std::exchange(page, page_of(access.address)) != page_of(access.address)) {
        page_writers_[page] = {thread.number, number};
      }
    }
  }
  file_.write(entry_of(thread, std::move(record)));

  const bool holds_back = slice.end == x86::SliceEnd::access || slice.end == x86::SliceEnd::atomic;
  thread.held_back = holds_back ? std::optional(slice.address) : std::nullopt;
  thread.left_core = slice.end == x86::SliceEnd::untimed;
  thread.in_system_call = !shadow_.empty() && ends_at_system_call(slice);
  return slice;
}

Outcome Recorder::run(std::span<const CommandId> any_of, Time patience) {
  if (!recording_) return inner_.run(any_of, patience);
  Thread& thread = caller();
  const bool is_old_news = any_of.size() == 1 && (any_of[0] >= first_stretch || any_of[0] == thread.just_seen);
  const bool is_pause = !thread.pause && thread.stream == nullptr && !is_old_news;
  if (is_pause) {
    pause({any_of.empty() ? Pause::Kind::sleep : Pause::Kind::command, any_of.size() == 1 ? any_of[0] : 0, patience});
  }

  const bool devices_worked = devices_work();
  const Time start = now();
  const std::uint64_t earlier_entries = entries_;
  const Outcome outcome = inner_.run(any_of, patience);
  if (outcome != Outcome::finished || now() != start || entries_ != earlier_entries) {
    settled_ = outcome == Outcome::timed_out;
    by_devices_ |= devices_worked;
    after_running();
  }

  if (is_pause) {
    const auto seen = std::ranges::find_if(any_of, [&](CommandId id) { return !unfinished_.contains(id); });
    record_going_on(thread,
                    {outcome != Outcome::finished, outcome == Outcome::finished && seen != any_of.end() ? *seen : 0});
  }
  return outcome;
}

void Recorder::pause(const Pause& pause) {
  if (!recording_) return;
  Thread& thread = caller();
  record_host_changes(thread, false);
  if (pause.kind == Pause::Kind::exit) exposed_threads_.erase(thread.number);
  thread.pause = pause;
  file_.write(entry_of(thread, pause));
}

void Recorder::resume(bool timed_out, std::uint32_t woken_by) {
  if (!recording_) return;
  Thread& thread = caller();
  if (!thread.pause) return;  // It stopped before the recording began.
  const CommandId command = thread.pause->command;
  if (command != 0)
    return record_going_on(thread, {unfinished_.contains(command), unfinished_.contains(command) ? 0 : command});
  const bool by_command = thread.number == trace::callback_thread && latest_finish_ == now();
  if (!timed_out && (woken_by != 0 || !by_command))
    order_.wake(thread.number, woken_by != 0 ? woken_by : order_.latest_thread());
  record_going_on(thread, {timed_out});
}

void Recorder::record_going_on(Thread& thread, trace::GoOn record) {
  thread.pause.reset();
  file_.write(entry_of(thread, record));
  if (!program_.is_timed() && devices_work()) untimed_writer_ = {thread.number, entries_};
  if (record.command != 0) {
    for (trace::Results& results : std::exchange(results_, {})) file_.write(entry_of(thread, std::move(results)));
  }
  thread.just_seen = record.command;
  by_host_ |= may_run_untimed(thread);
}

// Before untimed code runs, the shadow takes in what the devices have done. What changes after that, the host did.
void Recorder::after_running() {
  const bool untimed = !program_.is_timed() || !devices_work();
  const bool needed = std::exchange(system_call_due_, false) || untimed || !exposed_threads_.empty();
  if (!needed || !std::exchange(by_devices_, false)) return;
  trace::Shadow::DeviceChanges changes = shadow_.find_device_changes();
  by_host_ |= untimed;
  if (!devices_work()) {
    results_ = std::move(changes.results);
  } else if (untimed && changes.visible_at_once) {
    record_of_machine(trace::UnseenExchange{});
  }
}

void Recorder::record_host_changes(Thread& thread, bool needed_now) {
  by_host_ |=
      std::exchange(thread.in_system_call, false) || !program_.is_timed() || exposed_threads_.contains(thread.number);
  if (!by_host_ || by_devices_ || !(needed_now || devices_work())) return;
  by_host_ = false;
  for (trace::Stores& stores : shadow_.find_host_changes()) {
    results_.clear();
    file_.write(entry_of(thread, std::move(stores)));
  }
}

std::optional<SystemMemory::Page> Recorder::page_at(Address page) {
  const std::optional<Page> found = system_memory_->page_at(page);
  if (!recording_) return found;
  if (!found) {
    record_of_machine(trace::SystemPage{.address = page});
    return found;
  }
  if (!running_on_cpu_.empty()) end_.native_kernel = unfinished_.at(*running_on_cpu_.begin()).cpu_kernel;
  if (std::optional<trace::Bytes> content = shadow_.add_page(page, *found)) {
    const auto timed = page_writers_.find(page);
    const trace::Dependency writer = timed != page_writers_.end() ? timed->second : untimed_writer_;
    if (timed != page_writers_.end()) exposed_threads_.insert(writer.thread);
    record_of_machine(trace::SystemPage{page, found->writable, writer, std::move(*content)});
  }
  return found;
}

void Recorder::on_finished(const Notice& notice) {
  trace::Finished record{notice.command};
  settled_ = false;
  if (const auto stretch = stretches_.extract(notice.command)) {
    Thread& thread = *stretch.mapped();
    thread.stream = nullptr;
    thread.active_at = now();
    system_call_due_ |= thread.in_system_call;
    by_host_ |= thread.left_core || may_run_untimed(thread);
  } else if (const auto command = unfinished_.extract(notice.command)) {
    const Unfinished& watched = command.mapped();
    const bool completed = notice.kind == Notice::Kind::completed;
    latest_finish_ = now();
    gates_ -= watched.is_gate ? 1 : 0;
    order_.set_devices_work(devices_work());
    running_on_cpu_.erase(notice.command);
    if (watched.write != nullptr) file_.settle(*watched.write, completed);
    if (watched.read && completed) {
      record.digest = trace::digest_of(*watched.read, inner_);
      for (trace::Bytes& lines : shadow_.find_delivery(*watched.read)) {
        record_of_machine(trace::Delivery{notice.command, std::move(lines)});
      }
    }
  }
  record_of_machine(record);
}

}  // namespace triveni::driver
