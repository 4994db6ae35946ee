// A 9 by 9 median filter. Each work-item selects from a private array, which the GPU keeps in scratch memory.
#include "workloads/harness/job.hpp"

namespace workload {
namespace {

constexpr int side = 9;

bool is_median(float value, const float* window, int pitch) {
  int below = 0;
  int above = 0;
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      below += window[row * pitch + column] >= value ? 0 : 1;
      above += window[row * pitch + column] <= value ? 0 : 1;
    }
  }
  return below <= side * side / 2 && above <= side * side / 2;
}

void run(Job& job) {
  const int n = job.size();
  const int pitch = n + side - 1;
  const auto image = Random().floats(pitch * pitch, 0, 1);

  Device device(kernel_source);
  const auto buffer = device.allocate<float>(n * n);
  device.launch("median", {n, n}, {16, 16}, {device.upload(image), buffer, n});
  const auto filtered = device.download(buffer);
  job.output("filtered", filtered);

  for (int i = 0; i < n * n; ++i) {
    job.expect("the flag 'is the median' of pixel", i, is_median(filtered[i], &image[i / n * pitch + i % n], pitch),
               true);
  }
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  return workload::run_workload(argc, argv, {"rows and columns", 96, 8192}, workload::run);
}
