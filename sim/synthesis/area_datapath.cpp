// The parts of a pipeline's operators, and of the registers and FIFOs between them.

#include <algorithm>
#include <bit>

#include "sim/synthesis/area.hpp"

namespace triveni::fpga {
namespace {

class DatapathBill {
public:
  DatapathBill(Bill& bill, const Circuit& circuit, const std::vector<std::uint8_t>& bits, Family family)
      : bill_(bill), circuit_(circuit), nodes_(circuit.graph.nodes), family_(family), bits_(bits) {}

  void add_all() {
    for (Value value = 0; value < nodes_.size(); ++value) {
      const Node& node = nodes_[value];
      if (node.kind == Kind::operation) add_operator(value);
      if (node.kind == Kind::carry) add_carry(value);
      if (node.kind == Kind::argument) add(Part::register_bit, bits_[value], value);
    }
  }

private:
  Bill& bill_;
  const Circuit& circuit_;
  const std::vector<Node>& nodes_;
  Family family_;
  const std::vector<std::uint8_t>& bits_;

  void add(Part part, double count, Value value) { bill_.add(part, count, nodes_[value].place); }
  bool is_constant(Value value) const { return value != no_value && nodes_[value].kind == Kind::constant; }

  // A carry that stands for several is a piece of a shift register.
  void add_carry(Value value) {
    add(Part::carry_bit, bits_[value], value);
    add_queue(bill_, nodes_[value].immediate - 1, bits_[value], nodes_[value].place);
  }

  void add_multiplier(Value value) {
    constexpr unsigned multiplier_bits = 18;
    const Node& node = nodes_[value];
    Part part = Part::multiplier;
    double pieces = 1;
    for (const Value factor : {node.operands[0], node.operands[1]}) {
      pieces *= ceil_div(bits_[factor], multiplier_bits);
      if (!is_constant(factor)) continue;
      if (std::has_single_bit(nodes_[factor].immediate)) return;
      part = Part::constant_multiplier;
    }
    add(part, pieces, value);
  }

  void add_operator(Value value) {
    const Node& node = nodes_[value];
    const double bits = bits_[value];
    if (bits == 0) return;
    const double operand_bits = bits_[node.operands[0]];
    const bool by_constant = is_constant(node.operands[1]);
    // Against single precision, a part that adds grows with the width, and one that multiplies with its square.
    const double wider = std::max(node.bits, nodes_[node.operands[0]].bits) / 32.0;
    const double square = wider * wider;
    switch (row_of(node.op).cost) {
      case CostClass::wiring: break;
      case CostClass::logic: add(Part::logic_bit, by_constant ? 0 : bits, value); break;
      case CostClass::select: add(Part::logic_bit, bits, value); break;
      case CostClass::add: add(Part::adder_bit, bits, value); break;
      case CostClass::compare: add(by_constant ? Part::logic_bit : Part::adder_bit, operand_bits, value); break;
      case CostClass::shift: add(Part::logic_bit, by_constant ? 0 : bits * std::bit_width(node.bits), value); break;
      case CostClass::count_bits: add(Part::adder_bit, operand_bits, value); break;
      case CostClass::multiply: add_multiplier(value); break;
      case CostClass::divide:  // by a constant, it is a multiplication by the reciprocal
        add(by_constant ? Part::constant_multiplier : Part::divider, square * (by_constant ? 4 : 1), value);
        break;
      case CostClass::float_add: add_float_adder(value, wider); break;
      case CostClass::float_multiply:
        if (!(circuit_.placements[value].fused && is_hard(wider))) add(Part::float_multiplier, square, value);
        break;
      case CostClass::float_fused:
        add_float_adder(value, wider);
        if (!is_hard(wider)) add(Part::float_multiplier, square, value);
        break;
      case CostClass::float_compare: add(Part::float_comparator, wider, value); break;
      case CostClass::float_divide: add(Part::float_divider, square, value); break;
      case CostClass::square_root: add(Part::square_root, square, value); break;
      case CostClass::float_round:
      case CostClass::to_float:
      case CostClass::from_float:
      case CostClass::float_resize: add(Part::float_converter, wider, value); break;
      case CostClass::exponential: add(Part::exponential, square, value); break;
      case CostClass::trigonometric: add(Part::exponential, 2 * square, value); break;  // it first reduces the range
      case CostClass::power: add(Part::exponential, 3 * square, value); break;  // a logarithm, and a wider exponential
    }
  }

  // Arria 10's DSP blocks add and multiply in single precision.
  bool is_hard(double wider) const { return family_ == Family::arria_10 && wider <= 1; }

  void add_float_adder(Value value, double wider) {
    add(is_hard(wider) ? Part::hard_float_adder : Part::float_adder, wider, value);
  }
};

}  // namespace

void add_datapath(Bill& bill, const Circuit& circuit, const std::vector<std::uint8_t>& bits, Family family) {
  DatapathBill(bill, circuit, bits, family).add_all();
}

}  // namespace triveni::fpga
