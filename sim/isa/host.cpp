#include "sim/isa/host.hpp"

namespace triveni::gcn {

HostLevel best_host_level() {
  static const HostLevel best = [] {
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi") ||
        !__builtin_cpu_supports("bmi2")) {
      return HostLevel::baseline;
    }
    const bool wide = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512cd") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    return wide ? HostLevel::avx512 : HostLevel::avx2;
  }();
  return best;
}

FloatEnvironment::FloatEnvironment() : saved_(_mm_getcsr()) { _mm_setcsr(float_control::usual); }
FloatEnvironment::~FloatEnvironment() { _mm_setcsr(saved_); }

}  // namespace triveni::gcn
