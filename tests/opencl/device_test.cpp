// The GPU and the CPU together.
#include <array>
#include <filesystem>
#include <fstream>

#include "tests/opencl/fixture.hpp"

namespace triveni::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Devices : public OpenCl {
protected:
  Devices() : OpenCl(CL_DEVICE_TYPE_ALL) { EXPECT_CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &cpu, nullptr)); }

  cl_command_queue queue_on(cl_device_id one) {
    return make(clCreateCommandQueueWithProperties, context, one, nullptr);
  }

  // What the kernel leaves in a buffer that is its only argument.
  int result_on(cl_device_id one, cl_kernel kernel) {
    queue = queue_on(one);
    cl_mem result = buffer_of({0});
    launch(with(kernel, result), 1);
    return contents(result).front();
  }

  cl_int launch_error_on(cl_device_id one, cl_kernel kernel) {
    return clEnqueueTask(queue_on(one), with(kernel, buffer_of({0})), 0, nullptr, nullptr);
  }

  cl_device_id gpu = device;
  cl_device_id cpu = nullptr;
};

constexpr const char* which_device = R"(
    kernel void k(global int* out) {
    #ifdef __GPU__
      *out = 1;
    #else
      *out = 2;
    #endif
    })";

TEST_F(Devices, EachTypeFindsItsOwn) {
  EXPECT_EQ(query<cl_device_type>(clGetDeviceInfo, gpu, CL_DEVICE_TYPE), CL_DEVICE_TYPE_GPU);
  EXPECT_EQ(query<cl_device_type>(clGetDeviceInfo, cpu, CL_DEVICE_TYPE), CL_DEVICE_TYPE_CPU);
  EXPECT_THAT((query<std::array<cl_device_id, 3>>(clGetContextInfo, context, CL_CONTEXT_DEVICES)),
              ElementsAre(gpu, cpu, ::testing::_));
  cl_context by_default = make(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_DEFAULT, nullptr, nullptr);
  EXPECT_EQ(query<cl_device_id>(clGetContextInfo, by_default, CL_CONTEXT_DEVICES), gpu);
  EXPECT_EQ(refusal(clCreateCommandQueueWithProperties, by_default, cpu, nullptr), CL_INVALID_DEVICE);
}

TEST_F(Devices, QueuePropertiesAreChecked) {
  const auto refused = [&](std::vector<cl_queue_properties> list) {
    list.push_back(0);
    return refusal(clCreateCommandQueueWithProperties, context, gpu, list.data());
  };
  EXPECT_EQ(refused({CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE}), CL_INVALID_VALUE);
  EXPECT_EQ(refused({CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE_DEFAULT}), CL_INVALID_VALUE);
  EXPECT_EQ(refused({CL_QUEUE_PROPERTIES, 0, CL_QUEUE_PROPERTIES, 0}), CL_INVALID_VALUE);
  EXPECT_EQ(refused({CL_QUEUE_SIZE, 64}), CL_INVALID_VALUE);
  EXPECT_EQ(refused({1, 1}), CL_INVALID_VALUE);
}

TEST_F(Devices, TheyTakeTurnsOnABufferWithOneKernel) {
  cl_mem values = buffer_of(std::vector(128, 0));
  cl_kernel kernel = increment(values);
  std::vector<cl_event> last;
  for (cl_device_id one : {gpu, cpu, gpu, cpu, gpu}) {
    queue = queue_on(one);
    last = {launch(kernel, 128, last)};
  }
  EXPECT_THAT(contents(values), ::testing::Each(5));
}

TEST_F(Devices, EachHasItsOwnProgramScopeVariables) {
  cl_kernel kernel =
      kernel_of("global int calls = 10; kernel void k(global int* out) { *out = ++calls; }", "-cl-std=CL2.0");
  EXPECT_THAT((std::array{result_on(gpu, kernel), result_on(gpu, kernel), result_on(cpu, kernel)}),
              ElementsAre(11, 12, 11));
}

TEST_F(Devices, AProgramThatBuildsOnlyForTheFirstRunsThere) {
  cl_kernel kernel =
      kernel_of("#ifndef __GPU__\n#error wrong device\n#endif\nkernel void k(global int* out) { *out = 1; }");
  EXPECT_EQ(result_on(gpu, kernel), 1);
  ::testing::internal::CaptureStderr();
  EXPECT_EQ(launch_error_on(cpu, kernel), CL_INVALID_PROGRAM_EXECUTABLE);
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), HasSubstr("wrong device"));
  cl_program program = query<cl_program>(clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
  EXPECT_EQ(log_of(program), "");
  EXPECT_THAT(query_text(clGetProgramBuildInfo, program, cpu, CL_PROGRAM_BUILD_LOG), HasSubstr("wrong device"));
  EXPECT_EQ(query<cl_build_status>(clGetProgramBuildInfo, program, cpu, CL_PROGRAM_BUILD_STATUS), CL_BUILD_ERROR);
}

TEST_F(Devices, ABuildLeavesOtherDevicesAlone) {
  cl_program program = program_of("kernel void k(global int* out) { *out = N; }");
  EXPECT_CL(clBuildProgram(program, 1, &cpu, "-D N=2", nullptr, nullptr));
  cl_kernel early = make(clCreateKernel, program, "k");
  EXPECT_EQ(launch_error_on(gpu, early), CL_INVALID_PROGRAM_EXECUTABLE);
  EXPECT_EQ(clBuildProgram(program, 1, &gpu, "-D N=1", nullptr, nullptr), CL_INVALID_OPERATION);
  EXPECT_CL(clReleaseKernel(early));
  EXPECT_CL(clBuildProgram(program, 1, &gpu, "-D N=1", nullptr, nullptr));
  cl_kernel kernel = make(clCreateKernel, program, "k");
  EXPECT_THAT((std::array{result_on(gpu, kernel), result_on(cpu, kernel)}), ElementsAre(1, 2));
}

TEST_F(Devices, AKernelMustHaveTheSameArgumentsOnBoth) {
  cl_kernel kernel = kernel_of("kernel void k(global int* p\n#ifndef __GPU__\n, int more\n#endif\n) {}");
  EXPECT_EQ(launch_error_on(cpu, kernel), CL_INVALID_KERNEL_DEFINITION);
}

TEST_F(Devices, AnIncludedFileMayGoAfterTheBuild) {
  std::ofstream("passing_header.h") << which_device;
  cl_kernel kernel = kernel_of("#include \"passing_header.h\"");
  std::filesystem::remove("passing_header.h");
  EXPECT_EQ(result_on(cpu, kernel), 2);
}

TEST_F(Devices, EachHasABinaryThatTheOtherRefuses) {
  const std::array devices{gpu, cpu};
  context = make(clCreateContext, nullptr, 2, devices.data(), nullptr, nullptr);
  cl_program built = query<cl_program>(clGetKernelInfo, kernel_of(which_device), CL_KERNEL_PROGRAM);
  const auto sizes = query<std::array<std::size_t, 2>>(clGetProgramInfo, built, CL_PROGRAM_BINARY_SIZES);
  std::array files{std::vector<unsigned char>(sizes[0]), std::vector<unsigned char>(sizes[1])};
  std::array<const unsigned char*, 2> binaries{files[0].data(), files[1].data()};
  EXPECT_CL(
      clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof binaries, static_cast<void*>(binaries.data()), nullptr));

  cl_program loaded =
      make(clCreateProgramWithBinary, context, 2, devices.data(), sizes.data(), binaries.data(), nullptr);
  EXPECT_CL(clBuildProgram(loaded, 0, nullptr, "", nullptr, nullptr));
  cl_kernel kernel = make(clCreateKernel, loaded, "k");
  EXPECT_THAT((std::array{result_on(gpu, kernel), result_on(cpu, kernel)}), ElementsAre(1, 2));

  cl_program for_gpu = make(clCreateProgramWithBinary, context, 1, &gpu, sizes.data(), binaries.data(), nullptr);
  EXPECT_CL(clBuildProgram(for_gpu, 0, nullptr, "", nullptr, nullptr));
  EXPECT_EQ(clBuildProgram(for_gpu, 1, &cpu, "", nullptr, nullptr), CL_INVALID_DEVICE);
  EXPECT_EQ(refusal(clCreateProgramWithBinary, context, 1, &cpu, sizes.data(), binaries.data(), nullptr),
            CL_INVALID_BINARY);
}

TEST_F(Devices, ALinkUsesItsInputsAsTheyWereForBoth) {
  std::array parts{program_of("int f(void); kernel void k(global int* out) { *out = f(); }"),
                   program_of("int f(void) { return N; }")};
  const auto compile = [](cl_program part, const char* options) {
    EXPECT_CL(clCompileProgram(part, 0, nullptr, options, 0, nullptr, nullptr, nullptr, nullptr));
  };
  for (cl_program part : parts) compile(part, "-D N=5");
  cl_program linked = make(clLinkProgram, context, 0, nullptr, "", 2, parts.data(), nullptr, nullptr);
  compile(parts[1], "-D N=6");
  cl_kernel kernel = make(clCreateKernel, linked, "k");
  EXPECT_THAT((std::array{result_on(gpu, kernel), result_on(cpu, kernel)}), ElementsAre(5, 5));
}

}  // namespace
}  // namespace triveni::testing
