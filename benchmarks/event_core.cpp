// The event core beside SystemC's own events, on the same job: 64 units that each wake again after 1 to 16 cycles.
#include <fmt/core.h>

#include <chrono>
#include <deque>

#include "sim/core/simulation.hpp"

namespace {

using namespace triveni;

constexpr unsigned unit_count = 64;
constexpr Time period = 1389;
constexpr Time duration = millisecond;

// The delays differ among the units, and from one wake to the next.
class Delays {
public:
  explicit Delays(unsigned seed) : state_(seed) {}

  Time next() {
    state_ = state_ * 1664525 + 1013904223;
    return (1 + (state_ >> 28)) * period;
  }

private:
  std::uint32_t state_;
};

class CoreUnit {
public:
  CoreUnit(EventCore& core, unsigned seed, std::uint64_t& wakes) : core_(core), delays_(seed), wakes_(wakes) {
    core_.schedule(event_, 0);
  }

private:
  void wake() {
    ++wakes_;
    core_.schedule(event_, core_.now() + delays_.next());
  }

  EventCore& core_;
  Delays delays_;
  std::uint64_t& wakes_;
  Event event_{method<&CoreUnit::wake>(this)};
};

class KernelUnit : public sc_core::sc_module {
public:
  KernelUnit(const sc_core::sc_module_name& name, unsigned seed, std::uint64_t& wakes)
      : sc_module(name), delays_(seed), wakes_(wakes) {
    SC_HAS_PROCESS(KernelUnit);
    SC_METHOD(wake);
    sensitive << event_;
  }

private:
  void wake() {
    ++wakes_;
    event_.notify(sc_core::sc_time::from_value(delays_.next()));
  }

  Delays delays_;
  std::uint64_t& wakes_;
  sc_core::sc_event event_;
};

template <typename Run>
double events_a_second(const std::uint64_t& wakes, Run run) {
  const auto start = std::chrono::steady_clock::now();
  run();
  return static_cast<double>(wakes) / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double measure_core() {
  Simulation simulation({});
  std::uint64_t wakes = 0;
  std::deque<CoreUnit> units;
  for (unsigned seed = 0; seed < unit_count; ++seed) units.emplace_back(simulation.core(), seed, wakes);
  return events_a_second(wakes, [&] { simulation.run(duration); });
}

double measure_kernel() {
  const Simulation owner_of_a_context({});
  std::uint64_t wakes = 0;
  std::deque<KernelUnit> units;
  for (unsigned seed = 0; seed < unit_count; ++seed)
    units.emplace_back(sc_core::sc_gen_unique_name("unit"), seed, wakes);
  return events_a_second(wakes, [] { sc_core::sc_start(sc_core::sc_time::from_value(duration)); });
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): there is nobody to report to but the terminal
  // The best of several, taken in turn, because a shared host only ever slows a run down.
  double core = 0;
  double kernel = 0;
  for (int round = 0; round < 7; ++round) {
    core = std::max(core, measure_core());
    kernel = std::max(kernel, measure_kernel());
  }
  fmt::print("event core: {:.0f} million events a second; sc_event: {:.1f} million; ratio {:.1f}\n", core / 1e6,
             kernel / 1e6, core / kernel);
}
