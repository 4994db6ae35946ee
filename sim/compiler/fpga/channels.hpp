// The channels of a program, and the calls that use them.
#pragma once

#include <llvm/IR/Module.h>

#include "sim/compiler/fpga/declarations.hpp"
#include "sim/fpga/graph.hpp"

namespace triveni::fpga {

// The arguments of a call that read_channels makes. It gives whether an element moved, and then a read's words.
enum ChannelArgument : std::uint8_t {
  channel_kind,   // of the node
  channel_first,  // in Program::channels
  channel_count,  // in the array
  channel_index,  // in the array; the only one of these that need not be a constant
  channel_words,  // of a write, from here on
};
inline constexpr llvm::StringLiteral channel_call = "__fpga_move";

// Lists the channels. The prelude's calls, which pass elements in memory, become ones that pass them as words.
void read_channels(llvm::Module& module, Declarations& declarations, Program& program);

// Refuses a channel that two kernels write, or two read.
void check_channel_ends(const Program& program);

}  // namespace triveni::fpga
