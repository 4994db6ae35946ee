// Bitonic sort: many short launches, in local memory where the stride allows.
#include "workloads/harness/job.hpp"

namespace workload {
namespace {

constexpr int group = 256;
constexpr int block = 2 * group;

// A hash of the keys that does not depend on their order.
std::uint32_t fingerprint(const std::vector<std::uint32_t>& keys) {
  std::uint32_t sum = 0;
  for (const std::uint32_t key : keys) {
    const std::uint32_t spread = key * 0x9e3779b1U;
    sum += spread ^ spread >> 15;
  }
  return sum;
}

void run(Job& job) {
  const int count = job.size();
  const auto keys = Random().words(count);

  Device device(kernel_source);
  const auto buffer = device.upload(keys);
  const int comparators = ceil_div(count, block) * group;
  device.launch("merge_near", {comparators}, {group}, {buffer, count, 2, block});
  for (int length = 2 * block; length / 2 < count; length *= 2) {
    for (int stride = length / 2; stride >= block; stride /= 2) {
      device.launch("merge_far", {ceil_div(count, 2 * stride) * stride}, {group}, {buffer, count, length, stride});
    }
    device.launch("merge_near", {comparators}, {group}, {buffer, count, length, length});
  }
  const auto sorted = device.download(buffer);
  job.output("keys", sorted);

  for (int i = 1; i < count; ++i) job.expect("the flag 'in order' of key", i, sorted[i - 1] <= sorted[i], true);
  job.expect("the fingerprint of the keys from", 0, fingerprint(sorted), fingerprint(keys));
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  return workload::run_workload(argc, argv, {"keys", 1 << 16, 1 << 26}, workload::run);
}
