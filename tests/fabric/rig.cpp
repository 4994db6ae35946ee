#include "tests/fabric/rig.hpp"

#include <cstring>

#include "sim/compiler/client.hpp"
#include "sim/core/model.hpp"
#include "sim/fpga/image.hpp"
#include "sim/system/builder.hpp"

namespace triveni::testing {

FabricRig::FabricRig(const std::string& source, const std::vector<std::string>& assignments, std::string_view system,
                     const std::string& options)
    : simulation_(build_simulation(system, assignments)), fabric_(*simulation_->find<fpga::Fabric>()) {
  const compiler::Result built = compiler::build({"test.cl", source}, options, compiler::Target::fpga);
  if (!built.succeeded()) throw Error("{}", built.log);
  const fpga::Image image = fpga::decode_image(std::as_bytes(std::span(built.binary)));
  metadata_ = gcn::Metadata::parse(std::as_bytes(std::span(image.metadata)));
  design_ = std::make_shared<fpga::Design>(synthesise(image.program, fabric_.properties().target));

  const Address data = buffer(image.program.data.size() / 4 + 1);
  std::ranges::copy(image.program.data, reinterpret_cast<std::uint8_t*>(words(data).data()));
  simulation_->observers().of_kernels.push_back(this);
  fabric_.configure(design_, data, [] {});
  simulation_->run(never);
}

const fpga::Circuit& FabricRig::circuit(std::string_view kernel) const {
  return *std::ranges::find(design_->circuits, kernel, [](const fpga::Circuit& circuit) { return circuit.graph.name; });
}

Address FabricRig::buffer(std::vector<std::uint32_t> words) {
  const std::uint64_t bytes = round_up(words.size() * 4, page_bytes);
  words.reserve(bytes / 4);
  const Address address = std::exchange(next_address_, next_address_ + bytes + mebibyte);
  std::vector<std::uint32_t>& kept = buffers_[address] = std::move(words);
  simulation_->address_space().map(address, bytes, reinterpret_cast<std::byte*>(kept.data()), {});
  return address;
}

void FabricRig::launch(std::string_view kernel, const Arguments& arguments, std::uint32_t grid, std::uint32_t group) {
  const fpga::Circuit& chosen = circuit(kernel);
  fpga::Fabric::Launch launch{.circuit = static_cast<fpga::Index>(&chosen - design_->circuits.data()),
                              .grid = {grid, 1, 1},
                              .group = {group, 1, 1},
                              .local_bytes = chosen.graph.local_bytes,
                              .arguments = std::vector<std::byte>(chosen.graph.argument_bytes),
                              .started = [] {},
                              .completed =
                                  [this] {
                                    --unfinished_;
                                    heard_at_ = simulation_->core().now();
                                  }};
  const gcn::KernelInfo& info = *std::ranges::find(metadata_.kernels, kernel, &gcn::KernelInfo::name);
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    std::memcpy(&launch.arguments[info.arguments[index].offset], &arguments[index], info.arguments[index].size);
  }
  ++unfinished_;
  fabric_.launch(std::move(launch));
}

KernelRecord FabricRig::finish() {
  simulation_->run(never);
  if (unfinished_ > 0) throw Error("{}", fabric_.describe_waits());
  return last_;
}

}  // namespace triveni::testing
