#pragma once

#include <set>
#include <unordered_map>

#include "sim/driver/trace/order.hpp"
#include "sim/driver/trace/shadow.hpp"
#include "sim/driver/trace/writer.hpp"

namespace triveni::driver {

// What a recording asks about its program. The defaults are those of one thread that is never timed.
class RecordedProgram {
public:
  virtual ~RecordedProgram() = default;

  virtual std::uint32_t calling_thread() const { return trace::first_thread; }
  // Whether its code runs on cores whenever a command is in flight.
  virtual bool is_timed() const { return false; }
  virtual bool has_counted_cores() const { return false; }
};

// A driver that passes every call on to another and writes it to a trace. It must be that driver's first user and
// first listener, and must live as long as that driver is used.
class Recorder final : public Driver, private SystemMemory {
public:
  Recorder(Driver& inner, const std::filesystem::path& path, const trace::Setup& setup, const RecordedProgram& program);

  // Makes the file appear. Give a reason if the program did not reach its end. Later calls are not recorded.
  void close(const std::string& cut_short_by = {});
  // Stops recording and leaves the file alone, as the child of a fork must.
  void abandon() { recording_ = false; }

  DeviceProperties device(DeviceKind kind) const override { return inner_.device(kind); }
  Time now() const override { return inner_.now(); }
  Address allocate(std::uint64_t bytes, Sharing sharing, std::uint8_t bank) override;
  Address load_code(std::span<const std::byte> code_object) override;
  void release(Address allocation) override;
  std::span<std::byte> view(Address address, std::uint64_t bytes) override { return inner_.view(address, bytes); }
  void publish(Address address, std::uint64_t bytes) override;
  void share(SystemMemory& memory) override;
  CommandId submit(Command command) override;
  CommandId execute(const Stretch& stretch) override;
  void open_gate(CommandId gate, bool succeeded) override;
  Outcome run(std::span<const CommandId> any_of, Time patience) override;
  void pause(const Pause& pause) override;
  void resume(bool timed_out, std::uint32_t woken_by) override;
  std::string explain_stall() const override { return inner_.explain_stall(); }
  void listen(std::function<void(const Notice&)> listener) override { inner_.listen(std::move(listener)); }

private:
  // It stands between a core and the thread's own stream.
  struct Thread final : x86::Stream {
    Thread(Recorder& owner, std::uint32_t id) : recorder(owner), number(id), active_at(owner.now()) {}
    x86::Slice next(const x86::Demand& demand) override { return recorder.run_slice(*this, demand); }
    bool is_pinned() const { return reason_to_stay != nullptr && *reason_to_stay != nullptr; }

    Recorder& recorder;
    std::uint32_t number;
    Time active_at;
    std::optional<Pause> pause;
    CommandId just_seen = 0;        // to finish, by its latest entry
    x86::Stream* stream = nullptr;  // while it is on a core
    const char* const* reason_to_stay = nullptr;
    std::optional<Address> held_back;
    bool left_core = false;  // to go on untimed
    bool in_system_call = false;
  };

  struct Unfinished {
    trace::EntryWriter::Held* write = nullptr;
    std::optional<Read> read;
    std::string cpu_kernel;
    bool is_gate = false;
  };

  Thread& thread_of(std::uint32_t number, std::uint32_t parent = 0);
  Thread& caller() { return thread_of(program_.calling_thread()); }
  bool devices_work() const { return unfinished_.size() > gates_; }
  bool may_run_untimed(const Thread& thread) const;

  trace::Entry entry_of(Thread& thread, trace::Record record);
  trace::Entry entry_of_call(trace::Record record);
  void record_call(trace::Record record, std::span<const std::byte> data = {});
  void record_of_machine(trace::Record record);
  void record_going_on(Thread& thread, trace::GoOn record);
  void record_host_changes(Thread& thread, bool needed_now);
  void after_running();

  x86::Slice run_slice(Thread& thread, const x86::Demand& demand);
  std::optional<Page> page_at(Address page) override;
  void on_finished(const Notice& notice);

  Driver& inner_;
  const RecordedProgram& program_;
  trace::EntryWriter file_;
  trace::SlicePacker packer_;
  trace::Order order_;
  trace::Shadow shadow_;
  SystemMemory* system_memory_ = nullptr;
  bool recording_ = true;
  trace::End end_;

  std::uint64_t entries_ = 0;
  bool settled_ = false;
  std::unordered_map<std::uint32_t, Thread> threads_;
  std::unordered_map<CommandId, Thread*> stretches_;
  CommandId submitted_ = 0;
  std::unordered_map<CommandId, Unfinished> unfinished_;
  std::size_t gates_ = 0;
  std::set<CommandId> running_on_cpu_;
  Time latest_finish_ = never;

  // Who may have changed shared memory since it was last compared with its shadow.
  bool by_devices_ = false;
  bool by_host_ = false;
  bool system_call_due_ = false;
  // Threads whose stack, or the like, shares a page with a device. The simulator writes its answers there untimed.
  std::set<std::uint32_t> exposed_threads_;
  std::vector<trace::Results> results_;  // for the next thread that goes on
  // The last entries that wrote to pages which no device has used yet: timed ones by page, and untimed ones.
  std::unordered_map<Address, trace::Dependency> page_writers_;
  trace::Dependency untimed_writer_;
};

}  // namespace triveni::driver
