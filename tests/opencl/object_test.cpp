#include <CL/cl_icd.h>

#include <span>

#include "tests/opencl/fixture.hpp"

namespace triveni::testing {
namespace {

using Objects = OpenCl;

TEST_F(Objects, EveryEntryOfTheDispatchTableIsFilled) {
  const auto* table = *reinterpret_cast<void* const* const*>(platform);
  const std::span entries(table, sizeof(cl_icd_dispatch) / sizeof(void*));
  EXPECT_EQ(std::ranges::count(entries, nullptr), 0);
}

TEST_F(Objects, WhatIsNotSupportedSaysSo) {
  cl_uint count = 7;
  EXPECT_EQ(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CUSTOM, 0, nullptr, &count), CL_DEVICE_NOT_FOUND);
  EXPECT_EQ(count, 0);
}

TEST_F(Objects, AStaleOrForeignHandleIsRefused) {
  cl_mem buffer = buffer_of({1});
  cl_kernel kernel = increment(buffer);
  EXPECT_CL(clReleaseMemObject(buffer));
  buffer_of({2});
  EXPECT_EQ(clReleaseMemObject(buffer), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clEnqueueTask(queue, kernel, 0, nullptr, nullptr), CL_INVALID_KERNEL_ARGS);
  EXPECT_EQ(clRetainEvent(reinterpret_cast<cl_event>(queue)), CL_INVALID_EVENT);
  const std::uint64_t garbage = 0x1234;
  EXPECT_EQ(clSetKernelArg(kernel, 0, sizeof garbage, &garbage), CL_INVALID_MEM_OBJECT);
}

TEST_F(Objects, ObjectsOfAnotherContextAreRefused) {
  cl_mem buffer = buffer_of({1});
  cl_event event = make(clCreateUserEvent, context);
  cl_context other = make(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_DEFAULT, nullptr, nullptr);
  queue = make(clCreateCommandQueueWithProperties, other, device, nullptr);
  EXPECT_EQ(clEnqueueMigrateMemObjects(queue, 1, &buffer, 0, 0, nullptr, nullptr), CL_INVALID_CONTEXT);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue, 1, &event, nullptr), CL_INVALID_CONTEXT);
  EXPECT_EQ(clEnqueueTask(queue, increment(buffer), 0, nullptr, nullptr), CL_INVALID_CONTEXT);
  EXPECT_CL(clSetUserEventStatus(event, CL_COMPLETE));
}

TEST_F(Objects, EverythingMayBeReleasedWhileItsCommandsAreInFlight) {
  cl_mem buffer = buffer_of({41});
  cl_kernel kernel = increment(buffer);
  cl_event gate = make(clCreateUserEvent, context);
  EXPECT_CL(clReleaseEvent(launch(kernel, 1, {gate})));
  int value = 0;
  cl_event read = nullptr;
  EXPECT_CL(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof value, &value, 0, nullptr, &read));
  EXPECT_CL(clReleaseKernel(kernel));
  EXPECT_CL(clReleaseMemObject(buffer));
  EXPECT_CL(clReleaseCommandQueue(queue));
  EXPECT_CL(clReleaseContext(context));
  EXPECT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_CL(clWaitForEvents(1, &read));
  EXPECT_EQ(value, 42);
}

// Constructed before the platform is loaded, and so destroyed after all that the platform registered.
struct UsedAtExit {
  cl_command_queue queue = nullptr;
  cl_kernel kernel = nullptr;

  ~UsedAtExit() {
    if (!queue) return;
    if (clEnqueueTask(queue, kernel, 0, nullptr, nullptr) || clFinish(queue) || clReleaseKernel(kernel) ||
        clReleaseCommandQueue(queue)) {
      std::_Exit(1);
    }
  }
} used_at_exit;

TEST_F(Objects, StaticDestructorsMayUseTheApi) {
  used_at_exit.queue = queue;
  used_at_exit.kernel = increment(buffer_of({1}));
}

}  // namespace
}  // namespace triveni::testing
