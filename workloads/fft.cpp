// A batch of 1024-point complex Fourier transforms.
#include <cmath>
#include <numbers>

#include "workloads/harness/job.hpp"

namespace workload {
namespace {

constexpr int points = 1024;
constexpr int group = points / 4;

// Complex numbers lie in pairs: the real part, then the imaginary one.
template <typename Real>
void multiply_add(double* sum, const double* a, const Real* b) {
  sum[0] += a[0] * b[0] - a[1] * b[1];
  sum[1] += a[0] * b[1] + a[1] * b[0];
}

std::vector<double> transform_by_definition(const std::vector<double>& signal) {
  std::vector<double> roots(2 * points);
  for (int i = 0; i < points; ++i) {
    roots[2 * i] = std::cos(2 * std::numbers::pi * i / points);
    roots[2 * i + 1] = -std::sin(2 * std::numbers::pi * i / points);
  }
  std::vector<double> spectrum(2 * points);
  for (int k = 0; k < points; ++k) {
    for (int i = 0; i < points; ++i) multiply_add(&spectrum[2 * k], &signal[2 * i], &roots[2 * (i * k % points)]);
  }
  return spectrum;
}

std::vector<double> dot(const std::vector<double>& weights, const float* signal) {
  std::vector<double> sum(2);
  for (int i = 0; i < points; ++i) multiply_add(sum.data(), &weights[2 * i], &signal[2 * i]);
  return sum;
}

void run(Job& job) {
  Random random;
  const auto signals = random.floats(job.size() * 2 * points, -1, 1);

  Device device(kernel_source);
  const auto buffer = device.upload(signals);
  device.launch("fft", {job.size() * group}, {group}, {buffer});
  const auto spectra = device.download(buffer);
  job.output("spectra", spectra);

  // The transform F is a symmetric matrix, so w . F x = F w . x: one slow transform of random weights checks them all.
  std::vector<double> weights(2 * points);
  for (double& weight : weights) weight = random.between(-1, 1);
  const auto transformed_weights = transform_by_definition(weights);
  for (int i = 0; i < job.size(); ++i) {
    const auto actual = dot(weights, &spectra[i * 2 * points]);
    const auto expected = dot(transformed_weights, &signals[i * 2 * points]);
    for (const int part : {0, 1}) job.expect("the weighted sum of spectrum", i, actual[part], expected[part], 5e-3);
  }
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  return workload::run_workload(argc, argv, {"signals of 1024 points", 512, 1 << 16}, workload::run);
}
