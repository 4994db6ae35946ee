// What a driver needs of the hardware besides its memory: registers and interrupts. Find each with Simulation::find.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "sim/core/callback.hpp"
#include "sim/core/message.hpp"
#include "sim/core/observer.hpp"
#include "sim/isa/aql.hpp"
#include "sim/isa/launch_guide.hpp"

namespace triveni {

struct KernelLaunch;

// Reads packets from queues in memory, and has them carried out.
class QueueProcessor {
public:
  struct Completion {
    Time end = 0;       // of the packet's own kernel
    Time complete = 0;  // with all that it enqueued
    bool failed = false;
  };

  // The host hears of packets, by their index, a fixed time after the fact, and so in the right order.
  struct Interrupts {
    std::function<void(std::uint64_t packet, Time start)> started;  // for kernels only
    std::function<void(std::uint64_t packet, const Completion&)> completed;
  };

  virtual ~QueueProcessor() = default;

  // What a kernel driver takes for each submission, or nothing if programs write to the queues themselves.
  virtual std::optional<Time> kernel_driver_time() const = 0;
  // Whether anything is under way but kernels, and waits for signals.
  virtual bool is_busy() const = 0;

  // Returns the number of the queue's doorbell. There may be more of them than the hardware works on at once.
  virtual std::size_t add_queue(Address descriptor, Interrupts interrupts) = 0;
  virtual void ring_doorbell(std::size_t queue, std::uint64_t write_index) = 0;
  // Stands in for polling: the host has written a signal, or a barrier packet, that a queue may be waiting at.
  virtual void written(Address signal_or_packet) = 0;
  // Has the next packet's acquire reach the instruction caches too.
  virtual void code_changed() = 0;
  // Without a guide, a launch runs whole, in the simulation's mode.
  virtual void take_guides_from(std::function<std::unique_ptr<LaunchGuide>(KernelLaunch&)> source) = 0;
};

// Rides on a launch request, which is answered when the last work-group has ended.
struct KernelLaunch : Attachment {
  aql::DispatchPacket packet;
  Address packet_address = 0;
  Address queue_address = 0;
  Address scratch = 0;
  std::uint64_t packet_index = 0;
  aql::Priority priority = aql::Priority::normal;
  std::optional<std::uint64_t> parent;  // the number of the kernel that enqueued it
  bool failed = false;                  // a descendant was dropped
  KernelRecord record;                  // the device fills in all but the number and the times
  Mode mode = Mode::cycle;              // cycle level also brings the kernels that are running to it
  LaunchGuide* guide = nullptr;
};

class ComputeDevice {
public:
  struct Properties {
    std::uint64_t compute_units;
    std::uint64_t clock_hertz;
    std::uint64_t wavefront_slots;  // in all compute units together
    std::uint64_t local_memory_bytes;
    std::uint64_t global_memory_bytes;
  };

  virtual ~ComputeDevice() = default;

  virtual Properties properties() const = 0;
  // Adds an interrupt, which comes now and then while every wavefront goes round a loop that changes nothing, or
  // waits for one that does.
  virtual void when_only_spinning(std::function<void(Time since)> interrupt) = 0;
  // Who waits for what.
  virtual std::string describe_wavefronts() const = 0;
};

// Takes the time that a transfer needs. The driver moves the bytes when it is done.
class CopyEngine {
public:
  enum class Direction : std::uint8_t { to_device, to_host, within_device };

  virtual ~CopyEngine() = default;

  // If so, what the host writes or reads in place has to be transferred too.
  virtual bool device_has_own_memory() const = 0;
  // Transfers take turns.
  virtual void transfer(Direction direction, std::uint64_t bytes, Callback<void()> done) = 0;
};

}  // namespace triveni
