// The FPGA through the OpenCL API, on a fabric with any attachment.
#include <CL/opencl.h>

#include <array>
#include <numeric>

#include "tests/opencl/fixture.hpp"

namespace triveni::testing {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Fpga : public OpenCl {
protected:
  explicit Fpga(cl_device_type type = CL_DEVICE_TYPE_ACCELERATOR) : OpenCl(type) {
    EXPECT_CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, 1, &device, nullptr));
    queue = new_queue();
  }

  cl_command_queue new_queue() { return make(clCreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE); }
  bool has_own_memory() { return !query<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_HOST_UNIFIED_MEMORY); }
  bool is_coherent() {
    return query<cl_device_svm_capabilities>(clGetDeviceInfo, device, CL_DEVICE_SVM_CAPABILITIES) &
           CL_DEVICE_SVM_ATOMICS;
  }

  cl_int run(cl_kernel kernel, std::size_t items, std::size_t group, std::size_t offset = 0) {
    return clEnqueueNDRangeKernel(queue, kernel, 1, &offset, &items, &group, 0, nullptr, nullptr);
  }

  std::size_t largest_group(cl_kernel kernel) {
    return query<std::size_t>(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_WORK_GROUP_SIZE);
  }

  static cl_kernel sibling(cl_kernel kernel, const char* name) {
    return make(clCreateKernel, query<cl_program>(clGetKernelInfo, kernel, CL_KERNEL_PROGRAM), name);
  }

  static double nanoseconds(cl_event event, cl_profiling_info from, cl_profiling_info to) {
    EXPECT_CL(clWaitForEvents(1, &event));
    return query<cl_ulong>(clGetEventProfilingInfo, event, to) - query<cl_ulong>(clGetEventProfilingInfo, event, from);
  }
  static double delay_of(cl_event event) {
    return nanoseconds(event, CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_START);
  }
};

TEST_F(Fpga, TheSecondPlatformHasOnlyIt) {
  std::array<cl_platform_id, 2> both{};
  EXPECT_CL(clGetPlatformIDs(2, both.data(), nullptr));
  EXPECT_EQ(query_text(clGetPlatformInfo, both[0], CL_PLATFORM_NAME), "triveni");
  EXPECT_THAT(query_text(clGetPlatformInfo, both[1], CL_PLATFORM_NAME),
              AllOf(HasSubstr("Intel(R) FPGA SDK for OpenCL"), HasSubstr("Altera"), HasSubstr("triveni")));
  const std::array<cl_context_properties, 5> properties{
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(both[1]), CL_CONTEXT_COMPILER_MODE_INTELFPGA, 3, 0};
  cl_context alone = make(clCreateContextFromType, properties.data(), CL_DEVICE_TYPE_ALL, nullptr, nullptr);
  const std::array twins{query<cl_device_id>(clGetContextInfo, alone, CL_CONTEXT_DEVICES), device};
  EXPECT_EQ(query<cl_device_type>(clGetDeviceInfo, twins[0], CL_DEVICE_TYPE), CL_DEVICE_TYPE_ACCELERATOR);
  EXPECT_EQ(query<cl_platform_id>(clGetDeviceInfo, twins[0], CL_DEVICE_PLATFORM), both[1]);
  EXPECT_EQ(refusal(clCreateContext, nullptr, 2, twins.data(), nullptr, nullptr), CL_INVALID_DEVICE);

  const auto flush = reinterpret_cast<clGetProfileInfoIntelFPGA_fn>(
      clGetExtensionFunctionAddressForPlatform(both[1], "clGetProfileInfoIntelFPGA"));
  ASSERT_NE(flush, nullptr);
  EXPECT_EQ(flush(nullptr), CL_INVALID_EVENT);
}

TEST_F(Fpga, SubBuffersOffsetsAndBanks) {
  cl_mem whole = buffer_of(std::vector(128, 5), CL_CHANNEL_2_INTELFPGA);
  const cl_buffer_region region{256, 256};
  cl_mem half = make(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  EXPECT_CL(run(increment(half), 32, 8, 32));
  std::vector expected(128, 5);
  std::fill(expected.begin() + 96, expected.end(), 6);
  EXPECT_EQ(contents(whole), expected);
}

TEST_F(Fpga, ASingleWorkItemRunsOnceForEachItem) {
  cl_mem count = buffer_of({0});
  cl_kernel kernel = with(kernel_of("kernel void k(global int* p) { atomic_inc(p); }"), count);
  EXPECT_CL(clEnqueueTask(queue, kernel, 0, nullptr, nullptr));
  EXPECT_CL(run(kernel, 12, 4));
  EXPECT_THAT(contents(count), ElementsAre(13));
}

TEST_F(Fpga, LimitsFollowTheCircuit) {
  cl_kernel plain = kernel_of(R"(
      void reverse(global int* p, local int* room) {
        room[get_local_id(0)] = p[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        p[get_global_id(0)] = room[get_local_size(0) - 1 - get_local_id(0)];
      }
      kernel void k(global int* p, local int* room) { reverse(p, room); }
      __attribute__((max_work_group_size(512))) kernel void wide(global int* p, local int* room) { reverse(p, room); }
      __attribute__((reqd_work_group_size(64, 1, 1), num_simd_work_items(4)))
      kernel void lanes(global int* p) { ++p[get_global_id(0)]; })");
  cl_kernel wide = sibling(plain, "wide");
  cl_kernel lanes = sibling(plain, "lanes");
  EXPECT_THAT((std::array{largest_group(plain), largest_group(wide), largest_group(lanes)}), ElementsAre(256, 512, 64));
  EXPECT_EQ(query<std::size_t>(clGetKernelWorkGroupInfo, lanes, device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE),
            4U);

  std::vector<int> numbers(512);
  std::iota(numbers.begin(), numbers.end(), 0);
  cl_mem buffer = buffer_of(numbers);
  for (cl_kernel kernel : {plain, wide}) EXPECT_CL(clSetKernelArg(with(kernel, buffer), 1, 2048, nullptr));
  EXPECT_EQ(run(plain, 512, 512), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(run(plain, 500, 256), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_CL(run(wide, 512, 512));
  EXPECT_EQ(contents(buffer), std::vector(numbers.rbegin(), numbers.rend()));
  EXPECT_CL(clSetKernelArg(wide, 1, 1 << 20, nullptr));
  EXPECT_EQ(run(wide, 512, 512), CL_OUT_OF_RESOURCES);
}

constexpr const char* joined_by_channel = R"(
    channel int numbers __attribute__((depth(4)));
    kernel void k(global int* sum) { for (int i = 0; i < 1000; ++i) write_channel_intel(numbers, i); }
    kernel void add(global int* out) {
      int sum = 0;
      for (int i = 0; i < 1000; ++i) sum += read_channel_intel(numbers);
      *out = sum;
    })";

TEST_F(Fpga, AKernelOfAnotherImageWaitsUntilTheFabricHasDrained) {
  cl_mem sum = buffer_of({0});
  cl_mem other = buffer_of({0});
  cl_kernel producer = with(kernel_of(joined_by_channel), sum);
  cl_kernel stranger = increment(other);
  cl_event produced = launch(producer, 1);
  queue = new_queue();
  cl_event incremented = launch(stranger, 1);
  queue = new_queue();
  launch(with(sibling(producer, "add"), sum), 1);
  EXPECT_THAT(contents(sum), ElementsAre(499'500));
  EXPECT_CL(clWaitForEvents(1, &incremented));
  EXPECT_EQ(status_of(produced), CL_COMPLETE);
  EXPECT_THAT(contents(other), ElementsAre(1));
}

TEST_F(Fpga, ProgramScopeDataOutlastsAnotherImage) {
  cl_mem out = buffer_of({0, 0});
  cl_kernel counter = with(kernel_of(R"(
      global int launches = 40;
      global int* global where = &launches;
      kernel void k(global int* out) { out[1] = ++*where; })",
                                     "-cl-std=CL2.0"),
                           out);
  for (cl_kernel kernel : {counter, increment(out), counter}) launch(kernel, 1);
  EXPECT_THAT(contents(out), ElementsAre(1, 42));
}

TEST_F(Fpga, Prints) {
  cl_kernel kernel = with(kernel_of(R"(kernel void k(int n) { printf("%d %s %.1f\n", n, "and", 2.5f); })"), 7);
  ::testing::internal::CaptureStdout();
  launch(kernel, 1);
  clFinish(queue);
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), "7 and 2.5\n");
}

TEST_F(Fpga, ADesignThatDoesNotFitFailsItsBuild) {
  cl_program program = program_of(R"(
      kernel void k(global int* p) {
        local int huge[16 << 20];
        huge[p[get_global_id(0)]] = 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        p[get_global_id(0)] = huge[p[1]];
      })");
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_THAT(log_of(program), HasSubstr("RAM blocks"));
  EXPECT_EQ(refusal(clCreateKernel, program, "k"), CL_INVALID_PROGRAM_EXECUTABLE);
}

TEST_F(Fpga, OnlyACoherentFabricTakesFineGrainedMemory) {
  cl_kernel kernel = kernel_of("kernel void k(global int* p) { atomic_add(p, 2); }");
  int on_stack = 1;
  EXPECT_CL(clSetKernelArgSVMPointer(kernel, 0, &on_stack));
  EXPECT_EQ(run(kernel, 1, 1), is_coherent() ? CL_SUCCESS : CL_INVALID_OPERATION);
  EXPECT_CL(clFinish(queue));
  EXPECT_EQ(on_stack, is_coherent() ? 3 : 1);
  EXPECT_EQ(clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 4, 0) != nullptr, is_coherent());

  auto* coarse = static_cast<int*>(clSVMAlloc(context, 0, sizeof(int), 0));
  EXPECT_CL(clSetKernelArgSVMPointer(kernel, 0, coarse));
  EXPECT_CL(run(kernel, 1, 1));
  EXPECT_CL(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, coarse, sizeof(int), 0, nullptr, nullptr));
  EXPECT_EQ(*coarse, 2);
}

TEST_F(Fpga, TimingOfAChangeOfImage) {
  cl_mem buffer = buffer_of({0});
  cl_kernel first = increment(buffer);
  cl_kernel second = with(kernel_of("kernel void k(global int* p) { *p = 9; }"), buffer);
  delay_of(launch(first, 1));
  const double same_image = delay_of(launch(first, 1));
  EXPECT_GT(delay_of(launch(second, 1)), same_image + 90'000);
  EXPECT_NEAR(delay_of(launch(second, 1)), same_image, 1000);
}

// All three devices in one context.
class Together : public Fpga {
protected:
  Together() : Fpga(CL_DEVICE_TYPE_ALL) {}

  cl_command_queue queue_of(cl_device_type type) {
    cl_device_id one = nullptr;
    EXPECT_CL(clGetDeviceIDs(platform, type, 1, &one, nullptr));
    return make(clCreateCommandQueue, context, one, CL_QUEUE_PROFILING_ENABLE);
  }

  cl_command_queue fpga = queue;
  cl_command_queue gpu = queue_of(CL_DEVICE_TYPE_GPU);
  cl_command_queue cpu = queue_of(CL_DEVICE_TYPE_CPU);
};

TEST_F(Together, EachSeesWhatTheOthersWrote) {
  cl_mem buffer = buffer_of(std::vector(1024, 0));
  cl_kernel kernel = increment(buffer);
  const std::array order{gpu, gpu, fpga, gpu, fpga, cpu, fpga, gpu};
  std::vector<cl_event> last;
  for (const bool host_waits : {false, true}) {
    for (cl_command_queue next : order) {
      queue = next;
      last = {launch(kernel, 1024, last)};
      if (host_waits) clFinish(queue);
    }
  }
  EXPECT_THAT(contents(buffer), Each(2 * order.size()));
}

TEST_F(Together, TheGpuMaySpinWhileTheFpgaWorks) {
  if (!is_coherent()) GTEST_SKIP();
  auto* cells = static_cast<int*>(clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 64, 0));
  cl_kernel waiter = kernel_of(R"(
      kernel void k(global int* p) { while (atomic_or(p, 0) == 0) {} }
      kernel void slow(global int* p) {
        uint x = 1;
        for (int i = 0; i < 300000; ++i) x = x * x + i;
        atomic_xchg(p, x | 1);
      })");
  cl_kernel slow = sibling(waiter, "slow");
  for (cl_kernel kernel : {waiter, slow}) EXPECT_CL(clSetKernelArgSVMPointer(kernel, 0, cells));
  launch(slow, 1);
  queue = gpu;
  launch(waiter, 1);
  EXPECT_CL(clFinish(gpu));
  EXPECT_NE(cells[0], 0);
  EXPECT_CL(clFinish(fpga));
}

TEST_F(Together, TimingOfABufferThatChangesSides) {
  if (!has_own_memory()) GTEST_SKIP();
  constexpr std::size_t bytes = 4 << 20;
  constexpr double crossing = bytes / 3.2;  // in nanoseconds, on de5
  std::vector<char> data(bytes);
  cl_mem buffer = make(clCreateBuffer, context, 0, bytes, nullptr);
  cl_kernel writer = increment(buffer);
  const auto delay_on = [&](cl_command_queue one) {
    queue = one;
    return delay_of(launch(writer, 1));
  };
  delay_on(fpga);
  cl_event written = nullptr;
  EXPECT_CL(clEnqueueWriteBuffer(fpga, buffer, CL_TRUE, 0, bytes, data.data(), 0, nullptr, &written));
  EXPECT_NEAR(nanoseconds(written, CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END), crossing, crossing / 20);
  EXPECT_LT(delay_on(fpga), crossing / 20);
  EXPECT_NEAR(delay_on(gpu), crossing, crossing / 20);
  EXPECT_LT(delay_on(gpu), crossing / 20);
  EXPECT_NEAR(delay_on(fpga), crossing, crossing / 20);
}

}  // namespace
}  // namespace triveni::testing
