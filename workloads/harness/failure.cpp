#include "workloads/harness/failure.hpp"

#include <cstdarg>
#include <cstdio>
#include <stdexcept>
#include <string>

namespace workload {

void fail(const char* format, ...) {
  std::string message(1 << 16, '\0');  // room for a build log
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(message.data(), message.size(), format, arguments);
  va_end(arguments);
  throw std::runtime_error(message);
}

}  // namespace workload
