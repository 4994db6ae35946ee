// Exclusive prefix sums: scan each block, scan the blocks' totals, and add those back.
#include "workloads/harness/job.hpp"

namespace workload {
namespace {

constexpr int group = 256;
constexpr int block = 2 * group;

void scan(Device& device, const Buffer<std::uint32_t>& values) {
  const int count = static_cast<int>(values.count);
  const int blocks = ceil_div(count, block);
  const auto totals = device.allocate<std::uint32_t>(blocks);
  device.launch("scan_blocks", {blocks * group}, {group}, {values, totals, count});
  if (blocks == 1) return;
  scan(device, totals);
  device.launch("add_offsets", {count}, {group}, {values, totals, count});
}

void run(Job& job) {
  const auto values = Random().words(job.size());

  Device device(kernel_source);
  const auto buffer = device.upload(values);
  scan(device, buffer);
  const auto sums = device.download(buffer);
  job.output("sums", sums);

  std::uint32_t expected = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    job.expect("sum", i, sums[i], expected);
    expected += values[i];
  }
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  return workload::run_workload(argc, argv, {"values", 1 << 19, 1 << 27}, workload::run);
}
