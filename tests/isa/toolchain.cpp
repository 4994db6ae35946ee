#include "tests/isa/toolchain.hpp"

#include <cstdlib>
#include <sstream>

#include "sim/core/error.hpp"
#include "tests/support/shell.hpp"

namespace triveni::testing {
namespace {

// Such as "  s_nop 0   ; encoding: [0x00,0x00,0x80,0xbf]".
Assembled parse_listed(const std::string& line) {
  const std::size_t comment = line.find(';');
  const std::size_t first = line.find_first_not_of(" \t");
  Assembled listed{line.substr(first, line.find_last_not_of(' ', comment - 1) + 1 - first)};
  for (std::size_t at = line.find("0x", comment); at != std::string::npos; at = line.find("0x", at + 1)) {
    listed.code.push_back(static_cast<std::byte>(std::strtoul(&line[at], nullptr, 16)));
  }
  return listed;
}

}  // namespace

std::vector<std::optional<Assembled>> try_to_assemble(const std::vector<std::string>& lines) {
  // A label before each line shows in the listing which were accepted.
  std::string source;
  for (std::size_t index = 0; index < lines.size(); ++index)
    source += "L" + std::to_string(index) + ":\n" + lines[index] + "\n";
  std::istringstream listing(
      run_program({"llvm-mc-19", "-triple=amdgcn", "-mcpu=kaveri", "-show-encoding"}, source).output);
  std::vector<std::optional<Assembled>> results(lines.size());
  std::size_t index = 0;
  for (std::string line; std::getline(listing, line);) {
    if (line[0] == 'L') index = std::strtoul(&line[1], nullptr, 10);
    if (line.find("; encoding:") != std::string::npos) results[index] = parse_listed(line);
  }
  return results;
}

std::vector<Code> assemble_each(const std::vector<std::string>& lines) {
  std::vector<Code> codes;
  for (const auto& result : try_to_assemble(lines)) {
    if (!result) throw Error("llvm-mc refuses '{}'", lines[codes.size()]);
    codes.push_back(result->code);
  }
  return codes;
}

Code assemble(const std::vector<std::string>& lines) {
  Code all;
  for (const Code& code : assemble_each(lines)) all.insert(all.end(), code.begin(), code.end());
  return all;
}

std::string compile_opencl(const std::string& source, const std::vector<std::string>& options) {
  const ScratchFolder folder;
  std::vector<std::string> command{"clang-19",
                                   "-cl-std=CL2.0",
                                   "-O3",
                                   "--target=amdgcn-amd-amdhsa",
                                   "-mcpu=kaveri",
                                   "-mcode-object-version=4",
                                   "--rocm-device-lib-path=/usr/lib/x86_64-linux-gnu/amdgcn/bitcode",
                                   folder.write("program.cl", source),
                                   "-o",
                                   folder / "program.co"};
  command.insert(command.end(), options.begin(), options.end());
  const Finished clang = run_program(command);
  if (clang.status != 0) throw Error("clang failed: {}", clang.errors);
  return folder.read("program.co");
}

}  // namespace triveni::testing
