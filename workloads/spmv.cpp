// A sparse matrix times a vector. The matrix is a random one with uneven rows, or that of a file.
#include <cmath>
#include <limits>

#include "workloads/harness/failure.hpp"
#include "workloads/harness/job.hpp"

namespace workload {
namespace {

using Float = std::numeric_limits<float>;

constexpr int band = 512;

SparseMatrix random_matrix(int rows, int row_length, Random& random) {
  if (std::int64_t{rows} * row_length > most_entries) fail("SIZE times --row-length may be %d at most", most_entries);
  SparseMatrix matrix{.column_count = rows};
  for (int row = 0; row < rows; ++row) {
    // One row in 16 is long, and one entry in 8 lies outside the band along the diagonal.
    for (int length = 1 + random.below(random.below(16) == 0 ? 6 * row_length : row_length); length > 0; --length) {
      matrix.columns.push_back(random.below(8) == 0 ? random.below(rows) : (row + random.below(band)) % rows);
    }
    matrix.row_starts.push_back(matrix.entries());
  }
  matrix.values = random.floats(matrix.entries(), -1, 1);
  return matrix;
}

// A float sum in any order is within this of the exact one, also on a device that flushes denormals.
double rounding_bound(int terms, double magnitude) {
  return (terms + 1) * (magnitude * Float::epsilon() / 2 + 2 * Float::min());
}

void run(Job& job) {
  Random random;
  std::optional<SparseMatrix> input = job.load_input();
  const SparseMatrix matrix = input ? std::move(*input) : random_matrix(job.size(), job.option("--row-length"), random);
  const int rows = matrix.rows();
  const auto vector = random.floats(matrix.column_count, -1, 1);

  Device device(job.source());
  const auto y = device.allocate<float>(rows);
  const auto row_starts = device.upload(matrix.row_starts);
  const auto columns = device.upload(matrix.columns);
  const auto values = device.upload(matrix.values);
  const auto x = device.upload(vector);
  if (device.has_kernel("spmv")) {
    device.launch("spmv", {rows}, {128}, {row_starts, columns, values, x, y, rows});
  } else {
    device.launch_tasks(
        {{"row_starts", row_starts}, {"columns", columns}, {"values", values}, {"x", x}, {"y", y}, {"rows", rows}});
  }
  const auto product = device.download(y);
  job.output("product", product);
  if (input) job.report_count("entries", matrix.entries());

  for (int row = 0; row < rows; ++row) {
    const int first = matrix.row_starts[row];
    const int end = matrix.row_starts[row + 1];
    double expected = 0;
    double magnitude = 0;
    for (int i = first; i < end; ++i) {
      const double term = double{matrix.values[i]} * vector[matrix.columns[i]];
      expected += term;
      magnitude += std::abs(term);
    }
    if (magnitude > Float::max()) fail("the sum of row %d is too large for a float", matrix.first_index + row);
    job.expect("row", matrix.first_index + row, product[row], expected, rounding_bound(end - first, magnitude));
  }
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  using namespace workload;
  const Option row_length{"--row-length", "entries that an ordinary row of a random matrix has at most", 16, 1,
                          1 << 16};
  return run_workload(argc, argv, {"rows", 1 << 16, 1 << 23, {}, {row_length}, ladder, true}, run);
}
