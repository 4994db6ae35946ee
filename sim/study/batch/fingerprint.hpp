// Tells whether files still hold what they held.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace triveni::study {

// A file's size and time of last change: a cheap sign that it has been written. Both are zero if it is absent.
struct Stamp {
  std::uint64_t size = 0;
  std::int64_t time = 0;

  bool operator==(const Stamp&) const = default;
};

Stamp stamp_of(const std::filesystem::path& path);

struct Fingerprint {
  Stamp stamp;
  std::string digest;  // of a file's bytes or of the names in a folder; or "absent"
};

Fingerprint fingerprint_of(const std::filesystem::path& path);

// Reads a file again only when its stamp has changed.
class Fingerprints {
public:
  const Fingerprint& of(const std::filesystem::path& path);

private:
  std::map<std::filesystem::path, Fingerprint> known_;
};

}  // namespace triveni::study
