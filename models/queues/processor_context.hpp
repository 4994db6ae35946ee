// What the parts of a command processor share.
#pragma once

#include <set>

#include "models/queues/engines.hpp"
#include "models/queues/fences.hpp"
#include "models/queues/gpu_mode.hpp"
#include "models/queues/kernel_runner.hpp"
#include "models/queues/sequence.hpp"

namespace triveni {

struct ProcessorContext {
  static NumberSpec cycles(Cycle initial, std::string_view doc) { return {Unit::cycles, initial, 0, 10'000'000, doc}; }

  Model* model;
  Engines engines{model};
  Param doorbell_latency{model, "doorbell_latency", cycles(1850, "From the host's call until the packet is noticed")};
  Param packet_latency{model, "packet_latency", cycles(1680, "An engine's time for a kernel dispatch")};
  Param barrier_latency{model, "barrier_latency", cycles(200, "An engine's time for a barrier packet")};
  Counter packets{model, "packets", Unit::count, "AQL packets carried out"};
  Counter barriers{model, "barriers", Unit::count, "Those that were barrier packets"};
  Counter preloads{model, "preloads", Unit::count, "Lines of packets and arguments asked of the scalar caches"};
  Counter system_acquires{model, "system_acquires", Unit::count, "Acquire fences that reached the shared caches"};
  Counter system_releases{model, "system_releases", Unit::count, "Release fences that reached the shared caches"};
  EnergyCost energy{model, "packet", {100 * nanojoule, "The firmware's work for a packet"}, {&packets}};

  Sequence::Port port{model};
  Out memory{model, "memory", port.handlers()};
  Out launch{model, "launch", port.handlers()};
  FanOut argument_caches{model, "argument_caches", port.handlers()};
  Fences fences{model, port.handlers()};

  ChildScheduler* scheduler = nullptr;
  GpuMode mode;
  std::function<std::unique_ptr<LaunchGuide>(KernelLaunch&)> make_guide;
  std::uint64_t code_version = 0;
  // The addresses that rings watch while at a barrier packet, each with a ring's number.
  std::set<std::pair<Address, std::size_t>> watches;
};

}  // namespace triveni
