// The CRC-32 of Ethernet and zip, for each page of a buffer.
#include "workloads/harness/job.hpp"

namespace workload {
namespace {

constexpr int page_words = 256;
constexpr std::uint32_t polynomial = 0xedb88320;  // lowest power first

std::uint32_t shift_out(std::uint32_t crc, int bits) {
  for (; bits > 0; --bits) crc = crc >> 1 ^ (crc & 1) * polynomial;
  return crc;
}

// Table k holds the CRC of a byte that k zero bytes follow.
std::vector<std::uint32_t> make_tables() {
  std::vector<std::uint32_t> tables;
  for (int k = 0; k < 8; ++k) {
    for (std::uint32_t byte = 0; byte < 256; ++byte) tables.push_back(shift_out(byte, 8 * (k + 1)));
  }
  return tables;
}

void run(Job& job) {
  const int pages = job.size();
  const auto words = Random().words(pages * page_words);

  Device device(job.source());
  const auto data = device.upload(words);
  const auto tables = device.upload(make_tables());
  const auto buffer = device.allocate<std::uint32_t>(pages);
  if (device.has_kernel("crc")) {
    device.launch("crc", {pages}, {64}, {data, tables, buffer, pages});
  } else {
    device.launch_tasks({{"data", data}, {"tables", tables}, {"checksums", buffer}, {"pages", pages}});
  }
  const auto checksums = device.download(buffer);
  job.output("checksums", checksums);

  for (int page = 0; page < pages; ++page) {
    std::uint32_t crc = ~0U;
    for (int i = 0; i < page_words; ++i) crc = shift_out(crc ^ words[page * page_words + i], 32);
    job.expect("the checksum of page", page, checksums[page], ~crc);
  }
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  return workload::run_workload(argc, argv, {"pages of 1 KiB", 1024, 1 << 20, {}, {}, workload::ladder}, workload::run);
}
