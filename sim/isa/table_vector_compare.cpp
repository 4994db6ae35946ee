// Vector comparisons. Each also has an "x" form, 16 opcodes on, that writes its mask to EXEC as well.
#include <fmt/core.h>

#include <cmath>

#include "sim/isa/float_math.hpp"
#include "sim/isa/vector_row.hpp"

namespace triveni::gcn {
namespace {

template <typename Operand>
struct ComparisonRows {
  OpcodeTable& table;
  unsigned first;
  const char* stem;
  const char* type;

  template <typename Meaning>
  void operator()(unsigned number, const char* condition, Meaning meaning) const {
    const VectorRows<Encoding::vopc> vopc{table};
    const Rate rate = sizeof(Operand) == 4 ? full_rate : eighth_rate;
    vopc(first + number, name("", condition), rate, meaning);
    vopc(first + number + 16, name("x", condition), rate, meaning).with_flags(flag::writes_exec);
  }

  std::string name(const char* form, const char* condition) const {
    return fmt::format("{}{}_{}_{}", stem, form, condition, type);
  }
};

template <typename T>
void add_relations(const ComparisonRows<T>& compare) {
  constexpr bool floating = std::is_floating_point_v<T>;
  compare(0, "f", [](T, T) { return false; });
  compare(1, "lt", [](T a, T b) { return a < b; });
  compare(2, "eq", [](T a, T b) { return a == b; });
  compare(3, "le", [](T a, T b) { return a <= b; });
  compare(4, "gt", [](T a, T b) { return a > b; });
  compare(5, floating ? "lg" : "ne", [](T a, T b) { return a < b || a > b; });
  compare(6, "ge", [](T a, T b) { return a >= b; });
  compare(floating ? 15 : 7, floating ? "tru" : "t", [](T, T) { return true; });
  if constexpr (floating) {
    compare(7, "o", [](T a, T b) { return !std::isunordered(a, b); });
    compare(8, "u", [](T a, T b) { return std::isunordered(a, b); });
    compare(9, "nge", [](T a, T b) { return !(a >= b); });
    compare(10, "nlg", [](T a, T b) { return !std::islessgreater(a, b); });
    compare(11, "ngt", [](T a, T b) { return !(a > b); });
    compare(12, "nle", [](T a, T b) { return !(a <= b); });
    compare(13, "neq", [](T a, T b) { return a != b; });
    compare(14, "nlt", [](T a, T b) { return !(a < b); });
  }
}

template <typename Float>
void add_class_test(const ComparisonRows<Float>& compare) {
  compare(0, "class", [](Float a, u32 classes) { return (classes >> class_of(a) & 1) != 0; });
}

}  // namespace

void add_vector_compare(OpcodeTable& table) {
  add_relations<float>({table, 0, "v_cmp", "f32"});
  add_relations<double>({table, 32, "v_cmp", "f64"});
  // These differ only in raising an exception for any NaN.
  add_relations<float>({table, 64, "v_cmps", "f32"});
  add_relations<double>({table, 96, "v_cmps", "f64"});
  add_relations<i32>({table, 128, "v_cmp", "i32"});
  add_class_test<float>({table, 136, "v_cmp", "f32"});
  add_relations<i64>({table, 160, "v_cmp", "i64"});
  add_class_test<double>({table, 168, "v_cmp", "f64"});
  add_relations<u32>({table, 192, "v_cmp", "u32"});
  add_relations<u64>({table, 224, "v_cmp", "u64"});
}

}  // namespace triveni::gcn
