#include <chrono>
#include <future>
#include <thread>

#include "tests/opencl/fixture.hpp"

namespace triveni::testing {
namespace {

using ::testing::ElementsAre;
using Events = OpenCl;

cl_ulong time_of(cl_event event, cl_profiling_info moment) {
  return query<cl_ulong>(clGetEventProfilingInfo, event, moment);
}

TEST_F(Events, PollingSeesACommandFinishWithOrderedTimes) {
  cl_kernel kernel = increment(buffer_of(std::vector(1024, 0)));
  cl_event first = launch(kernel, 1024);
  cl_event second = launch(kernel, 1024);
  cl_ulong time = 0;
  EXPECT_EQ(clGetEventProfilingInfo(second, CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr),
            CL_PROFILING_INFO_NOT_AVAILABLE);
  while (status_of(second) > CL_COMPLETE) continue;
  EXPECT_LE(time_of(first, CL_PROFILING_COMMAND_QUEUED), time_of(first, CL_PROFILING_COMMAND_START));
  EXPECT_LT(time_of(first, CL_PROFILING_COMMAND_START), time_of(first, CL_PROFILING_COMMAND_END));
  EXPECT_LE(time_of(first, CL_PROFILING_COMMAND_END), time_of(second, CL_PROFILING_COMMAND_START));
}

TEST_F(Events, AFailedUserEventCancelsWhatWaitsForIt) {
  cl_mem buffer = buffer_of({1});
  cl_event gate = make(clCreateUserEvent, context);
  cl_event kernel = launch(increment(buffer), 1, {gate});
  cl_int reported = 0;
  const auto report = [](cl_event, cl_int status, void* to) { *static_cast<cl_int*>(to) = status; };
  EXPECT_CL(clSetEventCallback(kernel, CL_COMPLETE, report, &reported));
  EXPECT_CL(clSetUserEventStatus(gate, -99));
  EXPECT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
  EXPECT_EQ(clWaitForEvents(1, &kernel), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(status_of(gate), -99);
  EXPECT_LT(reported, 0);
  EXPECT_THAT(contents(buffer), ElementsAre(1));
}

TEST_F(Events, AnOutOfOrderQueuePassesABlockedCommandButNotABarrier) {
  queue = make(clCreateCommandQueue, context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem buffer = buffer_of({0});
  cl_kernel kernel = with(kernel_of("kernel void k(global int* p) { atomic_inc(p); }"), buffer);
  cl_event gate = make(clCreateUserEvent, context);
  launch(kernel, 1, {gate});
  std::vector<cl_event> passing(300);
  for (cl_event& event : passing) event = launch(kernel, 1);
  EXPECT_CL(clWaitForEvents(passing.size(), passing.data()));
  EXPECT_THAT(contents(buffer), ElementsAre(300));

  EXPECT_CL(clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr));
  cl_event held = launch(kernel, 1);
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  EXPECT_EQ(status_of(held), CL_SUBMITTED);
  EXPECT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_CL(clFinish(queue));
  EXPECT_THAT(contents(buffer), ElementsAre(302));
}

TEST_F(Events, ACallbackWakesABlockedThreadAndMayUseTheApi) {
  cl_event event = launch(increment(buffer_of({1})), 1);
  std::promise<cl_int> status;
  const auto report = [](cl_event done, cl_int, void* to) {
    static_cast<std::promise<cl_int>*>(to)->set_value(status_of(done));
  };
  EXPECT_CL(clSetEventCallback(event, CL_COMPLETE, report, &status));
  EXPECT_CL(clReleaseEvent(event));
  EXPECT_EQ(status.get_future().get(), CL_COMPLETE);
}

TEST_F(Events, ACallbackFromWithinACallSeesSimulatedTime) {
  using Clock = std::chrono::system_clock;
  cl_event event = make(clCreateUserEvent, context);
  EXPECT_CL(clSetUserEventStatus(event, CL_COMPLETE));
  Clock::time_point inside;
  const auto read_clock = [](cl_event, cl_int, void* to) { *static_cast<Clock::time_point*>(to) = Clock::now(); };
  EXPECT_CL(clSetEventCallback(event, CL_COMPLETE, read_clock, &inside));
  EXPECT_LT(abs(Clock::now() - inside), std::chrono::milliseconds(1));
}

TEST_F(Events, ThreadsShareAQueue) {
  cl_mem buffer = buffer_of({0});
  const auto work = [&] {
    cl_kernel kernel = increment(buffer);
    for (int round = 0; round < 20; ++round) {
      cl_event event = launch(kernel, 1);
      EXPECT_CL(clWaitForEvents(1, &event));
      EXPECT_CL(clReleaseEvent(event));
    }
  };
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) thread = std::thread(work);
  for (std::thread& thread : threads) thread.join();
  EXPECT_THAT(contents(buffer), ElementsAre(80));
}

}  // namespace
}  // namespace triveni::testing
