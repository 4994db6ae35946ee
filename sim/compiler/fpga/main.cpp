// triveni-fpga-back-end: turns the bitcode of an OpenCL C program into an FPGA image.
#include <fstream>
#include <iostream>

#include "sim/compiler/back_end/interface.hpp"
#include "sim/compiler/back_end/modules.hpp"
#include "sim/compiler/fpga/channels.hpp"
#include "sim/compiler/fpga/ir.hpp"
#include "sim/compiler/fpga/library.hpp"
#include "sim/compiler/fpga/lowering.hpp"
#include "sim/compiler/fpga/optimiser.hpp"
#include "sim/compiler/fpga/tidying.hpp"
#include "sim/fpga/image.hpp"

namespace triveni::fpga {
namespace {

// A load keeps the unit that the source asks for, and the constant cache stays.
void forbid_caches(Kernel& kernel) {
  for (const Node& node : kernel.nodes) {
    if (node.kind != Kind::load) continue;
    Access& access = kernel.accesses[node.immediate];
    const Memory& memory = kernel.memories[access.memory];
    if (memory.space == Space::global && !memory.is_constant && access.hint == Access::Hint::none) {
      access.hint = Access::Hint::burst_coalesced;
    }
  }
}

Image make_image(const std::string& input, const std::string& own, const std::string& rocm) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = compiler::read_program(input, context);
  const bool relaxed = module->getFunction("__fpga_relaxed") != nullptr;
  const bool uncached = module->getFunction("__fpga_uncached") != nullptr;
  Program program{.interleaved = module->getFunction("__fpga_banked") == nullptr};

  Declarations declarations(*module, program);
  read_channels(*module, declarations, program);
  const std::vector<std::string> formats = compiler::lower_printf(*module);
  const std::vector<compiler::Kernel> kernels = compiler::describe_kernels(*module, !formats.empty());
  link_built_ins(*module, own, rocm);

  ProgramData data(program, declarations);
  std::vector<compiler::Kernel> launchable;
  for (Draft& draft : optimise(*module, kernels, declarations)) {
    lower(draft, declarations, data);
    tidy(draft.graph, relaxed);
    if (uncached) forbid_caches(draft.graph);
    draft.interface.description[".group_segment_fixed_size"] = draft.graph.local_bytes;
    draft.interface.description[".private_segment_fixed_size"] = draft.graph.private_bytes;
    if (!draft.graph.autorun) launchable.push_back(draft.interface);
    program.kernels.push_back(std::move(draft.graph));
  }
  check_channel_ends(program);
  return {compiler::metadata_of(launchable, formats), std::move(program)};
}

}  // namespace
}  // namespace triveni::fpga

int main(int count, char** words) {
  using namespace triveni;
  try {
    if (count != 5) throw Error("this program is run by triveni itself; use `triveni compile --device fpga`");
    const std::string image = encode_image(fpga::make_image(words[1], words[2], words[3]));
    if (!(std::ofstream(words[4], std::ios::binary) << image << std::flush)) throw Error("cannot write {}", words[4]);
    return 0;
  } catch (const fpga::SourceError& error) {
    std::cerr << error.what() << '\n';
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
  }
  return 1;
}
