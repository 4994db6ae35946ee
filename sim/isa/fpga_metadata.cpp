#include "sim/isa/fpga_metadata.hpp"

#include <algorithm>

#include "sim/core/error.hpp"

namespace triveni::gcn {

Metadata metadata_of(const fpga::Image& image) {
  Metadata metadata = Metadata::parse(std::as_bytes(std::span(image.metadata)));
  const std::vector<KernelInfo> described = std::exchange(metadata.kernels, {});
  const std::vector<fpga::Kernel>& graphs = image.program.kernels;
  for (std::size_t index = 0; index < graphs.size(); ++index) {
    const fpga::Kernel& graph = graphs[index];
    if (graph.autorun) continue;
    const auto kernel = std::ranges::find(described, graph.name, &KernelInfo::name);
    if (kernel == described.end()) throw Error("its metadata lacks kernel {}", graph.name);
    if (kernel->kernarg_bytes < graph.argument_bytes || kernel->descriptor.lds_bytes != graph.local_bytes ||
        kernel->required_group_size != graph.required_group_size) {
      throw Error("its metadata and its graph disagree about kernel {}", graph.name);
    }
    metadata.kernels.emplace_back(*kernel).descriptor_offset = index;
  }
  return metadata;
}

}  // namespace triveni::gcn
