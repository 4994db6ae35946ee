// The sum of an array, by trees in local memory.
#include "workloads/harness/job.hpp"

namespace workload {
namespace {

constexpr int group = 256;
constexpr int values_per_item = 8;

void run(Job& job) {
  const auto values = Random().words(job.size());

  Device device(kernel_source);
  auto remaining = device.upload(values);
  do {
    const int count = static_cast<int>(remaining.count);
    const int groups = ceil_div(count, group * values_per_item);
    const auto sums = device.allocate<std::uint32_t>(groups);
    device.launch("reduce", {groups * group}, {group}, {remaining, sums, count});
    remaining = sums;
  } while (remaining.count > 1);
  const auto total = device.download(remaining);
  job.output("total", total);

  std::uint32_t expected = 0;
  for (const std::uint32_t value : values) expected += value;
  job.expect("total", 0, total[0], expected);
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  return workload::run_workload(argc, argv, {"values", 1 << 22, 1 << 28}, workload::run);
}
