#include "sim/driver/mix/turns.hpp"

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <list>

#include "sim/isa/host.hpp"

namespace triveni::driver {

struct Turns::Task {
  boost::context::fiber caller;
  boost::context::fiber self;  // empty once it has returned
  Waiter* waiter = nullptr;
  std::exception_ptr failure;
};

void Turns::run(const std::vector<std::function<void()>>& tasks) {
  constexpr std::size_t stack_bytes = 8 * mebibyte;
  std::list<Task> live;
  for (const std::function<void()>& work : tasks) {
    Task& task = live.emplace_back();
    task.self = {std::allocator_arg, boost::context::fixedsize_stack(stack_bytes), [&](boost::context::fiber&& caller) {
                   task.caller = std::move(caller);
                   try {
                     work();
                   } catch (const std::exception&) {
                     task.failure = std::current_exception();
                   }
                   return std::move(task.caller);
                 }};
  }

  for (std::vector<Waiter*> waiters;; waiters.clear()) {
    for (Task& task : live) {
      if (task.self && (task.waiter == nullptr || task.waiter->outcome)) {
        running_ = &task;
        task.self = std::move(task.self).resume();
        running_ = nullptr;
      }
      if (task.failure) std::rethrow_exception(task.failure);
      if (task.self) waiters.push_back(task.waiter);
    }
    if (waiters.empty()) return;
    advance(waiters);
  }
}

Outcome Turns::wait(const Waiting& waiting) {
  if (waiting.is_done()) return Outcome::finished;
  Waiter waiter{waiting};
  if (Task* task = running_) {
    task->waiter = &waiter;
    task->caller = std::move(task->caller).resume();
  } else {
    advance(std::array{&waiter});
  }
  return *waiter.outcome;
}

// Until one of them has an outcome.
void Turns::advance(std::span<Waiter* const> waiters) {
  const gcn::FloatEnvironment environment;
  const Time until = std::ranges::min(waiters, {}, [](Waiter* waiter) { return waiter->waiting.until; })->waiting.until;
  while (std::ranges::none_of(waiters, [](Waiter* waiter) { return waiter->outcome.has_value(); })) {
    const bool stopped = run_machine(waiters, until);
    // While any can go on, it may yet free what the others spin for.
    bool all_stuck = true;
    for (Waiter* waiter : waiters) {
      all_stuck &= waiter->waiting.is_stuck != nullptr && std::exchange(*waiter->waiting.is_stuck, false);
    }
    for (Waiter* waiter : waiters) {
      if (waiter->waiting.is_done()) {
        waiter->outcome = Outcome::finished;
      } else if (until == never && (!stopped || all_stuck)) {
        waiter->outcome = Outcome::stuck;
      } else if (!stopped && waiter->waiting.until == until) {
        waiter->outcome = Outcome::timed_out;
      }
    }
  }
}

// As Simulation::run, but endless traffic does not hide that all else has come to rest.
bool Turns::run_machine(std::span<Waiter* const> waiters, Time until) {
  constexpr Time between_looks = 10 * microsecond;
  if (until != never || !has_endless_traffic_) return simulation_.run(until);
  do {
    if (simulation_.run(simulation_.core().now() + between_looks)) return true;
  } while (std::ranges::any_of(waiters, [](Waiter* waiter) { return waiter->waiting.has_work(); }));
  return false;
}

}  // namespace triveni::driver
