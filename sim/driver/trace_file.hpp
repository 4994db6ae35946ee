// A trace file as a stream of bytes: a header, then compressed blocks with checksums. docs/traces.md has the layout.
#pragma once

#include <filesystem>
#include <fstream>
#include <memory>
#include <span>
#include <vector>

#include "sim/core/files.hpp"

struct ZSTD_CCtx_s;

namespace triveni::driver::trace {

inline constexpr std::uint32_t format_version = 1;

// Whether it is an ordinary file that starts as a trace does.
bool is_trace(const std::filesystem::path& file);

// The file appears at commit(), or not at all.
class FileWriter {
public:
  explicit FileWriter(const std::filesystem::path& path);

  void write(std::span<const std::byte> bytes);
  void commit();

private:
  void compress(std::span<const std::byte> plain);
  void write_block(std::span<const char> packed);

  AtomicFile file_;
  std::shared_ptr<ZSTD_CCtx_s> compressor_;
  std::vector<std::byte> plain_;
  std::vector<char> packed_;
  std::uint64_t checksum_ = format_version;
};

// Throws an Error that names the file, the cause and the offset.
class FileReader {
public:
  // Checks every block's checksum first, unless the file is a pipe and can be read only once.
  explicit FileReader(std::filesystem::path path);

  void read(std::span<std::byte> bytes);
  void expect_end();

private:
  void read_header();
  bool read_block();  // false at the end mark
  void read_exactly(void* to, std::size_t size);

  std::filesystem::path path_;
  std::ifstream stream_;
  std::uint64_t offset_ = 0;
  std::uint64_t block_offset_ = 0;
  std::uint64_t checksum_ = 0;
  std::vector<char> packed_;
  std::vector<std::byte> plain_;
  std::span<const std::byte> unread_;
};

}  // namespace triveni::driver::trace
