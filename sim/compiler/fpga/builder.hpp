// Adds nodes to a kernel's graph. It folds constants and simple logic as it goes, and makes no node twice.
#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "sim/fpga/graph.hpp"

namespace triveni::fpga {

// Whether a node's result is all that matters of it, and depends on its operands alone.
inline bool is_pure(const Node& node) { return node.kind <= Kind::operation; }

Operator operator_named(std::string_view name);

class Builder {
public:
  explicit Builder(std::vector<Node>& nodes) : nodes_(nodes) {}

  // Of the nodes that follow.
  void set_place(std::uint32_t place) { place_ = place; }

  Node& operator[](Value value) { return nodes_[value]; }
  unsigned bits_of(Value value) const { return nodes_[value].bits; }
  std::optional<std::uint64_t> known(Value value) const;
  std::int64_t as_signed(std::uint64_t number, Value like) const;
  // Its operands, if the value is that operation.
  std::optional<std::array<Value, 4>> match(Value value, std::string_view name) const;

  Value append(Kind kind, unsigned bits, std::uint64_t immediate = 0, std::initializer_list<Value> operands = {});
  Value constant(std::uint64_t number, unsigned bits);
  Value operate(std::string_view name, unsigned bits, Value a, Value b = no_value, Value c = no_value);

  // These are as wide as `a`.
  Value apply(std::string_view name, Value a, Value b) { return operate(name, bits_of(a), a, b); }
  Value with(std::string_view name, Value a, std::uint64_t b) { return apply(name, a, constant(b, bits_of(a))); }

  Value test(std::string_view name, Value a, Value b) { return operate(name, 1, a, b); }
  Value equals(Value a, std::uint64_t b) { return test("equal", a, constant(b, bits_of(a))); }
  Value both(Value a, Value b) { return apply("bit_and", a, b); }
  Value either(Value a, Value b) { return apply("bit_or", a, b); }
  Value inverse(Value a) { return with("bit_xor", a, ~std::uint64_t{0}); }
  Value select(Value condition, Value a, Value b) { return operate("select", bits_of(a), condition, a, b); }
  Value resize(Value a, unsigned bits) { return operate("zero_extend", bits, a); }
  Value resize_signed(Value a, unsigned bits) { return operate("sign_extend", bits, a); }

private:
  std::optional<Value> simplified(std::string_view name, unsigned bits, Value a, Value b, Value c);
  std::optional<Value> simplified_with(std::string_view name, Value a, std::uint64_t b);
  std::optional<Value> simplified_logic(std::string_view name, Value a, Value b);
  std::optional<Value> simplified_selection(Value condition, Value a, Value b);
  std::optional<Value> simplified_resizing(std::string_view name, Value a, unsigned bits);
  bool are_opposite(Value a, Value b) const;

  std::vector<Node>& nodes_;
  std::uint32_t place_ = 0;
  std::map<std::array<std::uint64_t, 3>, Value> made_;
};

}  // namespace triveni::fpga
