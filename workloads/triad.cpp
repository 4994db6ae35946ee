// Streaming through memory: a = b + scale * c.
#include "workloads/harness/job.hpp"

namespace workload {
namespace {

constexpr float scale = 0.4F;

void run(Job& job) {
  const int count = job.size();
  Random random;
  const auto b = random.floats(count, -1, 1);
  const auto c = random.floats(count, -1, 1);

  Device device(kernel_source);
  const auto buffer = device.allocate<float>(count);
  device.launch("triad", {count}, {256}, {buffer, device.upload(b), device.upload(c), scale, count});
  const auto a = device.download(buffer);
  job.output("a", a);

  for (int i = 0; i < count; ++i) job.expect("element", i, a[i], b[i] + scale * c[i], 1e-6);
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  return workload::run_workload(argc, argv, {"elements", 1 << 21, 1 << 27}, workload::run);
}
