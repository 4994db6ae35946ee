// A machine's driver as one trace of a mix sees it: the addresses are those that it was recorded with, and its time
// starts at 0. Pointers within its data and its kernels' arguments stay as they are; the hardware adds the process.
#pragma once

#include <map>
#include <unordered_map>

#include "sim/driver/driver.hpp"

namespace triveni::driver {

class ProcessDriver final : public Driver {
public:
  // It must not be used before `start`.
  ProcessDriver(Driver& machine, Process process, Time start) : machine_(machine), process_(process), start_(start) {}

  DeviceProperties device(DeviceKind kind) const override { return machine_.device(kind); }
  Time now() const override { return machine_.now() - start_; }

  Address allocate(std::uint64_t bytes, Sharing sharing, std::uint8_t bank) override {
    return within_process(machine_.allocate(bytes, sharing, bank));
  }
  Address load_code(std::span<const std::byte> code) override { return within_process(machine_.load_code(code)); }
  void release(Address allocation) override { machine_.release(own(allocation)); }
  std::span<std::byte> view(Address address, std::uint64_t bytes) override {
    return machine_.view(own(address), bytes);
  }
  void publish(Address address, std::uint64_t bytes) override { machine_.publish(own(address), bytes); }
  void share(SystemMemory& memory) override { machine_.share(memory); }

  CommandId submit(Command command) override;
  CommandId execute(const Stretch& stretch) override;
  void open_gate(CommandId gate, bool succeeded) override { machine_.open_gate(gate, succeeded); }
  Outcome run(std::span<const CommandId> any_of, Time patience) override { return machine_.run(any_of, patience); }
  std::string explain_stall() const override { return machine_.explain_stall(); }
  void listen(std::function<void(const Notice&)> listener) override;

private:
  // A thread's instructions, with the process in all their addresses.
  struct Thread final : x86::Stream {
    explicit Thread(ProcessDriver& owner) : driver(owner) {}
    x86::Slice next(const x86::Demand& demand) override;

    ProcessDriver& driver;
    x86::Stream* recorded = nullptr;
    std::vector<std::uint64_t> log;
  };

  Address own(Address address) const { return in_process(process_, address); }
  const x86::Block& own(const x86::Block& block);

  Driver& machine_;
  Process process_;
  Time start_;
  std::map<std::uint32_t, Thread> threads_;
  std::unordered_map<const x86::Block*, x86::Block> blocks_;
};

}  // namespace triveni::driver
