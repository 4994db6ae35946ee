// The rules of graph.hpp, checked. Synthesis and the fabric trust a program that keeps them.
#pragma once

#include <cstdint>

#include "sim/fpga/graph.hpp"

namespace triveni::fpga {

namespace limits {

inline constexpr std::uint64_t kernels = 4096;
inline constexpr std::uint64_t nodes = 1 << 22;  // in a program, counted once for each lane and compute unit
inline constexpr std::uint64_t loop_depth = 64;
inline constexpr std::uint64_t lanes = 64;
inline constexpr std::uint64_t compute_units = 1024;
inline constexpr std::uint64_t group_size = 1 << 30;
inline constexpr std::uint64_t argument_bytes = 1 << 20;
inline constexpr std::uint64_t memory_bytes = 1 << 28;  // of an array, a cache, or the program's data
inline constexpr std::uint64_t banks = 1 << 16;         // also a bank's width in bytes, and a memory's ports
inline constexpr std::uint64_t channels = 1 << 16;
inline constexpr std::uint64_t channel_words = 1 << 12;
inline constexpr std::uint64_t channel_depth = 1 << 26;
inline constexpr std::uint64_t interval = 1 << 20;

}  // namespace limits

// Throws an Error that names the first rule that is broken, and where.
void validate(const Program& program);

}  // namespace triveni::fpga
