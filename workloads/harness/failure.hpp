#pragma once

namespace workload {

// Ends the workload with a message, formatted as by printf, and exit status 1.
[[noreturn, gnu::format(printf, 1, 2)]] void fail(const char* format, ...);

}  // namespace workload
