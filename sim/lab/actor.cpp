#include "sim/lab/actor.hpp"

#include <ranges>

#include "sim/lab/wiring.hpp"

namespace triveni::lab {

Actor::Actor(const Stage& stage, std::string name, Place place, Out* cache)
    : stage_(stage), name_(std::move(name)), kind_(kind_of(name_)), place_(place), cache_(cache) {}

bool Actor::can_start(const Operation& operation) const {
  constexpr std::size_t most_open_stores = 8;
  const std::size_t open_stores = kind_ == AgentKind::core ? store_buffer_.size() : accesses_.size();
  return !current_ && (operation.kind != Operation::Kind::store || open_stores < most_open_stores);
}

void Actor::start(const Operation& operation) {
  using enum Progressed::Stage;
  last_was_store_ = operation.kind == Operation::Kind::store;
  if (last_was_store_ && kind_ != AgentKind::core) {
    stage_.journal.emplace_back(Progressed{operation, posted});
    issue(operation, {Request::write});
  } else if (last_was_store_ && stage_.setup.store_buffers) {
    stage_.journal.emplace_back(Progressed{operation, buffered});
    store_buffer_.push_back(operation);
  } else if (operation.kind != Operation::Kind::load || !forward_from_buffer(operation)) {
    current_ = operation;
    errands_ = errands_of(operation);
    if (waits_for_stores(operation)) stage_.journal.emplace_back(Progressed{operation, held_up});
  }
}

bool Actor::forward_from_buffer(const Operation& load) {
  for (const Operation& store : store_buffer_ | std::views::reverse) {
    if (store.variable != load.variable) continue;
    values_read_.push_back(store.value);
    stage_.journal.emplace_back(Progressed{load, Progressed::Stage::forwarded, store.value});
    return true;
  }
  return false;
}

// A release goes from the agent's own cache outwards, and an acquire comes the other way.
std::deque<Actor::Errand> Actor::errands_of(const Operation& operation) const {
  using enum Operation::Kind;
  if (!operation.is_fence())
    return {{operation.is_atomic() ? Request::atomic : operation.reads() ? Request::read : Request::write}};
  std::deque<Errand> errands;
  if (kind_ != AgentKind::wavefront || operation.scope == Scope::work_group) return errands;
  const bool reaches_l2 = operation.scope == Scope::system;
  if (operation.kind != acquire) errands.push_back({Request::release});
  if (operation.kind != acquire && reaches_l2) errands.push_back({Request::release, true});
  if (operation.kind != release && reaches_l2) errands.push_back({Request::acquire, true});
  if (operation.kind != release) errands.push_back({Request::acquire});
  return errands;
}

// Total store order gives a core's acquires and releases for nothing; only a store before a load needs a fence.
bool Actor::waits_for_stores(const Operation& operation) const {
  if (kind_ != AgentKind::core) return operation.is_fence() && has_open_requests();
  return (operation.is_atomic() || operation.kind == Operation::Kind::fence) && !store_buffer_.empty();
}

bool Actor::is_coherent_on(std::size_t variable) const {
  const MemoryType memory = stage_.layout.lines()[stage_.layout.line_of(variable)].memory;
  if (kind_ == AgentKind::core || memory == MemoryType::uncached) return true;
  return kind_ == AgentKind::fpga && (memory == MemoryType::snooped || stage_.setup.coherent_gpu);
}

void Actor::drain() {
  draining_ = true;
  issue(store_buffer_.front(), {Request::write});
}

bool Actor::advance() {
  if (!current_ || awaits_answer_ || waits_for_stores(*current_)) return false;
  if (errands_.empty()) {
    stage_.journal.emplace_back(Progressed{*std::exchange(current_, std::nullopt), Progressed::Stage::completed});
    return true;
  }
  const Errand errand = errands_.front();
  errands_.pop_front();
  awaits_answer_ = true;
  issue(Operation(*current_), errand);
  return true;
}

void Actor::issue(const Operation& operation, Errand errand) {
  const Layout& layout = stage_.layout;
  Access& access = accesses_.emplace_back();
  access.actor = this;
  access.operation = operation;
  access.began = stage_.history.now();
  if (!operation.is_fence()) access.variable = layout.index_of(operation.variable);
  const std::size_t line = layout.line_of(access.variable);

  Wiring& wiring = stage_.wiring;
  Message& request = wiring.messages().make(errand.request, layout.address_of(line), wiring.now());
  request.memory_type = layout.lines()[line].memory;
  request.globally_coherent = errand.request == Request::read && operation.scope != Scope::work_group;
  request.attachment = &access;
  if (!operation.is_fence()) request.mask = Layout::bytes_of(access.variable);
  Layout::put(request.data.data(), access.variable, operation.value);
  if (errand.request == Request::write && kind_ != AgentKind::core)
    access.store = stage_.history.begin(access.variable, name_, operation.value, is_coherent_on(access.variable));

  if (cache_ == nullptr || errand.is_for_l2) {
    wiring.post(place_, request);
  } else {
    cache_->send(request);
  }
}

AtomicUpdate::Effect Actor::Access::apply(const Message& /*request*/, std::byte* line) {
  StoreHistory& history = actor->stage_.history;
  const bool is_coherent = actor->is_coherent_on(variable);
  found = Layout::get(line, variable);
  missed = history.missed_by(variable, found, history.now(), is_coherent);
  // A sum wraps round, as in the hardware.
  const auto sum = static_cast<Word>(static_cast<std::uint32_t>(found) + static_cast<std::uint32_t>(operation.value));
  const Word value = operation.kind == Operation::Kind::add ? sum : operation.value;
  Layout::put(line, variable, value);
  store = history.begin(variable, actor->name_, value, is_coherent);
  return {Layout::bytes_of(variable)};
}

void Actor::on_answer(Message& answer) {
  auto& access = *static_cast<Access*>(answer.attachment);
  Actor& actor = *access.actor;
  actor.complete(access, answer);
  actor.accesses_.remove_if([&](const Access& other) { return &other == &access; });
  actor.stage_.wiring.messages().recycle(answer);
}

void Actor::complete(Access& access, const Message& answer) {
  const Operation& operation = access.operation;
  if (operation.is_fence()) {
    awaits_answer_ = false;
    return;
  }
  // A core's cache answers at the moment that it performs the access.
  StoreHistory& history = stage_.history;
  const bool is_core = kind_ == AgentKind::core;
  const bool is_store = operation.kind == Operation::Kind::store;
  if (is_core && is_store) access.store = history.begin(access.variable, name_, operation.value, true);
  if (access.store) history.end(access.variable, *access.store);
  if (operation.kind == Operation::Kind::load) {
    access.found = Layout::get(answer.data.data(), access.variable);
    access.missed = history.missed_by(access.variable, access.found, is_core ? history.now() : access.began,
                                      is_coherent_on(access.variable));
  }
  if (operation.reads()) values_read_.push_back(access.found);
  stage_.journal.emplace_back(Progressed{operation, Progressed::Stage::completed, access.found, access.missed});

  if (is_store && draining_) {
    draining_ = false;
    store_buffer_.pop_front();
  } else if (is_core || !is_store) {
    awaits_answer_ = false;
    current_.reset();
  }
}

}  // namespace triveni::lab
