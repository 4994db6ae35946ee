// The hardware behind a kernel's accesses.
#pragma once

#include "sim/synthesis/stages.hpp"

namespace triveni::fpga {

// Joins each stage's neighbouring accesses into units, and chooses the style of those that leave the chip.
void infer_units(Circuit& circuit, const Analysis& analysis);

// What an array does whose readers outnumber its ports.
enum class ScarcePorts : std::uint8_t { replicate, take_turns };

// Gives each array banks, pumps and replicas for its units, and those units their style.
void lay_out_rams(Circuit& circuit, const Analysis& analysis, ScarcePorts remedy);

}  // namespace triveni::fpga
