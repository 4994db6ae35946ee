// Tunes a loop while it runs, and splits each iteration across OpenCL devices. It needs C++17 and OpenCL 1.2.
//
//   triveni::online::Loop loop({{gpu_queue, 256}, {cpu_queue, 256}});
//   const auto group = loop.parameter<std::size_t>({256, 64, 16});
//   while (more) loop.run(items, [&](const triveni::online::Slice& slice) { /* enqueue on slice.queue */ });
#pragma once

#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <triveni_online/policy.hpp>
#include <type_traits>
#include <utility>
#include <vector>

namespace triveni::online {

struct Device {
  cl_command_queue queue;   // with profiling enabled; it must outlive the loop
  std::size_t granule = 1;  // its slices are multiples of this, but for one that ends the range
};

// One device's part of an iteration.
struct Slice {
  std::size_t device;  // its position in the loop's list
  cl_command_queue queue;
  std::size_t begin;
  std::size_t count;
  Setting setting;
};

// A value that the loop chooses, for each device by itself.
template <typename T>
class Parameter {
public:
  T operator()(const Slice& slice) const { return values_.at(slice.device).at(slice.setting.at(position_)); }

private:
  friend class Loop;
  Parameter(std::size_t position, std::vector<std::vector<T>> values)
      : position_(position), values_(std::move(values)) {}

  std::size_t position_;
  std::vector<std::vector<T>> values_;
};

// What an iteration did.
struct Iteration {
  Plan plan;
  std::vector<double> device_seconds;

  double seconds() const { return *std::max_element(device_seconds.begin(), device_seconds.end()); }
};

class Loop {
public:
  // Enqueues a slice's commands. If it waited for them, the devices would take turns.
  using Body = std::function<void(const Slice&)>;

  explicit Loop(std::vector<Device> devices) : devices_(std::move(devices)), policy_(granules_of(devices_)) {}

  // The first value is where the search starts. All must give the same results.
  template <typename T>
  Parameter<T> parameter(const std::vector<T>& values) {
    return parameter_by_device(std::vector<std::vector<T>>(devices_.size(), values));
  }

  // The same, with a list for each device.
  template <typename T>
  Parameter<T> parameter_by_device(std::vector<std::vector<T>> values) {
    require(!has_run_, "parameters must be declared before the first iteration");
    require(values.size() == devices_.size(), "a parameter needs one list of values for each device");
    for (const std::vector<T>& list : values) require(!list.empty(), "a parameter needs at least one value");
    for (std::size_t i = 0; i < values.size(); ++i) policy_.add_parameter(i, values[i].size());
    return {parameters_++, std::move(values)};
  }

  // Runs items 0 to `range` - 1, waits for them, and learns from their times.
  Iteration run(std::size_t range, const Body& body) {
    require(range <= largest_range, "a range may have at most 2^48 items");
    has_run_ = true;
    Iteration iteration = run_fixed(policy_.plan(range), body);
    if (range > 0) policy_.record({iteration.plan.split, iteration.device_seconds});
    return iteration;
  }

  // Runs a plan of the caller's, and learns nothing.
  Iteration run_fixed(Plan plan, const Body& body) const {
    require(plan.split.size() == devices_.size() && plan.settings.size() == devices_.size(),
            "a plan needs a count and a setting for each device");
    std::vector<double> seconds(devices_.size());
    std::vector<Event> ends(devices_.size());
    try {
      for (std::size_t i = 0, begin = 0; i < devices_.size(); begin += plan.split[i++]) {
        if (plan.split[i] == 0) continue;
        const auto start = std::chrono::steady_clock::now();
        body({i, devices_[i].queue, begin, plan.split[i], plan.settings[i]});
        seconds[i] = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        ends[i] = mark_end(i);
      }
      // Devices' clocks need not agree, so each is only asked how long its marker waited.
      for (std::size_t i = 0; i < devices_.size(); ++i) {
        if (ends[i]) seconds[i] += await(i, ends[i].get());
      }
    } catch (...) {
      for (const Device& device : devices_) clFinish(device.queue);  // They may be using the caller's memory.
      throw;
    }
    return {std::move(plan), std::move(seconds)};
  }

  // Whether the next iteration is free of experiments.
  bool steady() const { return policy_.phase() == Policy::Phase::steady; }

private:
  struct Release {
    void operator()(cl_event event) const { clReleaseEvent(event); }
  };
  using Event = std::unique_ptr<std::remove_pointer_t<cl_event>, Release>;

  static constexpr cl_ulong largest_range = cl_ulong{1} << 48;  // so that a double counts items exactly

  static void require(bool holds, const std::string& rule) {
    if (!holds) throw std::invalid_argument("triveni::online: " + rule);
  }

  static void check(cl_int status, const char* call, std::size_t device) {
    if (status == CL_SUCCESS) return;
    throw std::runtime_error("triveni::online: " + std::string(call) + " failed on device " + std::to_string(device) +
                             " with OpenCL error " + std::to_string(status));
  }

  static std::vector<std::size_t> granules_of(const std::vector<Device>& devices) {
    require(!devices.empty(), "a loop needs at least one device");
    std::vector<std::size_t> granules;
    for (const Device& device : devices) {
      const std::string name = "device " + std::to_string(granules.size());
      require(device.granule > 0 && device.granule <= largest_range, name + " needs a granule of 1 to 2^48 items");
      cl_command_queue_properties properties = 0;
      check(clGetCommandQueueInfo(device.queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, nullptr),
            "clGetCommandQueueInfo", granules.size());
      require((properties & CL_QUEUE_PROFILING_ENABLE) != 0, name + " needs a queue with CL_QUEUE_PROFILING_ENABLE");
      granules.push_back(device.granule);
    }
    return granules;
  }

  Event mark_end(std::size_t device) const {
    cl_event marker = nullptr;
    check(clEnqueueMarkerWithWaitList(devices_[device].queue, 0, nullptr, &marker), "clEnqueueMarkerWithWaitList",
          device);
    Event owned(marker);
    check(clFlush(devices_[device].queue), "clFlush", device);
    return owned;
  }

  // Returns the seconds from the marker's enqueuing to its end, and at least a nanosecond.
  static double await(std::size_t device, cl_event marker) {
    check(clWaitForEvents(1, &marker), "clWaitForEvents", device);
    const auto time_of = [&](cl_profiling_info moment) {
      cl_ulong nanoseconds = 0;
      check(clGetEventProfilingInfo(marker, moment, sizeof nanoseconds, &nanoseconds, nullptr),
            "clGetEventProfilingInfo", device);
      return nanoseconds;
    };
    const cl_ulong queued = time_of(CL_PROFILING_COMMAND_QUEUED);
    return 1e-9 * static_cast<double>(std::max(time_of(CL_PROFILING_COMMAND_END), queued + 1) - queued);
  }

  std::vector<Device> devices_;
  Policy policy_;
  std::size_t parameters_ = 0;
  bool has_run_ = false;
};

}  // namespace triveni::online
