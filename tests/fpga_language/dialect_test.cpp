#include <numeric>

#include "sim/fpga/listing.hpp"
#include "tests/fpga_language/built.hpp"

namespace triveni::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const fpga::Kernel& kernel_named(const fpga::Program& program, std::string_view name) {
  return program.kernels.at(std::ranges::find(program.kernels, name, &fpga::Kernel::name) - program.kernels.begin());
}

std::size_t count_of(const fpga::Kernel& kernel, fpga::Kind kind) {
  return std::ranges::count(kernel.nodes, kind, &fpga::Node::kind);
}

bool is_operation(const fpga::Node& node, std::string_view name) {
  return node.kind == fpga::Kind::operation && row_of(node.op).name == name;
}

std::size_t count_of(const fpga::Kernel& kernel, std::string_view name) {
  return std::ranges::count_if(kernel.nodes, [&](const fpga::Node& node) { return is_operation(node, name); });
}

// The most such operations on one path that does not go round a loop.
unsigned depth_of(const fpga::Kernel& kernel, std::string_view name) {
  std::vector<unsigned> depths;
  for (const fpga::Node& node : kernel.nodes) {
    unsigned depth = 0;
    for (const fpga::Value operand : node.operands)
      depth = std::max(depth, operand < depths.size() ? depths[operand] : 0);
    depths.push_back(depth + (is_operation(node, name) ? 1 : 0));
  }
  return std::ranges::max(depths);
}

TEST(Dialect, AttributesReachTheImage) {
  const Built built(R"(
    #if !defined ALTERA_CL || !defined cl_intel_channels
    #error
    #endif
    #define WIDTH 4
    __attribute((reqd_work_group_size(16, 2, 1))) __attribute((num_simd_work_items(WIDTH), num_compute_units(3)))
    void __kernel wide(global int* restrict p) {
      local int __attribute__((memory, numbanks(WIDTH), bankwidth(8), doublepump, numreadports(3), numwriteports(1))) tile[64];
      int task[4] __attribute__((register, numbanks(sizeof(short)))), memory = get_local_id(0), depth = p[0];
      tile[memory] = task[depth] = depth;
      barrier(CLK_LOCAL_MEM_FENCE);
      p[memory] = tile[depth] + task[memory];
    }
    kernel __attribute__((max_work_group_size(64), uses_global_work_offset(0)))
    void bounded(global int* p, local int* __attribute__((local_mem_size(512))) shared) { p[get_global_id(0)] = *shared; }
    __attribute__((task)) kernel void old(global int* p) { p[get_global_id(0)] = 1; }
    __attribute__((max_global_work_dim(0))) kernel void units(global int* p, global int* channel) {
      __pipelined_store(p, __prefetching_load(channel) + __burst_coalesced_cached_load(channel + 9, 1024));
      __burst_coalesced_store(p + 5, __fpga_reg(__pipelined_load(p + 20)) + __burst_coalesced_load(p + 30));
    })");
  const fpga::Program program = built.graphs();
  EXPECT_THAT(built.log(), IsEmpty());
  const std::string listing = listing_of(program);
  for (const char* expected :
       {"kernel wide, NDRange, lanes 4, compute units 3", "private task, bytes 16, register, numbanks 2",
        "local shared, bytes 512",
        "local tile, bytes 256, memory, numbanks 4, bankwidth 8, pumps 2, numreadports 3, numwriteports 1",
        "kernel old, single work-item", "kernel units, single work-item", "pipelined store p", "pipelined load p",
        "prefetching load channel", "cached load channel", "burst_coalesced store p", "burst_coalesced load p"}) {
    EXPECT_THAT(listing, HasSubstr(expected));
  }
  EXPECT_EQ(kernel_named(program, "wide").required_group_size, (std::array{16U, 2U, 1U}));
  EXPECT_EQ(kernel_named(program, "bounded").max_group_size, 64U);
  EXPECT_EQ(count_of(kernel_named(program, "bounded"), fpga::Kind::argument), 2U) << "it reads no offset";
}

TEST(Dialect, PragmasReachTheirLoops) {
  const Built built(R"(
    #define ALL
    kernel void k(global int* a, global int* b, int n) {
      #pragma ivdep
      #pragma unroll 4
      for (int i = 0; i < n; ++i) a[b[i]]++;
      #pragma ivdep array(a) safelen(2 * 4)
      #pragma ii 3
      while (n-- % 9) a[b[n]]++;
      #pragma max_concurrency 2
      #pragma disable_loop_pipelining
      #pragma nofusion
      do a[n] = 0; while (++n < b[0]);
      #pragma unroll ALL
      for (int i = 0; i < 10; ++i) a[i] += n;
      __attribute__((opencl_unroll_hint(2))) for (int i = 0; i < 10; ++i) b[i] += n;
      #pragma unroll
      for (int i = 0; i < n; ++i) b[i] = 0;
      #pragma ivdep
      a[0] = 1;
    }
    kernel void nest(global int* a, int n) {
      #pragma loop_coalesce
      for (int i = 0; i < n; ++i) for (int j = 0; j < n; ++j) for (int l = 0; l < n; ++l) a[i + j] += l;
    })",
                    "-cl-std=CL2.0");
  const fpga::Program program = built.graphs();
  const std::string listing = listing_of(program);
  for (const char* expected :
       {"loop, unrolled 4, ivdep +// program.cl:6", R"(loop, ii 3, ivdep array\(a\) safelen\(8\))",
        "loop, max_concurrency 2, not pipelined", "loop, trips 5, unrolled 2"}) {
    EXPECT_THAT(listing, ContainsRegex(expected));
  }
  EXPECT_EQ(kernel_named(program, "k").loops.size(), 5U);
  EXPECT_EQ(kernel_named(program, "nest").loops.size(), 1U);
  EXPECT_THAT(built.log(), HasSubstr("program.cl:18: warning: the loop is not unrolled"));
  EXPECT_THAT(built.log(), ContainsRegex("program.cl:19:[0-9]+: warning: no loop follows"));
}

TEST(Dialect, ChannelsCarryAnyTypeThroughAutorunKernels) {
  const Built built(R"(
    #pragma OPENCL EXTENSION cl_altera_channels : enable
    #pragma OPENCL EXTENSION cl_intel_channels : enable
    typedef struct { uchar tag; union { ushort narrow; ulong wide; }; float3 vector; } Parcel;
    channel Parcel chain[4] __attribute__((depth(2)));
    channel uint dealt[2][2] __attribute__((depth(8))), unused;
    kernel void source(global uint* p) {
      for (uint i = 0; i < 8; ++i) {
        write_channel_altera(chain[0], (Parcel){.tag = i, .wide = (ulong)p[i] << 32, .vector = 0.5f * i});
        while (!write_channel_nb_intel(dealt[1][i % 2], 1000 * i)) {}
        mem_fence(CLK_CHANNEL_MEM_FENCE);
      }
    }
    __attribute__((autorun, max_global_work_dim(0), num_compute_units(3))) kernel void pass() {
      Parcel parcel = read_channel_intel(chain[get_compute_id(0)]);
      parcel.tag += 10 * get_compute_id(0);
      write_channel_intel(chain[get_compute_id(0) + 1], parcel);
    }
    kernel void sink(global uint* p) {
      for (uint i = 0; i < 8; ++i) {
        const Parcel parcel = read_channel_altera(chain[3]);
        uint extra;
        for (bool valid = false; !valid;) extra = read_channel_nb_altera(dealt[1][i % 2], &valid);
        p[8 + i] = parcel.tag + (parcel.wide >> 32) + (uint)(2 * parcel.vector.z) + extra;
      }
    })");
  Words words(16);
  std::iota(words.begin(), words.end(), 100);
  words = built.run({"source", "sink"}, one_item, words);
  for (std::uint32_t at = 0; at < 8; ++at) EXPECT_EQ(words[8 + at], at + 30 + (100 + at) + at + 1000 * at);
  EXPECT_THAT(built.kernel_names(), ElementsAre("source", "sink"));
  EXPECT_THAT(listing_of(built.graphs()), HasSubstr("channel dealt[1][0], bits 32, depth 8"));
}

TEST(Dialect, AnyFunctionMayHaveLocalVariables) {
  const Built built(R"(
    uint last(void) { return 15; }
    typedef struct __attribute__((packed)) { local uint* pointer; } Unused;
    inline uint mirrored(uint* value) {
      local uint row[16];
      row[get_local_id(0)] = *value;
      barrier(CLK_LOCAL_MEM_FENCE);
      return row[last() - get_local_id(0)];
    }
    kernel void k(global uint* p) {
      uint own = get_global_id(0);
      p[get_global_id(0)] = mirrored(&own);
    })");
  EXPECT_THAT(built.kernel_names(), ElementsAre("k"));
  const Words words = built.run({"k"}, {});
  for (std::uint32_t at = 0; at < 64; ++at) EXPECT_EQ(words[at], at ^ 15);
}

TEST(Optimiser, UnrollsAsTheVendorsDoes) {
  const fpga::Program program = Built(R"(
    #define LOOP(name, trips, body) kernel void name(global float* restrict p, int n) { \
      for (int i = 0; i < trips; ++i) { body; } }
    LOOP(short_loop, 4, p[i] *= n)
    LOOP(long_loop, 5, p[i] *= n)
    LOOP(large_loop, 2, _Pragma("unroll") for (int j = 0; j < 32; ++j) p[i + 2 * j] *= n)
    kernel void partly(global float* p, int n) {
      #pragma unroll 8
      for (int i = 0; i < n; ++i) p[i] = 0;
    })")
                                    .graphs();
  EXPECT_THAT(kernel_named(program, "short_loop").loops, IsEmpty());
  EXPECT_EQ(kernel_named(program, "long_loop").loops.size(), 1U);
  EXPECT_EQ(kernel_named(program, "large_loop").loops.size(), 1U);
  EXPECT_EQ(kernel_named(program, "partly").loops.size(), 1U) << "there is no remainder loop";
  EXPECT_EQ(count_of(kernel_named(program, "partly"), fpga::Kind::store), 8U);
}

TEST(Options, NoCachingGivesPlainUnitsToLoadsThatChooseNone) {
  const char* source = R"(kernel void k(global int* p, constant int* table) {
    p[0] = p[p[1]] + table[p[2]] + __burst_coalesced_cached_load(p + 99, 1024);
  })";
  const auto count_hinted = [&](const char* options, fpga::Access::Hint hint) {
    return std::ranges::count(Built(source, options).graphs().kernels.front().accesses, hint, &fpga::Access::hint);
  };
  EXPECT_EQ(count_hinted("", fpga::Access::Hint::burst_coalesced), 0);
  for (const char* options : {"-nocaching", "--opt-arg -nocaching", "-opt-arg=-nocaching"}) {
    EXPECT_EQ(count_hinted(options, fpga::Access::Hint::burst_coalesced), 3) << options;
    EXPECT_EQ(count_hinted(options, fpga::Access::Hint::cached), 1) << options;
  }
}

TEST(Optimiser, KeepsEndlessLoopsThatDoNothingElse) {
  const fpga::Program program = Built(R"(
    kernel void always(global int* p) { for (;;) p[0]++; }
    kernel void sometimes(global int* p) { if (p[1] == 7) for (;;) {} p[0] = 1; }
    kernel void finite(global int* p) { for (int i = 0; i < p[0]; ++i) {} })")
                                    .graphs();
  EXPECT_EQ(count_of(kernel_named(program, "always"), fpga::Kind::loop), 1U);
  EXPECT_EQ(count_of(kernel_named(program, "sometimes"), fpga::Kind::loop), 1U);
  EXPECT_EQ(count_of(kernel_named(program, "finite"), fpga::Kind::loop), 0U);
}

TEST(Optimiser, MakesTreesOfFloatSumsOnlyIfRelaxed) {
  const char* source = R"(kernel void k(global float* p, global int* q) {
    float real = 0;
    int whole = 0;
    #pragma unroll
    for (int i = 0; i < 16; ++i) real += p[i], whole ^= q[i];
    *p = real, *q = whole;
  })";
  const fpga::Kernel strict = Built(source).graphs().kernels.front();
  const fpga::Kernel relaxed = Built(source, "--fp-relaxed").graphs().kernels.front();
  EXPECT_EQ(depth_of(strict, "float_add"), 16U);
  EXPECT_EQ(depth_of(strict, "bit_xor"), 4U);
  EXPECT_EQ(depth_of(relaxed, "float_add"), 4U);
  EXPECT_EQ(count_of(relaxed, "float_add"), 15U);
}

TEST(Optimiser, LeavesOneAdditionInTheRecurrenceOfAnUnrolledSum) {
  const fpga::Program program = Built(R"(
    #define SUM(name, trips, step) kernel void name(global int* restrict p, global int* restrict q, int n) { \
      int sum = 0; \
      _Pragma("unroll 8") for (int i = 0; i < trips; ++i) step; \
      *p = sum; }
    SUM(unknown_trips, n, sum += p[i])
    SUM(conditional, 800, if (q[i]) sum -= p[i]))")
                                    .graphs();
  for (const fpga::Kernel& kernel : program.kernels) {
    for (fpga::Value at = 0; at < kernel.nodes.size(); ++at) {
      if (kernel.nodes[at].kind != fpga::Kind::carry) continue;
      EXPECT_THAT(kernel.nodes[kernel.nodes[at].operands[1]].operands, ::testing::Contains(at)) << listing_of(program);
    }
    EXPECT_EQ(count_of(kernel, fpga::Kind::carry), 2U);
  }
}

TEST(Optimiser, CarriesWhatTheTripBeforeStoredUnlessAnotherStoreMayMeetIt) {
  const char* source = R"(
    #define SCAN(name, step) kernel void name(global uint* restrict p) { \
      const int n = 20 + p[0] % 50; \
      _Pragma("unroll 3") for (int i = 2; i < n; ++i) { step; } }
    SCAN(carried, p[i] = p[i - 1] * 3 + i)
    SCAN(carried_down, p[99 - 2 * i] = p[101 - 2 * i] + i)
    SCAN(too_far, p[i] = p[i - 2] + i)
    SCAN(conditional, const uint before = p[i - 1]; if (before & 1) p[i] = before + i)
    SCAN(disturbed, p[i] = p[i - 1] + i; p[i % 7 * 3] = 5))";
  expect_agreement(source, one_item);
  const fpga::Program program = Built(source, "-cl-std=CL2.0").graphs();
  for (const fpga::Kernel& kernel : program.kernels) {
    const auto body = std::ranges::find(kernel.nodes, fpga::Kind::loop, &fpga::Node::kind);
    const bool loads = std::ranges::count(body, kernel.nodes.end(), fpga::Kind::load, &fpga::Node::kind) != 0;
    EXPECT_NE(loads, kernel.name.starts_with("carried")) << kernel.name;
  }
}

TEST(Optimiser, BuildsNoMoreThanIsNeeded) {
  const fpga::Program program = Built(R"(
    kernel void shifts(global int* restrict p, int n) {
      int row[2000] = {};
      for (int i = 0; i < n; ++i) {
        #pragma unroll
        for (int j = 1999; j > 0; --j) row[j] = row[j - 1];
        row[0] = p[i];
        p[i] = row[1999] + row[1000];
      }
    }
    kernel void repeats(global uint* restrict p, global const uint* restrict q, uint n) {
      uint unread[300];
      unread[q[7]] = 1;
      *p = *q / 10;
      if (n > 1) p[1] = *q / 10 + *q * n;
      p[2] = *q * n;
    }
    kernel void chooses(global int* restrict a, global int* restrict b, global int* restrict out, int n) {
      *out = n ? *a : *b;
    })")
                                    .graphs();
  EXPECT_EQ(kernel_named(program, "shifts").private_bytes, 0U);
  EXPECT_EQ(count_of(kernel_named(program, "shifts"), fpga::Kind::load), 1U);
  const fpga::Kernel& repeats = kernel_named(program, "repeats");
  EXPECT_EQ(count_of(repeats, fpga::Kind::load), 1U);
  EXPECT_EQ(count_of(repeats, "divide"), 0U);
  EXPECT_EQ(count_of(repeats, "multiply"), 1U);
  EXPECT_THAT(kernel_named(program, "chooses").memories,
              ::testing::Each(::testing::Field(&fpga::Memory::is_restricted, true)));
}

}  // namespace
}  // namespace triveni::testing
