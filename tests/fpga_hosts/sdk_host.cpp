// A host in the style of the FPGA vendor's examples: sdk_host IMAGE KERNEL...
// It starts each kernel as a task on a queue of its own, with one buffer of 16 numbers, and prints that buffer.
// Like many such hosts, it never looks at the build log. Like a few, it skips the build if SKIP_BUILD is set.
#include <CL/opencl.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

namespace {

void check(cl_int code, const char* step) {
  if (code == CL_SUCCESS) return;
  std::printf("%s: error %d\n", step, code);
  std::exit(2);
}

cl_platform_id find_platform(const char* part) {
  std::array<cl_platform_id, 4> platforms{};
  cl_uint count = 0;
  check(clGetPlatformIDs(platforms.size(), platforms.data(), &count), "platforms");
  for (cl_uint index = 0; index < count; ++index) {
    std::array<char, 256> name{};
    clGetPlatformInfo(platforms[index], CL_PLATFORM_NAME, name.size(), name.data(), nullptr);
    if (std::string(name.data()).find(part) != std::string::npos) return platforms[index];
  }
  check(CL_INVALID_PLATFORM, "platform");
  return nullptr;
}

}  // namespace

int main(int count, char** words) {
  cl_device_id device = nullptr;
  check(clGetDeviceIDs(find_platform("Intel(R) FPGA"), CL_DEVICE_TYPE_ALL, 1, &device, nullptr), "device");
  cl_int code = CL_SUCCESS;
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &code);

  std::ifstream file(words[1], std::ios::binary);
  const std::vector<unsigned char> image(std::istreambuf_iterator<char>(file), {});
  const unsigned char* bytes = image.data();
  const std::size_t size = image.size();
  cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, &code);
  check(code, "create");
  if (std::getenv("SKIP_BUILD") == nullptr) check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), "build");

  std::array<cl_int, 16> numbers{};
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR | CL_MEM_BANK_2_ALTERA, sizeof numbers, &numbers, &code);
  check(code, "buffer");
  std::vector<cl_command_queue> queues;
  for (int index = 2; index < count; ++index) {
    cl_kernel kernel = clCreateKernel(program, words[index], &code);
    check(code, "kernel");
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&buffer)), "argument");
    queues.push_back(clCreateCommandQueue(context, device, 0, &code));
    check(clEnqueueTask(queues.back(), kernel, 0, nullptr, nullptr), "launch");
  }
  for (cl_command_queue queue : queues) clFinish(queue);
  check(clEnqueueReadBuffer(queues.at(0), buffer, CL_TRUE, 0, sizeof numbers, &numbers, 0, nullptr, nullptr), "read");
  for (const cl_int number : numbers) std::printf("%d ", number);
  std::puts("");
}
