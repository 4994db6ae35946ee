// Matrix transposition through local memory.
#include "workloads/harness/job.hpp"

namespace workload {
namespace {

void run(Job& job) {
  const int n = job.size();
  const auto matrix = Random().floats(n * n, -1, 1);

  Device device(kernel_source);
  const auto buffer = device.allocate<float>(n * n);
  device.launch("transpose", {n, n}, {16, 16}, {device.upload(matrix), buffer, n});
  const auto transposed = device.download(buffer);
  job.output("transposed", transposed);

  for (int row = 0; row < n; ++row) {
    for (int column = 0; column < n; ++column) {
      job.expect("element", row * n + column, transposed[row * n + column], matrix[column * n + row]);
    }
  }
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  return workload::run_workload(argc, argv, {"rows and columns", 1200, 16384}, workload::run);
}
