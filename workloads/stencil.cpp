// Heat diffusion: a five-point stencil, launched once for each step.
#include <utility>

#include "workloads/harness/job.hpp"

namespace workload {
namespace {

constexpr int steps = 8;
constexpr float rate = 0.2F;

void diffuse(const std::vector<float>& before, std::vector<float>& after, int n) {
  for (int y = 0; y < n; ++y) {
    const float* row = &before[y * n];
    const float* north = y > 0 ? row - n : row;
    const float* south = y < n - 1 ? row + n : row;
    for (int x = 0; x < n; ++x) {
      const float around = row[x > 0 ? x - 1 : x] + row[x < n - 1 ? x + 1 : x] + north[x] + south[x];
      after[y * n + x] = row[x] + rate * (around - 4 * row[x]);
    }
  }
}

void run(Job& job) {
  const int n = job.size();
  auto expected = Random().floats(n * n, 0, 1);

  Device device(kernel_source);
  auto current = device.upload(expected);
  auto next = device.allocate<float>(n * n);
  for (int step = 0; step < steps; ++step) {
    device.launch("diffuse", {n, n}, {32, 8}, {current, next, n, rate});
    std::swap(current, next);
  }
  const auto temperatures = device.download(current);
  job.output("temperatures", temperatures);

  std::vector<float> spare(n * n);
  for (int step = 0; step < steps; ++step) {
    diffuse(expected, spare, n);
    expected.swap(spare);
  }
  for (int i = 0; i < n * n; ++i) job.expect("cell", i, temperatures[i], expected[i], 1e-5);
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  return workload::run_workload(argc, argv, {"rows and columns", 448, 8192}, workload::run);
}
