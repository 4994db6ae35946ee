// The fabric's operators. One row gives an operator's name, its kind of hardware and its meaning, which the compiler
// uses to fold constants and the fabric to run.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace triveni::fpga {

// Operators of one class cost the same time and area at the same width.
enum class CostClass : std::uint8_t {
  wiring,  // changes of width, and a float's sign
  logic,
  select,
  add,
  compare,
  shift,  // by a constant, it is wiring
  count_bits,
  multiply,
  divide,
  float_add,
  float_multiply,
  float_fused,
  float_compare,  // also minimum and maximum
  float_divide,
  square_root,
  float_round,  // also what only moves or reads the exponent
  to_float,
  from_float,
  float_resize,
  exponential,  // also logarithms
  trigonometric,
  power,  // also remainders and special functions
};

// An operator's row in the table. An image stores names, so rows may come and go.
enum class Operator : std::uint16_t {
  // Those that synthesis reasons about. The others are known by their names alone.
  add,
  subtract,
  multiply,
  shift_left,
  bit_and,
  bit_or,
  select,       // [condition, if 1, if 0]
  zero_extend,  // also truncates
  sign_extend,
};

// One step of the fabric's threaded code. It works on an array of wires, and goes on to the step after it.
struct Step;
// Returns the step at which the code has stopped.
using StepFunction = const Step* (*)(const Step* step, std::uint64_t* wires);

struct Step {
  StepFunction run = nullptr;
  std::uint32_t result = 0;
  std::uint32_t a = 0;
  std::uint32_t b = 0;
  std::uint32_t c = 0;
  // An operator's result is masked with this, and a signed operand extended from the bit that `spare_bits` leaves.
  union {
    struct {
      std::uint8_t spare_bits;         // 64 less the width of `a`
      std::uint8_t result_spare_bits;  // 64 less the width of the result
    } widths;
    void* context = nullptr;  // of a step that is no operator
  };
};

// Ends a step function.
#define TRIVENI_NEXT_STEP(step, wires) [[clang::musttail]] return (step)[1].run((step) + 1, wires)

struct OperatorRow {
  std::string_view name;
  std::string_view description;  // for reports, such as "float addition"
  std::uint8_t arity = 0;
  CostClass cost = CostClass::logic;
  // Null if the operator has no form of these widths. No operand's value makes one trap.
  StepFunction (*function_for)(unsigned first_operand_bits, unsigned result_bits) = nullptr;
};

const OperatorRow& row_of(Operator op);
std::optional<Operator> find_operator(std::string_view name);

// The step that computes an operator of valid widths. The caller fills in the wires.
Step make_step(Operator op, unsigned first_operand_bits, unsigned result_bits);
std::uint64_t evaluate(Operator op, unsigned first_operand_bits, unsigned result_bits, std::uint64_t a, std::uint64_t b,
                       std::uint64_t c);

}  // namespace triveni::fpga
