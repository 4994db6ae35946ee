#include "workloads/harness/dump.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "workloads/harness/failure.hpp"

namespace workload {

Dump::Dump(std::string path) : path_(std::move(path)) {
  // Renaming would replace a link, a pipe or a device instead of writing to it.
  struct stat status{};
  if (lstat(path_.c_str(), &status) != 0 || S_ISREG(status.st_mode)) {
    draft_ = path_ + "." + std::to_string(getpid()) + ".part";
  }
  file_ = std::fopen((draft_.empty() ? path_ : draft_).c_str(), "w");
  if (file_ == nullptr) fail_to_write();
  std::fputs("workload-dump 1\n", file_);
}

Dump::~Dump() {
  std::fclose(file_);
  if (!draft_.empty()) std::remove(draft_.c_str());
}

void Dump::begin_array(const char* array_name, const char* type, std::size_t count) {
  std::fprintf(file_, "%s %s %zu\n", array_name, type, count);
}

void Dump::add(double value) { std::fprintf(file_, "%.17g\n", value); }

void Dump::commit() {
  if (std::fflush(file_) != 0 || std::ferror(file_) != 0) fail_to_write();
  if (!draft_.empty() && std::rename(draft_.c_str(), path_.c_str()) != 0) fail_to_write();
  draft_.clear();
}

void Dump::fail_to_write() const { fail("cannot write '%s': %s", path_.c_str(), std::strerror(errno)); }

}  // namespace workload
