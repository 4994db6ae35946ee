// The time that each kernel spent at each line of its source, by cause.
#pragma once

#include <map>
#include <unordered_map>

#include "sim/core/simulation.hpp"
#include "sim/driver/profile/json_writer.hpp"

namespace triveni::driver {

class LineStalls {
public:
  static constexpr std::size_t most_source_bytes = 16 * mebibyte;

  explicit LineStalls(const Simulation& simulation) : simulation_(simulation) {}

  void add_program(Address address, std::span<const std::byte> file);
  void add(const StallRecord& stall);
  // Writes two members of an object: the kernels' lines, and the texts that they refer to.
  void write(JsonWriter& json) const;

private:
  using Text = std::size_t;  // a place in texts_
  using Program = std::map<std::string, Text, std::less<>>;
  using Causes = std::map<std::string, Cycle, std::less<>>;

  struct Line {
    std::string file;
    std::optional<Text> text;
    std::uint32_t number = 0;  // 0 if it is not known

    auto operator<=>(const Line&) const = default;
  };

  struct Kernel {
    std::map<Line, Causes> lines;
    // Short cuts into `lines`, for the GPU and for the FPGA.
    std::unordered_map<Address, Causes*> by_pc;
    std::map<std::string, Causes*, std::less<>> by_source;
  };

  Kernel& kernel_of(const KernelRecord& record);
  Line line_of(const StallRecord& stall) const;
  const Program* program_of(const StallRecord& stall) const;

  const Simulation& simulation_;
  std::map<std::pair<std::string, std::string>, Kernel> kernels_;  // by name and device
  std::pair<std::uint64_t, Kernel*> latest_{};                     // by the launch's number
  std::map<Address, Program> programs_;
  std::map<std::string, Address> images_;  // the FPGA program that last had a kernel of this name
  std::map<std::string, Text> text_numbers_;
  std::vector<const std::string*> texts_;
  std::size_t source_bytes_ = 0;
};

}  // namespace triveni::driver
