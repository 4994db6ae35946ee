// The Mandelbrot set: neighbouring work-items leave a loop at very different times.
#include "workloads/harness/job.hpp"

namespace workload {
namespace {

constexpr int limit = 256;
constexpr int sample_step = 17;

int steps_to_escape(float real, float imaginary) {
  float x = 0;
  float y = 0;
  int steps = 0;
  for (; steps < limit && x * x + y * y <= 4; ++steps) {
    const float next_x = x * x - y * y + real;
    y = 2 * x * y + imaginary;
    x = next_x;
  }
  return steps;
}

void run(Job& job) {
  const int n = job.size();
  const float spacing = 2.5F / n;

  Device device(kernel_source);
  const auto buffer = device.allocate<int>(n * n);
  device.launch("mandelbrot", {n, n}, {16, 16}, {buffer, n, spacing, limit});
  const auto picture = device.download(buffer);
  job.output("picture", picture);

  // A sample is computed again. Every other pixel must match its mirror image across the real axis.
  const float middle = 0.5F * (n - 1);
  for (int i = 0; i < n * n; ++i) {
    const int row = i / n;
    const int column = i % n;
    const int mirror = (n - 1 - row) * n + column;
    const int expected = i % sample_step == 0 || i == mirror
                             ? steps_to_escape((column - middle) * spacing - 0.75F, (row - middle) * spacing)
                             : picture[mirror];
    job.expect("pixel", i, picture[i], expected);
  }
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  return workload::run_workload(argc, argv, {"rows and columns", 256, 8192}, workload::run);
}
