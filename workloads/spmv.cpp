// A sparse matrix with uneven rows, times a vector.
#include "workloads/harness/job.hpp"

namespace workload {
namespace {

constexpr int band = 512;

void run(Job& job) {
  const int rows = job.size();
  Random random;
  std::vector<int> row_starts{0};
  std::vector<int> columns;
  for (int row = 0; row < rows; ++row) {
    // One row in 16 is long, and one entry in 8 lies outside the band along the diagonal.
    for (int length = 1 + random.below(random.below(16) == 0 ? 96 : 16); length > 0; --length) {
      columns.push_back(random.below(8) == 0 ? random.below(rows) : (row + random.below(band)) % rows);
    }
    row_starts.push_back(static_cast<int>(columns.size()));
  }
  const auto values = random.floats(columns.size(), -1, 1);
  const auto x = random.floats(rows, -1, 1);

  Device device(kernel_source);
  const auto product = device.allocate<float>(rows);
  device.launch(
      "spmv", {rows}, {128},
      {device.upload(row_starts), device.upload(columns), device.upload(values), device.upload(x), product, rows});
  const auto y = device.download(product);
  job.output("product", y);

  for (int row = 0; row < rows; ++row) {
    double expected = 0;
    for (int i = row_starts[row]; i < row_starts[row + 1]; ++i) expected += double{values[i]} * x[columns[i]];
    job.expect("row", row, y[row], expected, 1e-4);
  }
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  return workload::run_workload(argc, argv, {"rows", 1 << 16, 1 << 23}, workload::run);
}
