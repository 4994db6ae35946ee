// Machine code as text that llvm-mc assembles.
#pragma once

#include <string>
#include <string_view>

#include "sim/isa/code_object.hpp"
#include "sim/isa/instruction.hpp"

namespace triveni::gcn {

// Such as "v_add_f32", without the suffix of the encoding.
std::string_view mnemonic(const Instruction& instruction);

std::string disassemble(const Instruction& instruction);

// A listing by function, with offsets, encodings and source lines. If `only` is a name, of that function alone.
std::string disassemble(const CodeObject& object, std::string_view only = {});

}  // namespace triveni::gcn
