#include <array>

#include "tests/opencl/fixture.hpp"

namespace triveni::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Kernels = OpenCl;

TEST_F(Kernels, TakesArgumentsOfEveryKind) {
  cl_kernel kernel = kernel_of(R"(
    typedef struct { char tag; float4 vector; } Pair;
    kernel void k(global int* out, char small, Pair pair, int3 three, global int* none, local char* a, local long* b) {
      volatile local int own[3];
      own[2] = 5, a[2] = 6, b[0] = 7;
      barrier(CLK_LOCAL_MEM_FENCE);
      vstore8((int8)(small, pair.tag, pair.vector.w, three.z, none == 0, own[2], a[2], b[0]), 0, out);
    })");
  const struct {
    cl_char tag = 2;
    cl_float4 vector{{0, 0, 0, 3}};
  } pair;
  cl_mem out = buffer_of(std::vector(8, 0));
  with(kernel, out, cl_char{-1}, pair, cl_int3{{0, 0, 4}}, cl_mem{});
  EXPECT_CL(clSetKernelArg(kernel, 5, 3, nullptr));
  EXPECT_EQ(clEnqueueTask(queue, kernel, 0, nullptr, nullptr), CL_INVALID_KERNEL_ARGS);
  EXPECT_CL(clSetKernelArg(kernel, 6, SIZE_MAX, nullptr));
  EXPECT_EQ(clEnqueueTask(queue, kernel, 0, nullptr, nullptr), CL_OUT_OF_RESOURCES);
  EXPECT_CL(clSetKernelArg(kernel, 6, 8, nullptr));
  EXPECT_CL(clEnqueueTask(queue, kernel, 0, nullptr, nullptr));
  EXPECT_THAT(contents(out), ElementsAre(-1, 2, 3, 4, 1, 5, 6, 7));
}

TEST_F(Kernels, ChoosesAGroupThatDividesTheGrid) {
  cl_mem out = buffer_of({0, 0});
  cl_kernel kernel =
      with(kernel_of("kernel void k(global int2* p) { *p = (int2)(get_local_size(0), get_local_size(1)); }"), out);
  const auto group_for = [&](std::array<std::size_t, 2> grid) {
    EXPECT_CL(clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, grid.data(), nullptr, 0, nullptr, nullptr));
    return contents(out);
  };
  EXPECT_THAT(group_for({1024, 2}), ElementsAre(256, 1));
  EXPECT_THAT(group_for({960, 1}), ElementsAre(192, 1));
  EXPECT_THAT(group_for({257, 3}), ElementsAre(1, 3));
  EXPECT_THAT(group_for({10, 100}), ElementsAre(10, 25));
}

TEST_F(Kernels, RefusesImpossibleRanges) {
  cl_kernel kernel = increment(buffer_of({0}));
  using Sizes = std::array<std::size_t, 2>;
  const auto enqueue = [&](Sizes grid, Sizes group, Sizes offset = {}, cl_uint dimensions = 2) {
    return clEnqueueNDRangeKernel(queue, kernel, dimensions, offset.data(), grid.data(), group.data(), 0, nullptr,
                                  nullptr);
  };
  EXPECT_EQ(enqueue({1, 1}, {1, 1}, {}, 0), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(enqueue({1, 0}, {1, 1}), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(enqueue({1UL << 32, 1}, {1, 1}), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(enqueue({2, 1}, {1, 1}, {SIZE_MAX, 0}), CL_INVALID_GLOBAL_OFFSET);
  EXPECT_EQ(enqueue({10, 1}, {4, 1}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(enqueue({10, 1}, {0, 1}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(enqueue({32, 32}, {32, 32}), CL_INVALID_WORK_GROUP_SIZE);
}

TEST_F(Kernels, ASavedBinaryRuns) {
  cl_mem buffer = buffer_of({1});
  auto* built = query<cl_program>(clGetKernelInfo, increment(buffer), CL_KERNEL_PROGRAM);
  std::size_t size = query<std::size_t>(clGetProgramInfo, built, CL_PROGRAM_BINARY_SIZES);
  std::vector<unsigned char> binary(size);
  const unsigned char* start = binary.data();
  EXPECT_CL(clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof start, static_cast<void*>(&start), nullptr));

  cl_program loaded = make(clCreateProgramWithBinary, context, 1, &device, &size, &start, nullptr);
  EXPECT_CL(clBuildProgram(loaded, 1, &device, "-DUNUSED", nullptr, nullptr));
  launch(with(make(clCreateKernel, loaded, "k"), buffer), 1);
  EXPECT_THAT(contents(buffer), ElementsAre(2));
  EXPECT_EQ(clBuildProgram(loaded, 1, &device, "", nullptr, nullptr), CL_INVALID_OPERATION);
  size /= 2;
  EXPECT_EQ(refusal(clCreateProgramWithBinary, context, 1, &device, &size, &start, nullptr), CL_INVALID_BINARY);
}

TEST_F(Kernels, SeparatelyCompiledPartsLinkAndPrint) {
  cl_program header = program_of("int twice(int x);");
  const char* name = "lib/twice.h";
  const std::array parts{
      program_of("#include <lib/twice.h>\nkernel void k() { printf(\"%d\", twice(4)); }"),
      program_of("int twice(int x) { printf(\"twice %d is \", x); return 2 * x; }"),
  };
  for (cl_program part : parts) EXPECT_CL(clCompileProgram(part, 0, nullptr, "", 1, &header, &name, nullptr, nullptr));

  cl_int error = 0;
  cl_program lacking = clLinkProgram(context, 0, nullptr, "", 1, parts.data(), nullptr, nullptr, &error);
  EXPECT_EQ(error, CL_LINK_PROGRAM_FAILURE);
  EXPECT_THAT(log_of(lacking), HasSubstr("twice"));

  cl_program whole = make(clLinkProgram, context, 0, nullptr, "", 2, parts.data(), nullptr, nullptr);
  ::testing::internal::CaptureStdout();
  launch(make(clCreateKernel, whole, "k"), 1);
  EXPECT_CL(clFinish(queue));
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), "twice 4 is 8");
}

TEST_F(Kernels, TheLogExplainsABadOption) {
  cl_program program = program_of("kernel void k() {}");
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, "-fast", nullptr, nullptr), CL_INVALID_BUILD_OPTIONS);
  EXPECT_THAT(log_of(program), HasSubstr("unknown build option '-fast'"));
  EXPECT_EQ(refusal(clCreateKernel, program, "k"), CL_INVALID_PROGRAM_EXECUTABLE);
}

}  // namespace
}  // namespace triveni::testing
