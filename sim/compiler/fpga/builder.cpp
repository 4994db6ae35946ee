#include "sim/compiler/fpga/builder.hpp"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <bit>

#include "sim/core/error.hpp"
#include "sim/fpga/validation.hpp"

namespace triveni::fpga {
namespace {

std::uint64_t all_ones(unsigned bits) { return llvm::maskTrailingOnes<std::uint64_t>(bits); }

bool is_associative(std::string_view name) { return name == "add" || name == "multiply" || name.starts_with("bit_"); }

}  // namespace

Operator operator_named(std::string_view name) { return find_operator(name).value(); }

std::optional<std::uint64_t> Builder::known(Value value) const {
  if (value == no_value || nodes_[value].kind != Kind::constant) return std::nullopt;
  return nodes_[value].immediate;
}

std::int64_t Builder::as_signed(std::uint64_t number, Value like) const {
  return llvm::SignExtend64(number, bits_of(like));
}

std::optional<std::array<Value, 4>> Builder::match(Value value, std::string_view name) const {
  const Node& node = nodes_[value];
  if (node.kind != Kind::operation || row_of(node.op).name != name) return std::nullopt;
  return node.operands;
}

Value Builder::append(Kind kind, unsigned bits, std::uint64_t immediate, std::initializer_list<Value> operands) {
  Node node{.kind = kind, .bits = static_cast<std::uint8_t>(bits), .immediate = immediate, .place = place_};
  std::ranges::copy(operands, node.operands.begin());
  if (is_pure(node)) {
    const auto pair = [](std::uint64_t high, std::uint64_t low) { return high << 32 | low; };
    const std::array key{pair(node.operands[0], node.operands[1]),
                         pair(node.operands[2], bits << 8 | static_cast<unsigned>(kind)), immediate};
    const auto [entry, is_new] = made_.try_emplace(key, nodes_.size());
    if (!is_new) return entry->second;
  }
  if (kind == Kind::operation) node.op = static_cast<Operator>(std::exchange(node.immediate, 0));
  if (nodes_.size() == limits::nodes) throw Error("a kernel has more than {} operations", limits::nodes);
  nodes_.push_back(node);
  return nodes_.size() - 1;
}

Value Builder::constant(std::uint64_t number, unsigned bits) {
  return append(Kind::constant, bits, number & all_ones(bits));
}

Value Builder::operate(std::string_view name, unsigned bits, Value a, Value b, Value c) {
  const Operator op = operator_named(name);
  if (row_of(op).function_for(bits_of(a), bits) == nullptr) {
    throw Error("the fabric has no {} of {} bits", row_of(op).description, bits_of(a));
  }
  if (known(a) && (b == no_value || known(b)) && (c == no_value || known(c))) {
    return constant(evaluate(op, bits_of(a), bits, *known(a), known(b).value_or(0), known(c).value_or(0)), bits);
  }
  // A constant goes last.
  if (is_associative(name) && (known(a) || (!known(b) && a > b))) std::swap(a, b);
  if (const auto simpler = simplified(name, bits, a, b, c)) return *simpler;
  return append(Kind::operation, bits, static_cast<std::uint64_t>(op), {a, b, c});
}

std::optional<Value> Builder::simplified(std::string_view name, unsigned bits, Value a, Value b, Value c) {
  if (name == "select") return simplified_selection(a, b, c);
  if (name == "zero_extend" || name == "sign_extend") return simplified_resizing(name, a, bits);
  if (const auto number = known(b)) return simplified_with(name, a, *number);
  if (name != "bit_and" && name != "bit_or") return std::nullopt;
  if (a == b) return a;
  const auto simpler = simplified_logic(name, a, b);
  return simpler ? simpler : simplified_logic(name, b, a);
}

std::optional<Value> Builder::simplified_with(std::string_view name, Value a, std::uint64_t b) {
  const unsigned bits = bits_of(a);
  if (name == "subtract") return with("add", a, -b);
  if (b == 0 && (name == "multiply" || name == "bit_and")) return constant(0, bits);
  if (b == 0 && (is_associative(name) || name.starts_with("shift_"))) return a;
  if (b == all_ones(bits) && name == "bit_and") return a;
  if (b == all_ones(bits) && name == "bit_or") return constant(b, bits);
  if (name == "multiply" && std::has_single_bit(b)) return with("shift_left", a, std::countr_zero(b));
  if (const auto inner = match(a, name); inner && is_associative(name) && known((*inner)[1])) {
    return apply(name, (*inner)[0], with(name, (*inner)[1], b));
  }
  // This is how LLVM writes an extension of a value's low bits.
  if (const auto raised = match(a, "shift_left"); raised && name == "shift_right_signed" && b < bits) {
    if (known((*raised)[1]) == b) return resize_signed(resize((*raised)[0], bits - b), bits);
  }
  return std::nullopt;
}

bool Builder::are_opposite(Value a, Value b) const {
  const auto inverts = [&](Value outer, Value inner) {
    const auto operands = match(outer, "bit_xor");
    return operands && (*operands)[0] == inner && known((*operands)[1]) == all_ones(bits_of(outer));
  };
  return inverts(a, b) || inverts(b, a);
}

// The comments are for `or`. The same holds with `and` and `or` exchanged.
std::optional<Value> Builder::simplified_logic(std::string_view name, Value a, Value b) {
  const std::string_view dual = name == "bit_or" ? "bit_and" : "bit_or";
  if (are_opposite(a, b)) return constant(name == "bit_or" ? ~std::uint64_t{0} : 0, bits_of(a));
  if (const auto same = match(b, name); same && std::ranges::count(*same, a) != 0) return b;
  const auto inner = match(b, dual);
  if (!inner) return std::nullopt;
  const auto other = match(a, dual);
  for (const auto& [x, y] : {std::pair((*inner)[0], (*inner)[1]), std::pair((*inner)[1], (*inner)[0])}) {
    if (x == a) return a;                              // a | a & y
    if (are_opposite(x, a)) return apply(name, a, y);  // a | ~a & y
    if (!other || std::ranges::count(*other, x) == 0) continue;
    if (are_opposite((*other)[(*other)[0] == x ? 1 : 0], y)) return x;  // x & ~y | x & y
  }
  return std::nullopt;
}

std::optional<Value> Builder::simplified_selection(Value condition, Value a, Value b) {
  if (const auto chosen = known(condition)) return *chosen != 0 ? a : b;
  if (a == b) return a;
  if (const auto inverted = match(condition, "bit_xor"); inverted && known((*inverted)[1])) {
    return select((*inverted)[0], b, a);
  }
  if (bits_of(a) != 1) return std::nullopt;
  if (known(a)) return known(a) == 1 ? either(condition, b) : both(inverse(condition), b);
  if (known(b)) return known(b) == 1 ? either(inverse(condition), a) : both(condition, a);
  return std::nullopt;
}

std::optional<Value> Builder::simplified_resizing(std::string_view name, Value a, unsigned bits) {
  if (bits == bits_of(a)) return a;
  const bool narrows = bits < bits_of(a);
  if (narrows && name == "sign_extend") return resize(a, bits);
  for (const std::string_view before : {"zero_extend", "sign_extend"}) {
    const auto inner = match(a, before);
    if (!inner) continue;
    const bool widened = bits_of((*inner)[0]) < bits_of(a);
    if (narrows || (widened && (before == name || before == "zero_extend"))) return operate(before, bits, (*inner)[0]);
  }
  return std::nullopt;
}

}  // namespace triveni::fpga
