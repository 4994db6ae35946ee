// Turns machine code into instructions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "sim/isa/instruction.hpp"

namespace triveni::gcn {

// The host's vector instructions that run the lanes. All levels give the same bits.
enum class HostLevel : std::uint8_t { baseline, avx2, avx512 };
HostLevel best_host_level();

// Decodes the instruction that `bytes` start with. Anything else is an Error.
Instruction decode(std::span<const std::byte> bytes, HostLevel level = best_host_level());

// A copy of some code, whose instructions are decoded when first reached. References to them stay valid.
class DecodedCode {
public:
  DecodedCode(std::uint64_t base, std::span<const std::byte> bytes, HostLevel level = best_host_level());
  DecodedCode(DecodedCode&&) noexcept = default;
  DecodedCode& operator=(DecodedCode&&) noexcept = default;

  std::uint64_t base() const { return base_; }
  bool contains(std::uint64_t pc) const { return pc - base_ < bytes_.size(); }

  // A pc outside the code, or one at which no instruction starts, is an Error.
  const Instruction& at(std::uint64_t pc) {
    const std::uint64_t offset = pc - base_;
    const std::uint64_t word = offset >> 2 | offset << 62;  // rotated, so that a misaligned pc is out of range too
    if (word < by_word_.size() && by_word_[word] != nullptr) [[likely]]
      return *by_word_[word];
    return decode_at(pc);
  }

private:
  const Instruction& decode_at(std::uint64_t pc);

  std::uint64_t base_;
  std::vector<const Instruction*> by_word_;
  std::vector<std::byte> bytes_;
  std::deque<Instruction> decoded_;
  HostLevel level_;
};

}  // namespace triveni::gcn
