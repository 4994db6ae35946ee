// A board's fabric without its driver, loaded with OpenCL C kernels that take buffers and integers.
#pragma once

#include <deque>
#include <span>

#include "sim/core/simulation.hpp"
#include "sim/isa/kernel_metadata.hpp"
#include "sim/synthesis/fabric.hpp"

namespace triveni::testing {

class FabricRig : private Observer {
public:
  using Arguments = std::vector<std::uint64_t>;

  explicit FabricRig(const std::string& source, const std::vector<std::string>& assignments = {},
                     std::string_view system = "de5", const std::string& options = {});

  Simulation& simulation() { return *simulation_; }
  std::uint64_t counter(const std::string& name) { return simulation_->counters().at(name).total(); }
  const fpga::Design& design() const { return *design_; }
  const fpga::Circuit& circuit(std::string_view kernel = "k") const;

  Address buffer(std::vector<std::uint32_t> words);
  Address buffer(std::size_t words) { return buffer(std::vector<std::uint32_t>(words)); }
  std::span<std::uint32_t> words(Address buffer) { return buffers_.at(buffer); }

  void launch(std::string_view kernel, const Arguments& arguments, std::uint32_t grid = 1, std::uint32_t group = 1);
  // Returns the record of the kernel that ended last. A hang is an Error with the fabric's explanation.
  KernelRecord finish();
  Time heard_at() const { return heard_at_; }  // of the last kernel's end
  // The cycles of kernel `k`.
  Cycle run(const Arguments& arguments, std::uint32_t grid = 1, std::uint32_t group = 1) {
    launch("k", arguments, grid, group);
    return finish().cycles;
  }

private:
  void kernel_finished(const KernelRecord& kernel) override { last_ = kernel; }

  std::unique_ptr<Simulation> simulation_;
  fpga::Fabric& fabric_;
  gcn::Metadata metadata_;
  std::shared_ptr<const fpga::Design> design_;
  std::map<Address, std::vector<std::uint32_t>> buffers_;
  Address next_address_ = Address{1} << 40;
  std::size_t unfinished_ = 0;
  KernelRecord last_;
  Time heard_at_ = 0;
};

}  // namespace triveni::testing
