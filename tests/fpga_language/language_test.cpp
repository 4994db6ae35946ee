#include <bit>
#include <cmath>

#include "tests/fpga_language/built.hpp"
#include "tests/support/barrier_kernels.hpp"

namespace triveni::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

TEST(Language, AwkwardBarriersAgreeWithTheCpu) { expect_agreement(awkward_kernels); }

TEST(Language, ItemsKnowTheirPlaceInTheGrid) {
  expect_agreement(R"(
    kernel void k(global uint* cells) {
      global uint* out = cells + 30 * get_global_linear_id();
      for (uint axis = 0; axis < 3; ++axis) {
        vstore8((uint8)(get_global_id(axis), get_local_id(axis), get_group_id(axis), get_global_size(axis),
                        get_local_size(axis), get_local_linear_id(), get_num_groups(axis), get_global_offset(axis)),
                axis, out);
      }
      out[24] = get_work_dim() + 10 * get_local_size(cells[4000] | 4) + 100 * get_global_id(7);
    })",
                   {{6, 4, 4}, {3, 2, 2}, {100, 20, 3}});
}

TEST(Language, PointersStructuresAndAtomicsAgreeWithTheCpu) {
  expect_agreement(R"(
    #define ID get_global_id(0)
    typedef struct { char tag; short3 pair; union { double real; uchar bytes[8]; }; uint row[70]; } Record;
    global uint counter = 40;
    global uint* global pointer = &counter;
    constant char* constant names[] = {"first", "second"};
    constant uint odd[] = {1, 3, 5, 7}, even[] = {0, 2, 4, 6};

    uint kind(uint* p) { return (to_global(p) != 0) + 2 * (to_local(p) != 0) + 4 * (to_private(p) != 0) + 8 * *p; }
    kernel void spaces(global uint* cells) {
      local uint shared;
      uint own = shared = 3;
      uint* choices[] = {cells + 999, &shared, &own, pointer};
      uint (^place)(uint) = ^(uint step) { return (uint)ID * step + own; };
      cells[place(2)] = kind(choices[ID % 4]) + names[ID % 2][ID % 5] + (ID & 8 ? odd : even)[ID % 4];
    }
    Record changed(Record record, uint by) {
      record.row[by % 70] += record.bytes[by % 8] + record.pair.z;
      return record;
    }
    kernel void records(global uint* cells) {
      global Record* record = (global Record*)cells + ID;
      if (ID < 40) *record = changed(*record, record->row[0]);
    }
    kernel void swapped_arrays(global uint* cells) {
      uint first[5] = {}, second[5] = {ID, 2, 3}, *from = first, *to = second;
      for (uint round = 0; round < cells[ID] % 7; ++round) {
        uint* const old = from;
        from = to, to = old;
        for (int at = 0; at < 5; ++at) to[at] += from[(at + 1) % 5];
      }
      cells[ID] = to[ID % 5];
    }
    kernel void unaligned(global uint* cells) {
      global uchar* bytes = (global uchar*)(cells + 16 * ID);
      vstore3(vload3(0, bytes + 1 + ID % 7).zxy, 0, bytes + 21);
      vstore_half2_rtz(convert_float2(vload2(0, bytes)) / 3, 10, (global half*)bytes);
    }
    kernel void atomics(global atomic_uint* cells) {
      local uint total;
      total = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_add(&total, ID);
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_fetch_sub(cells, total);
      atomic_fetch_min_explicit((global atomic_int*)cells + 1, -ID * 30000000, memory_order_relaxed);
      atomic_fetch_xor((global atomic_ulong*)cells + 2, (ulong)ID << 29 | 1);
      uint seen = atomic_load_explicit(cells + 6, memory_order_acquire, memory_scope_device);
      while (!atomic_compare_exchange_weak(cells + 6, &seen, seen * 3)) {}
      atomic_store(cells + 300 + ID, as_uint(atomic_exchange((global atomic_float*)cells + 400 + ID, 1.5f)));
    }
    kernel void conversions(global uint* cells) {
      global uint* out = cells + 100 + 16 * ID;
      const long big = (long)(int)cells[ID] << ID % 31;
      const float real = (int)cells[ID] / 4096.0f;
      vstore4(as_uint4((float4)(convert_float_rtz(big), convert_float_rtp(big), convert_float_rtn((ulong)big),
                                convert_float_rtn(big / 3.0))), 0, out);
      vstore4((uint4)(convert_int_rte(real), convert_short_sat_rtp(real), convert_uint_sat(real * 1e5f),
                      convert_long_rtn(real * 0x1p20) >> 9), 1, out);
    })");
}

// Each function's result is compared with the CPU device's, whose algorithms are its own.
TEST(Language, EveryMathsFunctionIsCloseToTheCpus) {
  const std::vector<std::string> calls{"acos(u)",
                                       "acosh(1 + p)",
                                       "acospi(u)",
                                       "asin(u)",
                                       "asinh(x)",
                                       "asinpi(u)",
                                       "atan(x)",
                                       "atan2(x, u)",
                                       "atan2pi(x, u)",
                                       "atanh(u)",
                                       "atanpi(x)",
                                       "cbrt(x)",
                                       "ceil(x)",
                                       "copysign(p, x)",
                                       "cos(x)",
                                       "cosh(x)",
                                       "cospi(x)",
                                       "erf(u)",
                                       "erfc(u)",
                                       "exp(x)",
                                       "exp2(x)",
                                       "exp10(u)",
                                       "expm1(u)",
                                       "fdim(x, u)",
                                       "floor(x)",
                                       "fma(x, u, p)",
                                       "fmod(x, u)",
                                       "fract(x, &r)",
                                       "frexp(x, &n)",
                                       "hypot(x, u)",
                                       "ilogb(x)",
                                       "ldexp(x, 5)",
                                       "lgamma(p + 3)",
                                       "lgamma_r(x, &n)",
                                       "log(p)",
                                       "log2(p)",
                                       "log10(p)",
                                       "log1p(p)",
                                       "logb(x)",
                                       "maxmag(x, p)",
                                       "minmag(x, p)",
                                       "modf(x, &r)",
                                       "nextafter(x, u)",
                                       "pow(p, u)",
                                       "pown(x, 3)",
                                       "powr(p, u)",
                                       "remainder(x, u)",
                                       "remquo(x, u, &n)",
                                       "rint(x)",
                                       "rootn(x, 3)",
                                       "round(x)",
                                       "rsqrt(p)",
                                       "sin(x)",
                                       "sincos(x, &r)",
                                       "sinh(x)",
                                       "sinpi(x)",
                                       "sqrt(p)",
                                       "tan(u)",
                                       "tanh(x)",
                                       "tanpi(u)",
                                       "tgamma(p)",
                                       "trunc(x)",
                                       "sign(x)",
                                       "clamp(x, u, p + 1)",
                                       "smoothstep(-p, p, u)",
                                       "length((double2)(x, u))",
                                       "normalize((double3)(x, u, p)).y",
                                       "isnormal(x) + 2 * signbit(x)"};
  std::string source = R"(kernel void k(global float* cells) {
    const int id = get_global_id(0);
    const double x = id * 0.77 - 5.9, u = id / 8.5 - 0.9, p = id * 0.4 + 0.3;
    global float* out = cells + 128 * id;)";
  for (const std::string& call : calls)
    source += fmt::format("{{ double r = 0; int n = 0; *out++ = {}; out[-1] += r + n % 8; }}\n", call);
  source += "}";
  const auto results = [&](cl_device_type type) { return Built(source, "", type).run({"k"}, {{16, 1, 1}}); };
  const Words actual = results(CL_DEVICE_TYPE_ACCELERATOR);
  const Words expected = results(CL_DEVICE_TYPE_CPU);
  for (std::size_t at = 0; at < 16 * calls.size(); ++at) {
    const std::size_t word = at % 16 * 128 + at / 16;
    const auto right = std::bit_cast<float>(expected[word]);
    EXPECT_NEAR(std::bit_cast<float>(actual[word]), right, 1e-6 * std::fabs(right)) << calls[at / 16];
  }
}

TEST(Language, DoublesKeepTheirDenormalsAndDivisionNeverTraps) {
  const Built built(R"(kernel void k(global int* p) {
    const int zero = p[0], lowest = p[1];
    vstore2(as_int2(as_double((long)zero + 6) * 0.5), 0, p);
    p[2] = lowest / (zero - 1);
    p[3] = lowest / zero + lowest % zero;
  })");
  EXPECT_THAT(built.run({"k"}, one_item, {0, 0x8000'0000, 0, 0}),
              ::testing::ElementsAre(3, 0, 0x8000'0000, ::testing::_));
}

TEST(Language, PrintfReachesTheHost) {
  const Built built(R"(kernel void k(global int* p) {
    for (int at = 0; at < p[0]; ++at) printf("%s %d %.1f %v2hlx\n", "row", at, at * 0.5f, (int2)(at, 255));
  })");
  ::testing::internal::CaptureStdout();
  built.run({"k"}, one_item, {2});
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), "row 0 0.0 0,ff\nrow 1 0.5 1,ff\n");
}

TEST(Language, WhatCannotBeBuiltIsRefusedWithItsLine) {
  const std::vector<std::pair<const char*, const char*>> faults{
      {"int f(int n) {\nreturn n ? f(n - 1) * n : 1; } kernel void k(global int* p) { *p = f(*p); }", "f calls itself"},
      {"int f(int); kernel void k(global int* p) {\n*p = f(*p); }", "the function f is not defined"},
      {"channel int c; kernel void a() { write_channel_intel(c, 1); }\nkernel void b() { write_channel_intel(c, 2); }",
       "kernel b writes channel c, which kernel a also writes at program.cl:1"},
      {"channel int c[2]; kernel void k() {\nwrite_channel_intel(c[2], 1); }", "outside the array of channels"},
      {"constant int c = 0; kernel void k() {\nwrite_channel_intel(c, 1); }", "not a channel"},
      {"channel int c __attribute__((io(\"eth\"))); kernel void k() {\nread_channel_intel(c); }", "I/O channel"},
      {"\n__attribute__((autorun)) kernel void k(int n) {}", "an autorun kernel has no arguments"},
      {"\n__attribute__((num_compute_units(0))) kernel void k() {}", "num_compute_units of k must be from 1"},
      {"kernel void k(global int* p) { _Pragma(\"unroll\")\nfor (int i = 0; i < 1 << 24; ++i) p[i] = i; }",
       "copies of this loop"},
      {"kernel void k(global int* p) {\nint huge[1 << 27]; huge[p[0]] = 1; p[1] = huge[p[2]]; }", "with huge"},
      {"kernel void k(global int* p) { _Pragma(\"unroll 2000\")\nwhile (*p) *p++ = 1; }", "at most 1024 copies"},
      {"kernel void k(write_only pipe int p) { int x = 0;\nwrite_pipe(p, &x); }", "no pipes; use a channel"},
  };
  for (const auto& [source, cause] : faults) {
    const Built built(source, "-cl-std=CL2.0");
    EXPECT_FALSE(built.succeeded()) << source;
    EXPECT_THAT(built.log(), AllOf(HasSubstr("program.cl:2: error: "), HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace triveni::testing
