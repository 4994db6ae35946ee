// What the runtime must know of a program: its kernels' arguments, and what its calls of printf store.
#pragma once

#include <llvm/IR/Module.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace triveni::compiler {

struct Kernel {
  // Offsets are in the segment of arguments.
  struct Argument {
    enum class Kind : std::uint8_t { value, structure, local_pointer };

    Kind kind;
    llvm::Type* type;
    std::uint32_t offset;
  };

  llvm::Function* function = nullptr;  // until the optimiser has run
  nlohmann::json description;          // as the code object's note has it
  std::vector<Argument> arguments;
  std::uint32_t global_offset_at = 0;
  std::uint32_t printf_buffer_at = 0;  // 0 if the program prints nothing
};

// Makes each call a call of __printf with a record of its arguments. Returns the records' formats.
std::vector<std::string> lower_printf(llvm::Module& program);

std::vector<Kernel> describe_kernels(llvm::Module& program, bool prints);

// The MessagePack document that gcn::Metadata reads.
std::string metadata_of(const std::vector<Kernel>& kernels, const std::vector<std::string>& formats);

}  // namespace triveni::compiler
