// The OpenCL program that tries one candidate: it builds a kernel, launches it once and checks what it wrote.
//
//   candidate SOURCE KERNEL OPTIONS GLOBAL_X _Y _Z LOCAL_X _Y _Z ARGUMENT...
//   ARGUMENT: scalar FILE | local BYTES | buffer FILE | keep FILE COPY
//             | check FILE NAME TYPE REFERENCE_FILE ABSOLUTE RELATIVE TOTAL
//
// It writes a verdict's name, and on the next line the reason, to verdict.txt. A bad candidate is a result like any
// other, and so the exit status is 0.
#include <CL/cl.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <functional>
#include <sstream>
#include <vector>

#include "sim/study/tune/elements.hpp"

namespace triveni::tune {
namespace {

struct Rejection {
  const char* verdict;
  std::string reason;
};

std::string content_of(const std::string& file) {
  std::string bytes(std::filesystem::file_size(file), '\0');
  std::ifstream(file, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  return bytes;
}

void save(const std::string& file, const std::string& bytes) {
  std::ofstream stream(file, std::ios::binary);
  if (!(stream << bytes).flush()) throw std::runtime_error("cannot write " + file);
}

void require(cl_int status, const std::string& step) {
  if (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE) {
    throw Rejection{"cannot_launch",
                    "the work-group is too large, is not the required one, or does not divide the range"};
  }
  if (status == CL_OUT_OF_RESOURCES || status == CL_INVALID_BUFFER_SIZE || status == CL_MEM_OBJECT_ALLOCATION_FAILURE) {
    throw Rejection{"cannot_launch", "the device has too few resources to " + step};
  }
  if (status == CL_INVALID_KERNEL_NAME) throw Rejection{"compile_error", "cannot " + step};
  if (status == CL_INVALID_KERNEL_ARGS) throw Rejection{"failed", "the kernel has more arguments than the problem"};
  if (status != CL_SUCCESS) throw Rejection{"failed", "cannot " + step + ": OpenCL error " + std::to_string(status)};
}

// The end of the process releases its OpenCL objects.
class Candidate {
public:
  Candidate(char** first, char** last) : words_(first, last) {}

  void try_out() {
    open_device();
    build();
    std::array<std::size_t, 6> sizes{};
    for (std::size_t& size : sizes) size = std::stoull(next());
    cl_uint dimensions = 3;
    while (dimensions > 1 && sizes[dimensions - 1] == 1 && sizes[dimensions + 2] == 1) --dimensions;
    for (cl_uint index = 0; used_ < words_.size(); ++index) set_argument(index);
    require(clEnqueueNDRangeKernel(queue_, kernel_, dimensions, nullptr, sizes.data(), &sizes[3], 0, nullptr, nullptr),
            "launch the kernel");
    require(clFinish(queue_), "run the kernel");
    for (const auto& step : afterwards_) step();
  }

private:
  const std::string& next() { return words_.at(used_++); }

  void open_device() {
    cl_platform_id platform = nullptr;
    require(clGetPlatformIDs(1, &platform, nullptr), "find the platform");
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device_, nullptr), "find the device");
    cl_int status = CL_SUCCESS;
    context_ = clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &status);
    require(status, "make a context");
    queue_ = clCreateCommandQueueWithProperties(context_, device_, nullptr, &status);
    require(status, "make a queue");
  }

  void build() {
    const std::string source = content_of(next());
    const std::string& name = next();
    const char* text = source.c_str();
    cl_int status = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(context_, 1, &text, nullptr, &status);
    require(status, "read the source");
    if (clBuildProgram(program, 1, &device_, next().c_str(), nullptr, nullptr) != CL_SUCCESS) reject_build(program);
    kernel_ = clCreateKernel(program, name.c_str(), &status);
    require(status, "find the kernel " + name);
  }

  [[noreturn]] void reject_build(cl_program program) const {
    std::size_t size = 0;
    clGetProgramBuildInfo(program, device_, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    std::string log(size, '\0');
    clGetProgramBuildInfo(program, device_, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
    std::erase(log, '\0');
    std::puts(log.c_str());
    if (const std::size_t at = log.find("the design does not fit"); at != std::string::npos) {
      throw Rejection{"does_not_fit", log.substr(at, log.find('\n', log.find('\n', at) + 1) - at)};
    }
    std::istringstream lines(log);
    std::string line;
    while (std::getline(lines, line) && line.find("error") == std::string::npos) line.clear();
    throw Rejection{"compile_error", line.empty() ? log.substr(0, log.find('\n')) : line};
  }

  void set_argument(cl_uint index) {
    const std::string step = "set argument " + std::to_string(index);
    const std::string& kind = next();
    if (kind == "local") return require(clSetKernelArg(kernel_, index, std::stoull(next()), nullptr), step);
    std::string bytes = content_of(next());
    if (kind == "scalar") return require(clSetKernelArg(kernel_, index, bytes.size(), bytes.data()), step);

    cl_int status = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(context_, CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data(), &status);
    require(status, step);
    require(clSetKernelArg(kernel_, index, sizeof(cl_mem), static_cast<const void*>(&buffer)), step);
    const auto download = [this, buffer, size = bytes.size()] {
      std::string result(size, '\0');
      require(clEnqueueReadBuffer(queue_, buffer, CL_TRUE, 0, size, result.data(), 0, nullptr, nullptr), "read back");
      return result;
    };
    if (kind == "keep") afterwards_.emplace_back([download, copy = next()] { save(copy, download()); });
    if (kind == "check") afterwards_.emplace_back([download, check = read_check()] { check(download()); });
  }

  std::function<void(const std::string&)> read_check() {
    const std::string& name = next();
    const Element& type = elements.at(std::stoull(next()));
    const std::string& reference = next();
    const Tolerance tolerance{std::stod(next()), std::stod(next()), std::stod(next())};
    return [&name, &type, &reference, tolerance](const std::string& got) {
      const std::string expected = content_of(reference);
      if (got.size() != expected.size()) throw Rejection{"wrong_output", name + " has another size than its reference"};
      const std::size_t index = first_difference(got, expected, type, tolerance);
      if (index * type.bytes == got.size()) return;
      std::ostringstream reason;
      reason.precision(9);
      reason << name << '[' << index << "] is " << type.load(&got[index * type.bytes]) << ", and should be "
             << type.load(&expected[index * type.bytes]);
      throw Rejection{"wrong_output", reason.str()};
    };
  }

  std::vector<std::string> words_;
  std::size_t used_ = 0;
  cl_device_id device_ = nullptr;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  cl_kernel kernel_ = nullptr;
  std::vector<std::function<void()>> afterwards_;
};

std::string verdict_on(char** first, char** last) {
  try {
    Candidate(first, last).try_out();
    return "correct\n";
  } catch (const Rejection& rejection) {
    return rejection.verdict + ('\n' + rejection.reason);
  }
}

}  // namespace
}  // namespace triveni::tune

int main(int count, char** words) {
  try {
    triveni::tune::save("verdict.txt", triveni::tune::verdict_on(words + 1, words + count));
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
  }
}
