// Does what its arguments say, in order, to a buffer of words, and prints a digest of the buffer.
//   KERNEL:GROUPS:NUMBER   launches a kernel      [NAME  ]NAME   mark a region
//   COUNTx  ...  .         repeat what is between; a NUMBER of i is the round
//   finish   switch        wait for both queues; go over to the other queue
//   copy                   copies the words to the trip counts of `steered`
#include <triveni_regions.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>
#include <string>
#include <vector>

namespace {

const char* const source = R"(
#define PHASE(name) kernel void name(global uint* words, global uint* trips, volatile global uint* turn, uint number)
uint churn(uint value, uint rounds) {
  for (uint round = 0; round < rounds; ++round) value = value * value + round;
  return value;
}
PHASE(add) { words[get_global_id(0)] += number + get_global_id(0); }
PHASE(triple) { words[get_global_size(0) - 1 - get_global_id(0)] *= 3; }
PHASE(work) { words[get_global_id(0)] = churn(words[get_global_id(0)], number); }
PHASE(triangle) { words[get_global_id(0)] = churn(words[get_global_id(0)], get_group_id(0) / number); }
PHASE(erratic) { words[get_global_id(0)] = churn(words[get_global_id(0)], number * number * 2654435761u >> 26); }
PHASE(set_trips) { trips[get_global_id(0)] += number; }
PHASE(steered) { words[get_global_id(0)] = churn(words[get_global_id(0)], trips[get_global_id(0)] % 64); }
// Two launches, with the numbers 0 and 1, take turns. Most wavefronts wait at a barrier meanwhile.
PHASE(converse) {
  for (uint round = 0; round < 8; ++round) {
    if (get_local_id(0) == 0) {
      while (atomic_add(turn, 0) % 2 != number) {}
      atomic_xchg(&words[0], atomic_add(&words[0], 0) * 3 + number);
      atomic_inc(turn);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
}
)";

void check(cl_int code) {
  if (code == CL_SUCCESS) return;
  std::printf("OpenCL error %d\n", code);
  std::exit(1);
}

class Phases {
public:
  explicit Phases(std::size_t groups) : words_(groups * group) {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    for (cl_command_queue& queue : queues_) queue = clCreateCommandQueue(context, device, 0, nullptr);
    for (cl_mem& buffer : buffers_)
      buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes(), words_.data(), nullptr);
    const char* text = source;
    program_ = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
    check(clBuildProgram(program_, 0, nullptr, "", nullptr, nullptr));
  }

  // Returns the steps after the closing dot.
  std::span<char*> run(std::span<char*> steps, cl_uint round) {
    while (!steps.empty()) {
      const std::string step = steps.front();
      steps = steps.subspan(1);
      if (step == ".") break;
      if (std::isdigit(step[0]) == 0) {
        perform(step, round);
      } else {
        const std::span<char*> body = steps;
        for (cl_uint index = 0; index < std::stoul(step); ++index) steps = run(body, index);
      }
    }
    return steps;
  }

  cl_uint digest() {
    perform("finish", 0);
    check(clEnqueueReadBuffer(queues_[0], buffers_[0], CL_TRUE, 0, bytes(), words_.data(), 0, nullptr, nullptr));
    cl_uint digest = 0;
    for (const cl_uint word : words_) digest = digest * 1'000'003 + word;
    return digest;
  }

  static constexpr std::size_t group = 256;

private:
  std::size_t bytes() const { return words_.size() * sizeof(cl_uint); }

  void perform(const std::string& step, cl_uint round) {
    if (step[0] == '[') return check(triveni_region_begin(queues_[0], &step[1]));
    if (step[0] == ']') return check(triveni_region_end(queues_[0], &step[1]));
    if (step == "switch") return std::swap(queues_[0], queues_[1]);
    if (step == "finish") return check(clFinish(queues_[0]) | clFinish(queues_[1]));
    if (step == "copy")
      return check(clEnqueueCopyBuffer(queues_[0], buffers_[0], buffers_[1], 0, 0, bytes(), 0, nullptr, nullptr));

    const std::size_t items = group * std::stoul(step.substr(step.find(':') + 1));
    const cl_uint number = step.back() == 'i' ? round : std::stoul(step.substr(step.rfind(':') + 1));
    cl_kernel kernel = clCreateKernel(program_, step.substr(0, step.find(':')).c_str(), nullptr);
    for (cl_uint index = 0; index < buffers_.size(); ++index) {
      check(clSetKernelArg(kernel, index, sizeof(cl_mem), static_cast<const void*>(&buffers_[index])));
    }
    check(clSetKernelArg(kernel, buffers_.size(), sizeof number, &number));
    check(clEnqueueNDRangeKernel(queues_[0], kernel, 1, nullptr, &items, &group, 0, nullptr, nullptr));
    check(clReleaseKernel(kernel));
  }

  std::vector<cl_uint> words_;
  std::array<cl_command_queue, 2> queues_{};
  std::array<cl_mem, 3> buffers_{};
  cl_program program_ = nullptr;
};

}  // namespace

int main(int count, char** arguments) {
  const std::span<char*> steps(arguments + 1, count - 1);
  std::size_t most_groups = 1;
  for (const char* step : steps) {
    if (const char* colon = std::strchr(step, ':'))
      most_groups = std::max(most_groups, std::strtoul(colon + 1, nullptr, 10));
  }
  Phases phases(most_groups);
  phases.run(steps, 0);
  std::printf("%u\n", phases.digest());
}
