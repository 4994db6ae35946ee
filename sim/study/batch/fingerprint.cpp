#include "sim/study/batch/fingerprint.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <cstring>
#include <fstream>
#include <memory>
#include <set>
#include <vector>

#include "sim/compiler/messages.hpp"
#include "sim/core/error.hpp"
#include "sim/core/units.hpp"

namespace triveni::study {
namespace {

// A trace may be larger than memory.
std::string digest_of_content(const std::filesystem::path& file) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  XXH3_128bits_reset(state.get());
  std::ifstream stream(file, std::ios::binary);
  std::vector<char> block(64 * kibibyte);
  while (stream) {
    stream.read(block.data(), std::ssize(block));
    XXH3_128bits_update(state.get(), block.data(), stream.gcount());
  }
  if (!stream.eof()) throw Error("cannot read {}: {}", file.string(), std::strerror(errno));
  const XXH128_hash_t hash = XXH3_128bits_digest(state.get());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string digest_of_names(const std::filesystem::path& folder) {
  std::set<std::string> names;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    names.insert(entry.path().filename());
  }
  return compiler::digest(fmt::to_string(fmt::join(names, "/")));
}

}  // namespace

Stamp stamp_of(const std::filesystem::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  // Unlike the time of modification, that of the last change cannot be set back, as `cp -p` and `tar` do.
  return {static_cast<std::uint64_t>(status.st_size), status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec};
}

Fingerprint fingerprint_of(const std::filesystem::path& path) {
  const Stamp stamp = stamp_of(path);
  std::error_code absent;
  if (is_directory(path, absent)) return {stamp, digest_of_names(path)};
  return {stamp, is_regular_file(path, absent) ? digest_of_content(path) : "absent"};
}

const Fingerprint& Fingerprints::of(const std::filesystem::path& path) {
  Fingerprint& known = known_[path];
  if (known.digest.empty() || known.stamp != stamp_of(path)) known = fingerprint_of(path);
  return known;
}

}  // namespace triveni::study
