// A linked program, which is an ELF shared object: for the GPU, gfx700 code of code object version 4 as clang makes it,
// and for the CPU, x86-64 code as sim/isa/cpu_kernel.hpp describes it. Or it is an FPGA image (sim/fpga/image.hpp),
// of which only the program-scope data is loaded.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/isa/kernel_metadata.hpp"

namespace triveni::fpga {
struct Program;
}

namespace triveni::gcn {

// Offsets count from the start of the loaded image.
struct Symbol {
  std::string name;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  bool is_function = false;  // otherwise a variable or a kernel descriptor
  bool is_writable = false;
};

// Immutable, cheap to copy, and safe to share between threads.
class CodeObject {
public:
  static constexpr std::uint64_t image_alignment = 4096;
  static constexpr std::uint64_t largest_image = 1ULL << 30;

  // Keeps a copy of the file. One that is damaged or foreign is an Error.
  explicit CodeObject(std::span<const std::byte> file);
  explicit CodeObject(std::string_view file) : CodeObject(std::as_bytes(std::span(file))) {}

  std::span<const std::byte> file() const;
  bool for_cpu() const;
  const fpga::Program* fpga_program() const;  // null for the other two

  // The image holds code, descriptors, constants and program-scope variables.
  std::uint64_t image_size() const;
  // Fills the first image_size() bytes of `image`, which kernels will see at the address `base`.
  void load(std::span<std::byte> image, std::uint64_t base) const;

  const std::vector<KernelInfo>& kernels() const;
  const KernelInfo* find_kernel(std::string_view name) const;  // null if there is none
  // This alone also finds the kernels that the compiler makes of enqueued blocks.
  const KernelInfo* kernel_at(std::uint64_t descriptor_offset) const;
  const std::vector<PrintfFormat>& printf_formats() const;
  const std::vector<Symbol>& symbols() const;  // in order of offset
  // Of the program-scope variables that kernels can write.
  std::uint64_t variable_bytes() const;
  // A function's bytes.
  std::span<const std::byte> code_of(const Symbol& function) const;

  // "file:line" of the instruction at an offset, or nothing if it is not known. Code that has no line of its own,
  // such as that of the device libraries, gets the nearest line before it.
  std::string source_line(std::uint64_t offset) const;

private:
  struct Contents;
  std::shared_ptr<Contents> contents_;
};

}  // namespace triveni::gcn
