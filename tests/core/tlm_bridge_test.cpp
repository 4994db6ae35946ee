#include "sim/core/tlm_bridge.hpp"

#include <gmock/gmock.h>
#include <tlm_utils/simple_target_socket.h>

#include "tests/support/memory_rig.hpp"

namespace triveni::testing {
namespace {

// Knows nothing of triveni: it waits in a thread, by the kernel's own clock.
class PlainMemory : public sc_core::sc_module {
public:
  explicit PlainMemory(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.register_b_transport(this, &PlainMemory::transport);
  }

  tlm_utils::simple_target_socket<PlainMemory> socket{"socket"};

private:
  void transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& /*delay*/) {
    wait(payload.is_read() ? 50 : 20, sc_core::SC_NS);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }
};

class BridgedMemory final : public TlmBridge {
public:
  explicit BridgedMemory(const Setup& setup) : TlmBridge(setup) { socket().bind(memory_.socket); }

private:
  PlainMemory memory_{"plain"};
};

const Registered<Model, BridgedMemory> bridged_type{"bridged_memory", "A plain TLM-2.0 memory"};

TEST(TlmBridge, APlainTargetSetsTheTimeOfMemory) {
  MemoryRig rig({"agent agent 1", "cache cache 1", "memory bridged_memory 1"},
                {"agent.out cache.in", "cache.out memory.in"}, {{"cache.latency", "10"}});
  rig.memory()[64] = std::byte{42};
  std::byte seen{};
  rig.agent().send(Request::read, 64, [&](const Message& response) { seen = response.data[0]; });
  rig.simulation().run(microsecond);
  EXPECT_EQ(seen, std::byte{42});
  EXPECT_EQ(rig.time(Request::read, 128), (1 + 50 + 10) * nanosecond);
  // The target takes one request at a time.
  EXPECT_EQ(rig.stream(Request::read, {256, 320, 384, 448}), (1 + 4 * 50 + 10) * nanosecond);
}

}  // namespace
}  // namespace triveni::testing
