#include "sim/driver/live_driver.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "sim/core/simulation.hpp"
#include "sim/host/clock.hpp"

namespace triveni::driver {
namespace {

bool is_still_mapped(const Write& write) {
  if (write.extent.total() == 0) return true;
  const auto first = reinterpret_cast<std::uintptr_t>(write.from.start) / page_bytes * page_bytes;
  const auto end = reinterpret_cast<std::uintptr_t>(write.from.row(write.extent.slices - 1, write.extent.rows - 1)) +
                   write.extent.bytes;
  return msync(reinterpret_cast<void*>(first), end - first, MS_ASYNC) == 0;
}

}  // namespace

class LiveDriver::Call {
public:
  explicit Call(LiveDriver& driver) : driver_(driver), lock_(driver.mutex_) {
    if (driver_.busy_) throw Interrupted("a signal handler used OpenCL in the middle of the simulation");
    driver_.busy_ = true;
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() {
    driver_.busy_ = false;
    host::advance_to(driver_.machine_time());
  }

private:
  LiveDriver& driver_;
  std::scoped_lock<std::recursive_mutex> lock_;
};

LiveDriver::LiveDriver(Driver& inner, std::recursive_mutex& mutex) : inner_(inner), mutex_(mutex) {
  inner_.listen([this](const Notice& notice) {
    if (notice.kind != Notice::Kind::started) in_flight_.erase(notice.command);
  });
}

Time LiveDriver::now() const { return busy_ ? machine_time() : std::max(host::now(), machine_time()); }

void LiveDriver::catch_up() {
  if (const Time behind = lag(); behind != 0) run({}, behind);
}

Address LiveDriver::allocate(std::uint64_t bytes) {
  const Call call(*this);
  return inner_.allocate(bytes);
}

Address LiveDriver::load_code(std::span<const std::byte> code_object) {
  const Call call(*this);
  return inner_.load_code(code_object);
}

void LiveDriver::release(Address allocation) {
  const Call call(*this);
  inner_.release(allocation);
}

void LiveDriver::publish(Address address, std::uint64_t bytes) {
  const Call call(*this);
  inner_.publish(address, bytes);
}

CommandId LiveDriver::submit(Command command) {
  catch_up();
  const Call call(*this);
  const bool transfer = std::holds_alternative<Read>(command.work) || std::holds_alternative<Write>(command.work);
  in_flight_.emplace_hint(in_flight_.end(), ++submitted_, transfer ? command : Command{});
  return inner_.submit(std::move(command));
}

void LiveDriver::open_gate(CommandId gate, bool succeeded) {
  catch_up();
  const Call call(*this);
  inner_.open_gate(gate, succeeded);
}

Outcome LiveDriver::run(std::span<const CommandId> any_of, Time patience) {
  const Call call(*this);
  return inner_.run(any_of, patience);
}

// A Read would write to memory that has been freed, or to a stack that is in other use by now.
bool LiveDriver::endangers_program(const Command& command) const {
  if (!std::ranges::all_of(command.after, [this](CommandId earlier) { return has_finished(earlier); })) return false;
  if (const auto* write = std::get_if<Write>(&command.work)) return !is_still_mapped(*write);
  return std::holds_alternative<Read>(command.work);
}

void LiveDriver::drain() {
  std::vector<CommandId> commands;
  while (!in_flight_.empty()) {
    commands.clear();
    for (const auto& [id, command] : in_flight_) {
      if (endangers_program(command)) return;
      commands.push_back(id);
    }
    if (run(commands, never) == Outcome::stuck) return;
  }
  catch_up();
}

}  // namespace triveni::driver
