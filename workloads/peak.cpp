// The device's peak arithmetic rates and read bandwidth, from kernels of the same shape as clpeak's.
#include "workloads/harness/job.hpp"

namespace workload {
namespace {

constexpr int group = 256;
constexpr int steps = 2048;
constexpr int loads = 16;

// Returns operations per nanosecond; a multiply-add counts as two.
template <typename T>
double measure_chain(Job& job, Device& device, const char* kernel, T a, T b, double tolerance) {
  const int items = job.size() * group;
  const auto buffer = device.allocate<T>(items);
  device.launch(kernel, {items}, {group}, {buffer, a, b});
  const double nanoseconds = device.latest_launch_nanoseconds();
  const auto results = device.download(buffer);
  job.output(kernel, results);

  std::vector<T> expected(group);
  for (int lane = 0; lane < group; ++lane) expected[lane] = lane;
  for (int step = 0; step < steps; ++step) {
    for (T& x : expected) x = x * a + b;
  }
  for (int i = 0; i < items; ++i) job.expect(kernel, i, results[i], expected[i % group], tolerance);
  return 2.0 * steps * items / nanoseconds;
}

// Returns bytes read per nanosecond. Runs of `stride` work-items read stretches of `loads` times as many values.
double measure_reads(Job& job, Device& device, const char* kernel, int stride) {
  const int items = job.size() * group;
  const auto values = Random().floats(items * loads, 0, 1);
  const auto buffer = device.allocate<float>(items);
  device.launch(kernel, {items}, {group}, {device.upload(values), buffer});
  const double nanoseconds = device.latest_launch_nanoseconds();
  const auto sums = device.download(buffer);
  job.output(kernel, sums);

  for (int item = 0; item < items; ++item) {
    const int first = item / stride * stride * loads + item % stride;
    float expected = 0;
    for (int i = 0; i < loads; ++i) expected += values[first + i * stride];
    job.expect(kernel, item, sums[item], expected, 1e-5);
  }
  return static_cast<double>(values.size() * sizeof(float)) / nanoseconds;
}

void run(Job& job) {
  Device device(kernel_source, "-cl-mad-enable");
  // The real chains climb by 0.4 or more at every step, far beyond the tolerances: a lost step shows.
  if (job.wants("fp32")) job.report("fp32", measure_chain(job, device, "fp32", 0.9999F, 0.6F, 0.1), "GFLOPS");
  if (job.wants("fp64")) job.report("fp64", measure_chain(job, device, "fp64", 0.9999, 0.6, 1e-9), "GFLOPS");
  if (job.wants("int32")) job.report("int32", measure_chain(job, device, "int32", 69069U, 12345U, 0), "GIOPS");
  if (job.wants("bandwidth")) {
    const double by_group = measure_reads(job, device, "group_strided", group);
    const double by_grid = measure_reads(job, device, "grid_strided", job.size() * group);
    job.report("bandwidth", by_group > by_grid ? by_group : by_grid, "GB/s");
  }
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  return workload::run_workload(
      argc, argv, {"work-groups of 256", 512, 1 << 15, {"fp32", "fp64", "int32", "bandwidth"}}, workload::run);
}
