// One wavefront with registers, an LDS and a little memory, and the simplest compute unit that can run it.
#pragma once

#include <cstdint>
#include <cstring>
#include <random>
#include <string>
#include <vector>

#include "sim/isa/code_object.hpp"
#include "sim/isa/decoder.hpp"
#include "sim/isa/memory_access.hpp"
#include "sim/isa/opcode.hpp"
#include "tests/isa/toolchain.hpp"

namespace triveni::gcn {

using testing::Code;
using Random = std::mt19937_64;

// All that this host can run.
std::vector<HostLevel> host_levels();

// Half of the values are at or near an edge of integer or floating-point arithmetic.
u32 awkward_dword(Random& random);
u64 awkward_qword(Random& random);

struct Rig {
  static constexpr u64 memory_base = 0x7f12'0000'0000;
  static constexpr u32 keep_denormals = 0x3f0;  // as a MODE

  Rig();
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;

  void step(const Instruction& instruction);
  // Until the code ends, or s_endpgm.
  void run(const Code& code, u64 base = 0, u64 entry = 0);
  void run_lines(const std::vector<std::string>& lines) { run(testing::assemble(lines)); }
  // One group of 64 work-items, whose arguments are at `arguments`.
  void run_kernel(const CodeObject& object, const std::string& name, u64 arguments);

  u64 get(unsigned first, unsigned lane, unsigned registers = 1) const;
  void set(unsigned first, unsigned lane, u64 value, unsigned registers = 1);
  void set_exec(LaneMask lanes) { wavefront.set_scalar_pair(operand::exec, lanes); }

  // An address outside the memory is an Error.
  std::byte* at(u64 address, u64 size);
  template <typename Value>
  Value read(u64 address) {
    Value value;
    std::memcpy(&value, at(address, sizeof value), sizeof value);
    return value;
  }
  template <typename Value>
  void write(u64 address, const Value& value) {
    std::memcpy(at(address, sizeof value), &value, sizeof value);
  }

  VectorAccess access{};  // the last one
  std::vector<VectorRegister> vectors{256};
  std::vector<std::byte> lds{8192};
  std::vector<std::byte> memory{1 << 18};
  Wavefront wavefront;
  HostLevel level = best_host_level();

private:
  void move_bytes();
};

}  // namespace triveni::gcn
