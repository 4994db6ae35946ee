// One kernel makes a stream of packets and another sums them: at the same time through a pipe, or one after the other
// through a buffer that holds the whole stream.
#include <algorithm>
#include <array>

#include "workloads/harness/host.hpp"
#include "workloads/harness/job.hpp"

namespace workload {
namespace {

using Packet = std::array<std::uint32_t, 4>;
using Sums = std::vector<std::uint32_t>;
constexpr int group = 256;
constexpr std::size_t block_packets = 1024;

Sums expected_sums(std::size_t packets) {
  Sums sums(group);
  for (std::uint32_t number = 0; number < packets; ++number) {
    const auto word = [&](std::uint32_t place) {
      const std::uint32_t product = (4 * number + place) * 69069;
      return product ^ product >> 15;
    };
    sums[number % group] += (word(0) ^ word(1)) + (word(2) ^ word(3) >> 1);
  }
  return sums;
}

// Times the two launches until both have finished.
void measure(Job& job, Device& device, const char* test, const auto& launch_both) {
  const auto buffer = device.upload(Sums(group));
  const Stopwatch stopwatch;
  launch_both(buffer);
  device.finish();
  job.report(test, stopwatch.nanoseconds() / 1000, "us");
  const Sums sums = device.download(buffer);
  job.output(test, sums);
  const Sums expected = expected_sums(job.size() * block_packets);
  for (int item = 0; item < group; ++item) job.expect(test, item, sums[item], expected[item]);
}

void run(Job& job) {
  const int blocks = job.size();
  Device device(kernel_source, has_pipes() ? "-cl-std=CL2.0 -DPIPES" : "");
  if (job.wants("piped", has_pipes(), "pipes")) {
    const auto pipe = device.pipe<Packet>(job.option("--depth") * block_packets);
    // Each kernel waits for the other, so both must fit on the device at once.
    const Range items{device.groups_beside(0) * group};
    measure(job, device, "piped", [&](const Buffer<std::uint32_t>& sums) {
      device.launch("fill_pipe", items, {group}, {pipe, blocks});
      device.use_queue(1);
      device.launch("drain_pipe", items, {group}, {pipe, blocks, sums});
    });
  }
  if (job.wants("staged")) {
    const auto stage = device.allocate<Packet>(blocks * block_packets);
    const Range items{std::min(blocks, 8 * device.groups_beside(0)) * group};
    measure(job, device, "staged", [&](const Buffer<std::uint32_t>& sums) {
      device.launch("fill_buffer", items, {group}, {stage, blocks});
      device.launch("drain_buffer", items, {group}, {stage, blocks, sums});
    });
  }
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  const workload::Option depth{"--depth", "blocks that the pipe holds", 16, 1, 4096};
  return workload::run_workload(argc, argv, {"blocks of 16 KiB", 512, 1 << 14, {"piped", "staged"}, {depth}},
                                workload::run);
}
