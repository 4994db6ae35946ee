// Compiles OpenCL C. The work is done by a separate program, triveni-compiler, and its results are cached on disk.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/core/error.hpp"

namespace triveni::compiler {

// What kernels may use. The device reports the same list.
// Not cl_khr_fp16: gfx700 has no such arithmetic, and LLVM's substitute skips roundings and gets isinf wrong.
inline constexpr std::array language_extensions{
    "cl_khr_byte_addressable_store",
    "cl_khr_fp64",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_3d_image_writes",
    "cl_khr_depth_images",
    "cl_khr_image2d_from_buffer",
    "cl_amd_media_ops",
    "cl_amd_media_ops2",
    // OpenCL 1.2 has all that these three added, but programs that find AMD's device still ask for them.
    "cl_amd_fp64",
    "cl_amd_printf",
    "cl_amd_vec3",
};
inline constexpr std::array gpu_extensions{"cl_khr_subgroups", "cl_triveni_agent_dispatch"};
inline constexpr std::array fpga_extensions{"cl_altera_channels", "cl_intel_channels"};

enum class Target : std::uint8_t { gpu, cpu, fpga };

inline std::vector<const char*> extensions_of(Target target) {
  std::vector all(language_extensions.begin(), language_extensions.end());
  if (target == Target::gpu) all.insert(all.end(), gpu_extensions.begin(), gpu_extensions.end());
  if (target == Target::fpga) all.insert(all.end(), fpga_extensions.begin(), fpga_extensions.end());
  return all;
}

struct Source {
  std::string name;  // as the log, the line tables and #include name it
  std::string text;
};

struct Result {
  std::string binary;  // empty if the step failed
  std::string log;

  bool succeeded() const { return !binary.empty(); }
};

// Thrown by the steps below. Every other failure is a Result with its cause in the log.
class InvalidOptions : public Error {
public:
  using Error::Error;
};

// Options are those of clBuildProgram, clCompileProgram and clLinkProgram. The FPGA takes aoc's too.
// Every binary is for one target, and a step refuses those of the others.
// Makes a code object, which for the FPGA is an image.
Result build(const Source& source, std::string_view options, Target target = Target::gpu);
// The same from a binary of any kind. A code object stays as it is.
Result build_binary(const std::string& binary, std::string_view options, Target target = Target::gpu);
// Makes an object.
Result compile(const Source& source, std::string_view options, const std::vector<Source>& headers,
               Target target = Target::gpu);
// Joins objects and libraries into a code object, or into a library with -create-library.
Result link(const std::vector<std::string>& binaries, std::string_view options, Target target = Target::gpu);

// Changes whenever the same source and options might give another binary.
std::string revision();

enum class BinaryKind : std::uint8_t { object, library, executable };

// Empty if the bytes are none of these.
std::optional<BinaryKind> kind_of(std::string_view binary);
std::optional<Target> target_of(std::string_view binary);

}  // namespace triveni::compiler
