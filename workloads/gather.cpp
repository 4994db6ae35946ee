// Random reads, 16 for each word of a table. Its speed shows which cache the table fits.
#include "workloads/harness/job.hpp"

namespace workload {
namespace {

constexpr int reads = 16;

void run(Job& job) {
  const int words = job.size();
  const auto table = Random().words(words);

  Device device(kernel_source);
  const auto buffer = device.allocate<std::uint32_t>(words);
  device.launch("gather", {words}, {256}, {device.upload(table), buffer, words, reads});
  const auto sums = device.download(buffer);
  job.output("sums", sums);

  for (int item = 0; item < words; ++item) {
    std::uint32_t state = (item + 1) * 0x9e3779b1U;
    std::uint32_t expected = 0;
    for (int i = 0; i < reads; ++i) {
      state ^= state << 13;
      state ^= state >> 17;
      state ^= state << 5;
      expected += table[std::uint64_t{state} * words >> 32];
    }
    job.expect("sum", item, sums[item], expected);
  }
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  return workload::run_workload(argc, argv, {"four-byte words in the table", 3 << 16, 1 << 27}, workload::run);
}
