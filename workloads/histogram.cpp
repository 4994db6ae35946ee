// A histogram of bytes, with local and global atomics.
#include "workloads/harness/job.hpp"

namespace workload {
namespace {

constexpr int bin_count = 256;
constexpr int pixels_per_item = 16;

void run(Job& job) {
  const int count = job.size();
  Random random;
  // Each byte is the sum of two random ones, so middle values are the commonest, as in a photograph.
  std::vector<std::uint32_t> pixels(count);
  for (std::uint32_t& pixel : pixels) pixel = (random.word() & 0x7f7f7f7f) + (random.word() & 0x7f7f7f7f);

  Device device(kernel_source);
  std::vector<int> expected(bin_count);
  const auto buffer = device.upload(expected);
  device.launch("histogram", {ceil_div(count, pixels_per_item)}, {256}, {device.upload(pixels), buffer, count});
  const auto bins = device.download(buffer);
  job.output("bins", bins);

  for (const std::uint32_t pixel : pixels) {
    for (const int shift : {0, 8, 16, 24}) ++expected[pixel >> shift & 0xff];
  }
  for (int bin = 0; bin < bin_count; ++bin) job.expect("bin", bin, bins[bin], expected[bin]);
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  return workload::run_workload(argc, argv, {"pixels of four bytes", 1 << 21, 1 << 28}, workload::run);
}
