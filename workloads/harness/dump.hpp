#pragma once

#include <cstdio>
#include <string>

namespace workload {

// The text file that --dump writes, as docs/workloads.md describes it. It appears whole at commit(), or not at all.
class Dump {
public:
  explicit Dump(std::string path);
  Dump(const Dump&) = delete;
  Dump& operator=(const Dump&) = delete;
  ~Dump();

  void begin_array(const char* array_name, const char* type, std::size_t count);
  void add(double value);
  void commit();

private:
  [[noreturn]] void fail_to_write() const;

  std::string path_;
  std::string draft_;  // empty if the path is written directly
  std::FILE* file_;
};

}  // namespace workload
