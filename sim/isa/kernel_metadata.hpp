// What a code object says about its kernels.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/isa/kernel_descriptor.hpp"

namespace triveni::gcn {

enum class ArgumentKind : std::uint8_t {
  by_value,
  global_buffer,           // a pointer to global or constant memory
  dynamic_shared_pointer,  // a pointer to local memory: a 4-byte offset into the LDS
  sampler,
  image,
  pipe,
  queue,
  // The rest follow the source's own arguments, and are for the runtime to fill.
  hidden_global_offset_x,
  hidden_global_offset_y,
  hidden_global_offset_z,
  hidden_none,
  hidden_printf_buffer,
  hidden_hostcall_buffer,
  hidden_default_queue,
  hidden_completion_action,
  hidden_multigrid_sync_arg,
};

enum class ArgumentSpace : std::uint8_t { none, private_memory, global, constant, local, generic, region };
enum class ArgumentAccess : std::uint8_t { none, read_only, write_only, read_write };

struct KernelArgument {
  std::string name;  // empty unless compiled with -cl-kernel-arg-info
  std::string type_name;
  std::uint32_t offset = 0;  // in the kernarg segment, inside which it is known to lie
  std::uint32_t size = 0;
  ArgumentKind kind = ArgumentKind::by_value;
  ArgumentSpace space = ArgumentSpace::none;
  ArgumentAccess access = ArgumentAccess::none;  // as declared, of images and pipes
  std::uint32_t pointee_alignment = 1;           // of a pointer to local memory; a power of two
  bool is_const = false;
  bool is_restrict = false;
  bool is_volatile = false;
  bool is_pipe = false;

  bool hidden() const { return kind >= ArgumentKind::hidden_global_offset_x; }
};

struct KernelInfo {
  std::string name;
  std::string symbol;                   // of the descriptor, or on the CPU of the function that runs a work-group
  std::uint64_t descriptor_offset = 0;  // in the loaded image; on the FPGA, its place among the graphs
  KernelDescriptor descriptor;          // has the sizes of LDS and scratch memory, and on the CPU nothing else
  std::vector<KernelArgument> arguments;
  std::uint32_t kernarg_bytes = 0;
  std::uint32_t kernarg_alignment = 0;
  std::uint32_t scalar_registers = 0;  // in use; the descriptor has what is allocated
  std::uint32_t vector_registers = 0;
  std::uint32_t max_group_size = 0;
  std::optional<std::array<std::uint32_t, 3>> required_group_size;
  std::optional<std::array<std::uint32_t, 3>> group_size_hint;
  std::string vector_type_hint;
  std::uint32_t language_version = 1;  // the major one, of OpenCL C
  std::string enqueue_symbol;          // of a block that kernels enqueue: the variable that holds its handle

  // As in the source, such as "reqd_work_group_size(8,8,1) vec_type_hint(float4)".
  std::string attributes() const;
};

// A call of printf writes `id` to the printf buffer, and then its arguments.
struct PrintfFormat {
  std::uint32_t id = 0;
  std::vector<std::uint32_t> argument_sizes;
  std::string format;  // with the compiler's escapes undone
};

struct Metadata {
  // Reads the MessagePack note of a code object of version 4. Of the descriptors it has only the sizes of memory.
  static Metadata parse(std::span<const std::byte> note);

  std::vector<KernelInfo> kernels;
  std::vector<PrintfFormat> printf_formats;
};

}  // namespace triveni::gcn
