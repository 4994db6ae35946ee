// Firmware that runs the kernels which other kernels enqueue. It takes their commands from memory, holds each back
// until its parent and events allow, and completes a kernel only after all its descendants.
#include "sim/isa/device_scheduler.hpp"

#include <bit>

#include "models/queues/firmware.hpp"
#include "models/queues/kernel_runner.hpp"
#include "sim/isa/device_queue_layout.hpp"

namespace triveni::enqueue {
namespace {

// A kernel from the host that may have children, or a command from a kernel.
struct Job {
  std::uint64_t serial = 0;
  KernelLaunch launch;
  KernelLaunch* from_host = nullptr;
  std::function<void()> complete_for_host;
  Address address = 0;
  Command command{};

  // The nearest ancestor whose completion can be seen. The ones between are forgotten as they end, so a chain of any
  // length takes no more memory than one link.
  Job* owner = nullptr;
  std::uint64_t unfinished = 1;  // itself, and the jobs that it owns
  std::uint64_t obstacles = 1;   // to its start: being read in, its parent, and events
  std::vector<Job*> held_children;
  int status = 0;  // negative after a failure
  bool started = false;
  std::uint64_t scratch_bytes = 0;

  const KernelRecord& record() const { return from_host != nullptr ? from_host->record : launch.record; }
  bool is_watched() const { return from_host != nullptr || command.event != 0; }
};

// A pointer that was read at `place`, and so belongs to the same process.
Address pointer_at(Address place, Address pointer) { return pointer == 0 ? 0 : in_process(process_of(place), pointer); }

class Scheduler final : public Model, public ChildScheduler, public DeviceScheduler {
public:
  using Model::Model;

  void prepare() override {
    runner_ = simulation().find<KernelRunner>();
    device_ = simulation().find<ComputeDevice>();
    if (runner_ == nullptr || device_ == nullptr) throw Error("{} needs a command_processor and a gcn_gpu", key());
    runner_->attach(*this);
  }

  void parent_started(KernelLaunch& parent) override {
    if (parent.packet.hub == 0) return;
    Job& job = add_job(parent);
    job.from_host = &parent;
    note_start(job);
    firmware_.wake();
  }

  void parent_ended(KernelLaunch& parent, std::function<void()> complete) override {
    if (parent.packet.hub == 0) return complete();
    Job& job = *running_.at(parent.packet.kernarg);
    job.complete_for_host = std::move(complete);
    note_end(job);
  }

  void set_scratch_source(Process process, std::function<Address(std::uint64_t)> allocate) override {
    scratch_[process].allocate = std::move(allocate);
  }

  bool quiet_since(Time time) const override {
    const auto at_a_fence = [](const auto& entry) {
      return entry.second->record().groups_done == entry.second->record().groups;
    };
    const bool has_looked = running_.empty() ? firmware_.asleep() : last_round_ >= time;
    return last_move_ <= time && has_looked && ended_.empty() && closing_ == 0 &&
           std::ranges::none_of(running_, at_a_fence);
  }

  std::string describe_waits() const override {
    std::map<std::string, std::uint64_t> alike;
    const auto add = [&](const Job* job, std::string_view what) {
      const std::string name = simulation().locate(job->launch.packet.kernel_object).kernel;
      ++alike[fmt::format("{} waits for {}",
                          job->command.item.kind == marker_item ? fmt::format("a marker from kernel '{}'", name)
                                                                : fmt::format("child kernel '{}'", name),
                          what)];
    };
    for (const auto& [address, event] : awaited_) {
      for (const Job* job : event.jobs) {
        add(job, event.is_users ? "a user event that no kernel has set" : "the event of another command");
      }
    }
    for (const auto& [arguments, parent] : running_) {
      for (const Job* job : parent->held_children) add(job, fmt::format("the end of '{}'", parent->record().name));
    }
    for (const Job* job : ready_) add(job, fmt::format("room, as {} is reached", key_of("concurrent_children")));
    std::string text;
    for (const auto& [what, count] : alike) {
      text += fmt::format("  {}{}\n", what, count > 1 ? fmt::format(", and so do {} more", count - 1) : "");
    }
    return text;
  }

private:
  struct Scratch {
    std::function<Address(std::uint64_t)> allocate;
    std::multimap<std::uint64_t, Address> spare;  // by size
  };

  struct AwaitedEvent {
    bool is_users = false;
    std::vector<Job*> jobs;
  };

  // A kernel is retired only after a look at the inbox that began after its end, so no child of it is missed.
  Routine main() {
    for (;;) {
      const Time round = now();
      const std::vector<Job*> ended = std::exchange(ended_, {});
      for (const auto& [hub, kernels] : hubs_) co_await empty_inbox(hub);
      for (Job* job : ended) co_await retire(*job);
      for (; !ready_.empty() && children_running_ < most_children_; ready_.pop_front()) co_await start(*ready_.front());
      last_round_ = round;
      if (ended_.empty()) co_await firmware_.sleep(running_.empty() ? never : now() + clock().time(poll_interval_));
    }
  }

  Routine empty_inbox(Address hub) {
    ++polls_;
    std::vector<std::pair<Address, Command>> items;
    Address next = co_await firmware_.update<Address>(hub + offsetof(Hub, inbox), [](Address& inbox) { inbox = 0; });
    while (next != 0) {
      next = pointer_at(hub, next);
      const auto command = co_await firmware_.read<Command>(next);
      if (command.item.earlier == not_yet_linked) {
        co_await firmware_.work(poll_interval_);
      } else {
        items.emplace_back(std::exchange(next, command.item.earlier), command);
      }
      if (items.size() > most_items) refuse_damage();
    }
    for (; !items.empty(); items.pop_back()) {
      last_move_ = now();
      const auto [address, command] = items.back();
      if (command.item.kind == user_event_item) {
        co_await announce(address, (co_await firmware_.read<EventState>(address)).status);
      } else {
        co_await take_in(address, command);
      }
    }
  }

  Routine take_in(Address address, Command command) {
    for (auto* pointer : {&command.item.pool, &command.parent, &command.event, &command.wait_list}) {
      *pointer = pointer_at(address, *pointer);
    }
    const auto found = running_.find(command.parent);
    if (found == running_.end()) refuse_damage();
    Job& parent = *found->second;
    Job& job = add_job(parent.launch);
    job.address = address;
    job.command = command;
    job.owner = parent.is_watched() ? &parent : parent.owner;
    ++job.owner->unfinished;
    job.launch.parent = parent.record().number;
    if (command.item.kind == kernel_item) {
      aql::DispatchPacket& packet = job.launch.packet;
      job.launch.packet_address = address + packet_in_command;
      packet = co_await firmware_.read<aql::DispatchPacket>(job.launch.packet_address);
      // The whole family works in the L2, which close() writes back.
      packet.header = {
          .type = aql::PacketType::kernel_dispatch, .acquire = aql::Scope::agent, .release = aql::Scope::agent};
      packet.hub = parent.launch.packet.hub;
      packet.kernel_object = pointer_at(address, packet.kernel_object);
      packet.kernarg = pointer_at(address, packet.kernarg);
    }
    if (command.waits_for_parent != 0) {
      ++job.obstacles;
      parent.held_children.push_back(&job);
    }
    for (std::uint32_t index = 0; index < command.wait_count; ++index) {
      const auto event = co_await firmware_.read<Address>(command.wait_list + index * sizeof(Address));
      co_await wait_for(job, pointer_at(address, event));
    }
    clear_obstacle(job);
  }

  Routine wait_for(Job& job, Address event) {
    const auto state = co_await firmware_.read<EventState>(event);
    if (state.status > 0) {
      ++job.obstacles;
      AwaitedEvent& awaited = awaited_[event];
      awaited.is_users = state.item.kind == user_event_item;
      awaited.jobs.push_back(&job);
    } else {
      job.status = std::min(job.status, state.status);
      co_await release_event(event, 1);
    }
  }

  // Each command that waits holds a reference to the event, and so does whoever completed it.
  Routine announce(Address event, int status) {
    const std::vector<Job*> waiters = std::move(awaited_[event].jobs);
    awaited_.erase(event);
    for (Job* job : waiters) {
      job->status = std::min(job->status, status);
      clear_obstacle(*job);
    }
    co_await release_event(event, static_cast<int>(waiters.size()) + 1);
  }

  void clear_obstacle(Job& job) {
    if (--job.obstacles > 0) return;
    if (job.command.item.kind == kernel_item && job.status == 0) return ready_.push_back(&job);
    ++(job.status == 0 ? markers_ : cancelled_);
    ended_.push_back(&job);
  }

  Routine start(Job& job) {
    co_await firmware_.work(child_latency_);
    take_scratch(job);
    ++children_;
    ++children_running_;
    note_start(job);
    runner_->run(job.launch, [this, &job] { note_end(job); });
  }

  void note_start(Job& job) {
    if (!running_.emplace(job.launch.packet.kernarg, &job).second) {
      refuse_damage();
    }
    ++hubs_[job.launch.packet.hub];
    job.started = true;
    last_move_ = now();
  }

  void note_end(Job& job) {
    ended_.push_back(&job);
    firmware_.wake();
  }

  Routine retire(Job& job) {
    last_move_ = now();
    if (job.started) {
      running_.erase(job.launch.packet.kernarg);
      if (--hubs_[job.launch.packet.hub] == 0) hubs_.erase(job.launch.packet.hub);
      for (Job* child : std::exchange(job.held_children, {})) clear_obstacle(*child);
    }
    if (job.from_host == nullptr) {
      children_running_ -= job.started ? 1 : 0;
      if (job.scratch_bytes > 0) scratch_of(job).spare.emplace(job.scratch_bytes, job.launch.scratch);
      co_await firmware_.update<Item>(job.address, [](Item& item) { item.taken = 0; });
      co_await count_as_free(job.command.item.pool);
    }
    for (Job* done = &job; --done->unfinished == 0;) {
      if (done->from_host != nullptr) co_return close(*done);
      if (done->command.event != 0) co_await complete_event(*done);
      Job* owner = done->owner;
      owner->status = std::min(owner->status, done->status);
      jobs_.erase(std::uint64_t{done->serial});
      done = owner;
    }
  }

  Routine complete_event(const Job& job) {
    const KernelRecord& record = job.record();
    const std::array<std::uint64_t, 2> times{(record.end - record.start) / nanosecond,
                                             job.started ? (now() - record.start) / nanosecond : 0};
    const auto before = co_await firmware_.update<EventState>(job.command.event, [&](EventState& event) {
      event.status = job.status;
      event.running_ns = times[0];
      event.completing_ns = times[1];
    });
    for (std::size_t index = 0; before.capture != 0 && job.status == 0 && index < times.size(); ++index) {
      co_await firmware_.update<std::uint64_t>(pointer_at(job.address, before.capture) + index * sizeof(std::uint64_t),
                                               [&](std::uint64_t& value) { value = times[index]; });
    }
    co_await announce(job.command.event, job.status);
  }

  Routine release_event(Address address, int count) {
    const auto before = co_await firmware_.update<EventState>(address, [count](EventState& event) {
      event.references -= count;
      if (event.references == 0) event.item.taken = 0;
    });
    if (before.references == count) co_await count_as_free(pointer_at(address, before.item.pool));
  }

  Routine count_as_free(Address pool) {
    co_await firmware_.update<Pool>(pool, [](Pool& counts) { ++counts.free; });
  }

  // One release makes the writes of the family, and of this firmware, visible to the host.
  void close(Job& job) {
    ++closing_;
    job.from_host->failed = job.status < 0;
    job.launch.packet = {.header = {.type = aql::PacketType::barrier_and, .release = aql::Scope::system}};
    runner_->run(job.launch, [this, &job] {
      --closing_;
      last_move_ = now();
      jobs_.extract(std::uint64_t{job.serial}).mapped().complete_for_host();
    });
  }

  // A child inherits whatever its own packet does not say.
  Job& add_job(const KernelLaunch& like) {
    Job& job = jobs_[++last_serial_];
    job.serial = last_serial_;
    job.launch = like;
    job.launch.record = {};
    return job;
  }

  // Areas come in powers of two, so that few are needed.
  void take_scratch(Job& job) {
    const std::uint64_t bytes = job.launch.packet.scratch_bytes(device_->properties().wavefront_slots);
    if (bytes == 0) return;
    job.scratch_bytes = std::bit_ceil(bytes);
    Scratch& scratch = scratch_of(job);
    const auto spare = scratch.spare.extract(job.scratch_bytes);
    job.launch.scratch = spare.empty() ? scratch.allocate(job.scratch_bytes) : spare.mapped();
  }

  Scratch& scratch_of(const Job& job) { return scratch_.at(process_of(job.address)); }

  [[noreturn]] void refuse_damage() const { throw Error("{}: a kernel has overwritten a device queue", key()); }

  static constexpr std::size_t most_items = 1 << 22;  // more than the queues that fit in memory hold

  Param poll_interval_{this, "poll_interval", {Unit::cycles, 360, 1, 1'000'000, "Between looks for new commands"}};
  Param child_latency_{this, "child_latency", {Unit::cycles, 720, 0, 10'000'000, "Firmware's time to start a child"}};
  Param most_children_{this, "concurrent_children", {Unit::count, 32, 1, 4096, "Children that can run at once"}};
  Counter polls_{this, "polls", Unit::count, "Looks for new commands"};
  Counter children_{this, "children", Unit::count, "Kernels started for other kernels"};
  Counter markers_{this, "markers", Unit::count, "Markers that kernels enqueued"};
  Counter cancelled_{this, "cancelled", Unit::count, "Commands dropped because an event in their wait list failed"};
  EnergyCost energy_{this, "command", {100 * nanojoule, "The firmware's work for a command"}, {&children_, &markers_}};

  KernelRunner* runner_ = nullptr;
  const ComputeDevice* device_ = nullptr;
  std::map<Process, Scratch> scratch_;

  std::map<std::uint64_t, Job> jobs_;
  std::uint64_t last_serial_ = 0;
  std::map<Address, AwaitedEvent> awaited_;
  std::deque<Job*> ready_;
  std::map<Address, Job*> running_;        // by the address of their arguments, until they are retired
  std::map<Address, std::uint64_t> hubs_;  // how many of those use each
  std::vector<Job*> ended_;
  std::uint64_t children_running_ = 0;
  std::uint64_t closing_ = 0;
  Time last_move_ = 0;
  Time last_round_ = 0;  // when the latest whole round of main() began

  Routine main_ = main();
  Firmware firmware_{this, main_};
};

const Registered<Model, Scheduler> device_scheduler_type{"device_scheduler", "Runs the kernels that kernels enqueue"};

}  // namespace
}  // namespace triveni::enqueue
