// Dense matrix product, tiled in local memory.
#include "workloads/harness/job.hpp"

namespace workload {
namespace {

std::vector<double> multiply(const std::vector<float>& matrix, const std::vector<double>& vector) {
  const std::size_t n = vector.size();
  std::vector<double> product(n);
  for (std::size_t row = 0; row < n; ++row) {
    for (std::size_t column = 0; column < n; ++column) product[row] += matrix[row * n + column] * vector[column];
  }
  return product;
}

void run(Job& job) {
  const int n = job.size();
  Random random;
  const auto a = random.floats(n * n, -1, 1);
  const auto b = random.floats(n * n, -1, 1);

  Device device(kernel_source);
  const auto product = device.allocate<float>(n * n);
  device.launch("matmul", {n, n}, {16, 16}, {device.upload(a), device.upload(b), product, n});
  const auto c = device.download(product);
  job.output("product", c);

  // Freivalds' check covers every element in quadratic time: for random weights w, c w = a (b w).
  std::vector<double> weights(n);
  for (double& weight : weights) weight = random.between(1, 2);
  const auto actual = multiply(c, weights);
  const auto expected = multiply(a, multiply(b, weights));
  const double tolerance = 1e-6 * n * (1 + n / 256.0);
  for (int row = 0; row < n; ++row) job.expect("the weighted sum of row", row, actual[row], expected[row], tolerance);
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  return workload::run_workload(argc, argv, {"rows and columns", 320, 8192}, workload::run);
}
