#include "sim/host/timing.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstring>
#include <utility>

#include "sim/host/binding.hpp"
#include "sim/host/launch.hpp"
#include "sim/host/threads.hpp"
#include "sim/x86/timing_rule.hpp"

namespace triveni::host {
namespace {

constinit std::atomic<x86::HostCode> host_code = x86::HostCode::none;
constinit thread_local const char* pinned_for = nullptr;

// The simulator is large, and most processes that have this library never need it.
void start_simulator() {
  Dl_info this_library{};
  dladdr(&host_code, &this_library);
  const char* name = this_library.dli_fname;
  const char* slash = std::strrchr(name, '/');
  std::array<char, PATH_MAX> path{};
  const int folder_length = slash == nullptr ? 0 : static_cast<int>(slash + 1 - name);
  std::snprintf(path.data(), path.size(), "%.*slibtriveni.so", folder_length, name);
  void* simulator = dlopen(path.data(), RTLD_LAZY);
  void* start = simulator == nullptr ? nullptr : dlsym(simulator, "triveni_start_session");
  if (start == nullptr) {
    std::fprintf(stderr, "triveni: error: %s\n", dlerror());
    REAL(_exit)(1);
  }
  reinterpret_cast<void (*)()>(start)();
}

[[gnu::constructor]] void time_from_the_start() {
  if (launch().host_code == x86::HostCode::all) expect_timing();
}

}  // namespace

void time_host_code(x86::HostCode when) {
  if (when != x86::HostCode::none) bind_symbols_now();
  host_code = when;
}

bool times_host_code() { return host_code.load(std::memory_order_relaxed) != x86::HostCode::none; }

void expect_timing() {
  if (attached() != nullptr || launch().host_code == x86::HostCode::none) return;
  // Not the tools that a script runs beside the program.
  if (!serialised() && getppid() != launch().launcher) return;
  const Inside inside;
  start_simulator();
}

std::uint32_t thread_number() { return this_thread().number(); }

OnCore::OnCore(const char* waits_for) : outer_(std::exchange(pinned_for, waits_for)) {
  if (!x86::is_guest() && times_host_code()) const Inside to_get_on_a_core;
}

OnCore::~OnCore() { pinned_for = outer_; }

const char* reason_to_stay() { return pinned_for; }

bool try_core() {
  if (!times_host_code() || !is_enrolled()) return false;
  look_for_company();
  if (!Tenure().lasts()) {
    take_resumption();
    note_unseen_code();
    return false;
  }
  attached()->put_on_core();
  return true;
}

Resumption take_resumption() { return std::exchange(this_thread().resumption, {}); }

const char* const& Tenure::reason() { return pinned_for; }

bool Tenure::lasts() const {
  return x86::is_timed(host_code, is_first_ && reason_ == nullptr, [] { return has_company() || attached()->busy(); });
}

void leave_core(bool unseen) {
  if (unseen) note_unseen_code();
  --inside_depth();
}

}  // namespace triveni::host
