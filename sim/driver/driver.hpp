// The seam between a program and the simulated machine. Everything that can change the machine's state or time
// crosses it, and nothing that crosses it depends on the configuration, so a record of these calls is a trace.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "sim/core/address_space.hpp"
#include "sim/driver/command.hpp"

namespace triveni::driver {

class Synthesiser;

struct DeviceProperties {
  std::uint64_t compute_units = 0;  // none if the machine lacks the device
  std::uint64_t clock_hertz = 0;
  std::uint64_t local_memory_bytes = 0;  // the most that one work-group may have
  std::uint64_t global_memory_bytes = 0;
  std::uint64_t cache_bytes = 0;
  bool unified_memory = true;
  bool device_queues = false;          // whether kernels can enqueue kernels
  bool coherent = true;                // whether kernels can use memory that the host reads and writes at will
  Synthesiser* synthesiser = nullptr;  // of an FPGA
};

// How the host shares an allocation with the devices.
enum class Sharing : std::uint8_t {
  coarse,   // it calls publish() after writing
  fine,     // it reads and writes at will, and kernels' starts and ends make that visible
  atomics,  // so do atomics, while kernels run
};

// A command has started or finished.
struct Notice {
  enum class Kind : std::uint8_t { started, completed, cancelled };

  CommandId command = 0;
  Kind kind = Kind::started;
  Time time = 0;
  // For a kernel that has enqueued others: when the last of them ended, and whether any could not run.
  Time children_end = 0;
  bool children_failed = false;
};

enum class Outcome : std::uint8_t {
  finished,   // one of the commands has completed or been cancelled
  timed_out,  // the time has passed
  stuck,      // without a time limit only: nothing more will happen unless the host acts
};

// A thread of the program stops, for anything but its own stretch.
struct Pause {
  enum class Kind : std::uint8_t {
    sleep,       // only the time ends it
    command,     // waiting or polling
    signal,      // until another thread wakes it
    contention,  // the same, at a lock or a barrier
    exit,        // for good
  };

  Kind kind = Kind::sleep;
  CommandId command = 0;  // 0 for any that is in flight
  Time patience = never;
};

// Any call may throw an Error, such as a kernel's fault, which ends the run. Calls must not overlap.
class Driver {
public:
  virtual ~Driver() = default;

  virtual DeviceProperties device(DeviceKind kind = DeviceKind::gpu) const = 0;
  virtual Time now() const = 0;

  // Zeroed, page-aligned memory, or 0 if there is no room. Addresses depend only on the calls made so far.
  // `bank` is as in Protection.
  virtual Address allocate(std::uint64_t bytes, Sharing sharing = Sharing::coarse, std::uint8_t bank = 0) = 0;
  // Maps a code object for any device, which release() removes.
  virtual Address load_code(std::span<const std::byte> code_object) = 0;
  // Takes effect once every command submitted so far has finished.
  virtual void release(Address allocation) = 0;
  // The host's view of allocated memory. After writing through it, call publish().
  virtual std::span<std::byte> view(Address address, std::uint64_t bytes) = 0;
  virtual void publish(Address address, std::uint64_t bytes) = 0;
  // Lets kernels reach the memory outside all allocations.
  virtual void share(SystemMemory& memory) = 0;

  // Like a full ring, a long backlog makes the caller wait, so time may pass in this call.
  virtual CommandId submit(Command command) = 0;
  // Has a core run it. run() can wait for it, and listeners hear of its end, but no command can come after it.
  virtual CommandId execute(const Stretch& stretch) = 0;
  // Failing a gate cancels every command that is waiting for it, directly or not.
  virtual void open_gate(CommandId gate, bool succeeded) = 0;

  // Lets time pass until one of `any_of` has finished, or for `patience` (which may be `never`).
  // Waiting, sleeping and polling are all this call.
  virtual Outcome run(std::span<const CommandId> any_of, Time patience) = 0;
  // The calling thread stops, and goes on. That changes nothing in the machine, but tells a trace what depends on what.
  // A run() by a thread that has neither paused nor has a stretch running is a pause in itself.
  virtual void pause(const Pause& /*pause*/) {}
  virtual void resume(bool /*timed_out*/, std::uint32_t /*woken_by*/) {}
  // Who waits for what, after run() has answered `stuck`.
  virtual std::string explain_stall() const = 0;

  // Listeners are called in the middle of the simulation, and may call only now() and view().
  virtual void listen(std::function<void(const Notice&)> listener) = 0;
};

}  // namespace triveni::driver
