// LLVM's assembler and compiler, which make the code that the tests run and are the decoder's oracle.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace triveni::testing {

using Code = std::vector<std::byte>;

struct Assembled {
  std::string text;  // as LLVM prints it
  Code code;
};

// One entry for each line, empty if llvm-mc refuses it.
std::vector<std::optional<Assembled>> try_to_assemble(const std::vector<std::string>& lines);

// A refused line is an Error.
std::vector<Code> assemble_each(const std::vector<std::string>& lines);
Code assemble(const std::vector<std::string>& lines);

// The code object of an OpenCL C program, which is compiled as "program.cl".
std::string compile_opencl(const std::string& source, const std::vector<std::string>& options = {});

}  // namespace triveni::testing
