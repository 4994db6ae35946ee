#pragma once

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "sim/core/error.hpp"
#include "sim/driver/driver.hpp"

namespace triveni::driver {

// A machine on which a command starts as soon as it may, and takes a time in proportion to its size.
class FakeDriver final : public Driver {
public:
  explicit FakeDriver(Time unit_time) : unit_time_(unit_time) {}

  std::vector<std::byte> memory = std::vector<std::byte>(64 * kibibyte);
  std::vector<std::tuple<CommandId, Notice::Kind, Time>> history;
  // A launch stores this at the address in its `code`.
  std::byte kernel_result{1};

  DeviceProperties device(DeviceKind /*kind*/) const override { return {.global_memory_bytes = memory.size()}; }
  Time now() const override { return now_; }
  Address allocate(std::uint64_t bytes, Sharing /*sharing*/ = {}, std::uint8_t /*bank*/ = 0) override {
    return bytes > memory.size() - top_ ? 0 : std::exchange(top_, top_ + bytes);
  }
  Address load_code(std::span<const std::byte> code) override {
    const Address address = allocate(code.size());
    std::ranges::copy(code, view(address, code.size()).begin());
    return address;
  }
  void share(SystemMemory& /*memory*/) override {}
  CommandId execute(const Stretch& /*stretch*/) override { throw Error("there is no CPU"); }
  void release(Address allocation) override { view(allocation, 1); }
  std::span<std::byte> view(Address address, std::uint64_t bytes) override {
    if (address > top_ || bytes > top_ - address) throw Error("{:#x} is not allocated", address);
    return {memory.data() + address, bytes};
  }
  void publish(Address /*address*/, std::uint64_t /*bytes*/) override {}
  std::string explain_stall() const override { return "a gate is shut"; }
  void listen(std::function<void(const Notice&)> listener) override { listeners_.push_back(std::move(listener)); }

  CommandId submit(Command command) override {
    jobs_[++submitted_] = {std::move(command)};
    start_jobs();
    return submitted_;
  }

  void open_gate(CommandId gate, bool succeeded) override {
    if (!jobs_.contains(gate)) throw Error("no gate {}", gate);
    end_job(gate, succeeded);
  }

  Outcome run(std::span<const CommandId> any_of, Time patience) override {
    const Time limit = patience == never ? never : now_ + patience;
    while (std::ranges::all_of(any_of, [this](CommandId id) { return jobs_.contains(id); })) {
      const auto next = std::ranges::min_element(jobs_, {}, [](const auto& job) { return job.second.end; });
      const Time end = next == jobs_.end() ? never : next->second.end;
      if (end == never && limit == never) return Outcome::stuck;
      now_ = std::min(end, limit);
      if (end > limit) return Outcome::timed_out;
      perform(next->second.command);
      end_job(next->first, true);
    }
    return Outcome::finished;
  }

private:
  struct Job {
    Command command;
    Time end = never;
  };

  void notify(CommandId id, Notice::Kind kind) {
    history.emplace_back(id, kind, now_);
    for (const auto& listener : listeners_) listener({id, kind, now_});
  }

  void start_jobs() {
    for (auto& [id, job] : jobs_) {
      if (job.end != never || std::holds_alternative<Gate>(job.command.work)) continue;
      if (std::ranges::any_of(job.command.after, [this](CommandId other) { return jobs_.contains(other); })) continue;
      const auto* launch = std::get_if<Launch>(&job.command.work);
      job.end = now_ + unit_time_ * (launch != nullptr ? launch->grid[0] + 1 : 1);
      notify(id, Notice::Kind::started);
    }
  }

  void end_job(CommandId id, bool succeeded) {
    jobs_.erase(id);
    notify(id, succeeded ? Notice::Kind::completed : Notice::Kind::cancelled);
    for (CommandId later = id + 1; !succeeded && later <= submitted_; ++later) {
      if (jobs_.contains(later) && std::ranges::count(jobs_[later].command.after, id) != 0) end_job(later, false);
    }
    if (succeeded) start_jobs();
  }

  void perform(const Command& command) {
    const auto each_row = [](const Extent& extent, auto move) {
      for (std::uint64_t row = 0; extent.bytes != 0 && row < extent.rows * extent.slices; ++row) {
        move(row / extent.rows, row % extent.rows, extent.bytes);
      }
    };
    if (const auto* write = std::get_if<Write>(&command.work)) {
      each_row(write->extent, [&](auto slice, auto row, auto bytes) {
        std::memmove(view(write->to.row(slice, row), bytes).data(), write->from.row(slice, row), bytes);
      });
    } else if (const auto* read = std::get_if<Read>(&command.work); read != nullptr && read->to.start != nullptr) {
      each_row(read->extent, [&](auto slice, auto row, auto bytes) {
        std::memcpy(read->to.row(slice, row), view(read->from.row(slice, row), bytes).data(), bytes);
      });
    } else if (const auto* launch = std::get_if<Launch>(&command.work)) {
      view(launch->code, 1)[0] = kernel_result;
    }
  }

  Time unit_time_;
  Time now_ = 0;
  Address top_ = 16;
  CommandId submitted_ = 0;
  std::map<CommandId, Job> jobs_;
  std::vector<std::function<void(const Notice&)>> listeners_;
};

}  // namespace triveni::driver
