#include "sim/driver/focus/data_flow.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "sim/compiler/client.hpp"

namespace triveni::driver {
namespace {

// The arrays a, b and c by their letters, and ? for memory that may be anywhere.
struct FlowCase {
  const char* body;
  const char* steering;
  const char* writes;
};

constexpr std::array flow_cases{
    FlowCase{"c[i] = a[i] * b[i];", "", "c"},
    FlowCase{"if (i < n) for (int k = 0; k < n; ++k) c[i] += max(a[i * n + k], b[k]);", "", "c"},
    FlowCase{"c[i] = as_int(as_float(a[i]) / exp(as_float(b[i])));", "", "c"},
    FlowCase{"c[i] = b[a[i]];", "a", "c"},
    FlowCase{"if (a[i] > 0) c[i] = b[i];", "a", "c"},
    FlowCase{"for (int k = 0; k < a[0]; ++k) c[k] ^= b[i];", "a", "c"},
    FlowCase{"int k; if (i & 1) { k = a[i]; c[0] = 1; } else { k = n; c[i] = 2; } c[k + 1] = b[i];", "a", "c"},
    FlowCase{"if (i % n) c[i * n] = a[i] * a[i + n] + a[i - n]; else b[i + 1] = a[n];", "", "bc"},
    FlowCase{"int k = a[i]; if (i % n) c[i] = b[i] * b[i + n]; else b[k] = c[n]; c[0] = 1;", "a", "bc"},
    FlowCase{"int k = n; if (i % n) k = a[i] * a[i + n]; else b[k] = c[n]; c[k] = 1;", "a", "bc"},
    FlowCase{"int k = n; if (i % n) c[i] = b[i] * b[i + n]; else k = a[i] * a[i + n]; c[k] = 1;", "a", "c"},
    FlowCase{"int k = n; for (int r = 0; r < n; ++r) { c[k] = b[r]; k = a[r]; }", "a", "c"},
    FlowCase{"local int t[64]; t[i % 64] = a[i]; barrier(CLK_LOCAL_MEM_FENCE); c[i] = t[n];", "", "c"},
    FlowCase{"local int t[64]; t[i % 64] = a[i]; barrier(CLK_LOCAL_MEM_FENCE); c[t[n]] = b[i];", "a", "c"},
    FlowCase{"int t[200]; for (int k = 0; k < n; ++k) t[k] = a[k]; c[t[i]] = b[i];", "a", "c"},
    FlowCase{"int8 t = vload8(0, a); c[t[n & 7]] = b[i];", "a", "c"},
    FlowCase{"atomic_add(c, a[i]);", "", "c"},
    FlowCase{"c[atomic_inc(b)] = n;", "b", "bc"},
    FlowCase{"(n > 0 ? b : c)[i] = a[i];", "", "bc"},
    FlowCase{"*((global int* global*)a)[i] = b[i];", "a", "?"},
};

std::string letters_of(Places places, const DataFlow& flow) {
  std::string letters;
  for (std::size_t index = 0; index < 3; ++index) {
    if ((places & flow.pointers.at(index).place) != 0) letters += static_cast<char>('a' + index);
  }
  return (places & place::anywhere) != 0 ? letters + "?" : letters;
}

TEST(DataFlow, FindsTheArraysThatSteerAKernel) {
  std::string source;
  for (std::size_t index = 0; index < flow_cases.size(); ++index) {
    source += fmt::format(
        "kernel void k{}(global int* a, int n, global int* b, global int* c) {{ int i = get_global_id(0); {} }}\n",
        index, flow_cases[index].body);
  }
  const compiler::Result built = compiler::build({"flows.cl", source}, "");
  ASSERT_TRUE(built.succeeded()) << built.log;
  const gcn::CodeObject code(built.binary);
  for (std::size_t index = 0; index < flow_cases.size(); ++index) {
    const DataFlow flow = trace_data_flow(code, *code.find_kernel(fmt::format("k{}", index)));
    EXPECT_EQ(letters_of(flow.steering, flow), flow_cases[index].steering) << flow_cases[index].body;
    EXPECT_EQ(letters_of(flow.writes, flow), flow_cases[index].writes) << flow_cases[index].body;
  }
}

}  // namespace
}  // namespace triveni::driver
