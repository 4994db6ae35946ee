#include "models/fpga/station.hpp"

#include "models/fpga/load_store_unit.hpp"
#include "models/fpga/loops.hpp"

namespace triveni::fpga {
namespace {

constexpr Cycle barrier_latency = 6;

std::uint64_t& slot_of(Token& token, const Transfer& transfer) {
  Token* owner = &token;
  for (std::uint32_t level = 0; level < transfer.up; ++level) owner = owner->parent;
  return owner->slots()[transfer.slot];
}

}  // namespace

void Outlet::leave() {
  if (tokens_.empty() || tokens_.front().awaited_lines > 0) return;
  const Time now = context_.now();
  Token& token = tokens_.front();
  if (const Time ready = std::max(token.ready, free_at_); ready > now) return leave_.set(ready);
  if (token.ready > token.due) [[unlikely]] {
    token.blamed->add(token.ready - std::min(token.ready, std::max(token.due, free_at_)));
    token.due = token.ready;
  }
  // Before the offer, because a loop may bring it straight back.
  tokens_.pop();
  --size_;
  if (!next->offer(token, leave_)) {
    tokens_.push_front(token);
    ++size_;
    return;
  }
  free_at_ = now + context_.period;
  waiting_for_room.wake(now);
  if (tokens_.empty()) return;
  leave_.set(std::max(free_at_, tokens_.front().ready));
  if (const Token* later = tokens_.front().next) later->prefetch();
}

bool Station::offer(Token& token, Timer& retry) {
  if (!may_enter(token, retry)) return false;
  const Time now = context_.now();
  free_at_ = now + context_.period;
  ++tokens_entered_;
  token.ready = token.due = now + latency_;
  token_ = &token;
  local_window = token.group->local_memory;
  private_window = {token.private_memory, private_window.size()};
  take_values(token);
  run_from(code.steps.data());
  return true;
}

[[gnu::always_inline]] inline bool Station::may_enter(const Token& token, Timer& retry) {
  if (outlet.size() >= capacity_ || is_blocked()) {
    outlet.waiting_for_room.add(retry);
    return false;
  }
  if (!is_free()) {
    retry.set(free_at_);
    return false;
  }
  for (LoadStoreUnit* unit : gating_units) {
    if (!unit->admits(token, retry)) return false;
  }
  for (Credits* gate : gates) {
    if (!gate->valid_from.empty() && gate->valid_from.front() <= context_.now()) {
      gate->stall.end();
      continue;
    }
    gate->valid_from.empty() ? gate->waiters.add(retry) : retry.set(gate->valid_from.front());
    gate->stall.begin();
    return false;
  }
  for (Credits* gate : gates) gate->valid_from.pop_front();
  return true;
}

void Station::take_values(Token& token) {
  std::uint64_t* const own_wires = wires;
  const std::uint64_t* const slots = token.slots();
  for (const Transfer take : code.takes) own_wires[take.wire] = slots[take.slot];
  own_wires[code.iteration_wire] = token.number;
  if (token.number > 0) return;
  for (const Transfer& take : code.outer_takes) own_wires[take.wire] = slot_of(token, take);
}

[[gnu::always_inline]] inline void Station::run_from(const Step* step) {
  std::uint64_t* const own_wires = wires;
  blocked_at_ = step->run(step, own_wires);
  if (is_blocked()) return;

  Token& token = *token_;
  std::uint64_t* const slots = token.slots();
  for (const Transfer keep : code.keeps) slots[keep.slot] = own_wires[keep.wire];
  for (const Transfer& keep : code.outer_keeps) slot_of(token, keep) = own_wires[keep.wire];
  const Time now = context_.now();
  for (Credits* release : releases) {
    release->valid_from.push_back(now + release->delay);
    release->waiters.wake(release->valid_from.front());
  }
  if (code.again_wire != none) {
    token.again = own_wires[code.again_wire] != 0;
    if (launcher != nullptr) launcher->on_decision(token.again);
  }
  outlet.push(token);

  FabricCounters& counters = context_.counters;
  job_.record.instructions += code.operations;
  counters.operations += code.operations;
  counters.float_operations += code.float_operations;
  counters.ram_accesses += code.ram_accesses;
  if (!job_.circuit.graph.autorun) job_.vigil.last_move = now;
}

void Station::resume() {
  if (!is_blocked()) return;
  const Time now = context_.now();
  free_at_ = now + context_.period;
  token_->due = now + latency_;
  token_->ready = std::max(token_->ready, token_->due);
  run_from(blocked_at_);
  if (!is_blocked()) outlet.waiting_for_room.wake(free_at_);
}

bool Barrier::offer(Token& token, Timer& /*retry*/) {
  Group& group = *token.group;
  group.waiting[token.number] = {&token, this};
  ++group.at_barriers;
  ++waiting_;
  if (outlet.size() == 0) stall_.begin();
  open_if_complete(group);
  return true;
}

void Barrier::open_if_complete(Group& group) {
  if (group.at_barriers == 0 || group.at_barriers < group.unfinished) return;
  Barrier* earliest = nullptr;
  for (const auto& [token, barrier] : group.waiting) {
    if (barrier != nullptr && (earliest == nullptr || barrier->stage_ < earliest->stage_)) earliest = barrier;
  }
  const Time ready = earliest->context_.now() + earliest->context_.clock.time(barrier_latency);
  for (Group::Waiting& item : group.waiting) {
    if (item.barrier != earliest) continue;
    item.token->ready = item.token->due = ready;
    earliest->outlet.push(*std::exchange(item, {}).token);
    --group.at_barriers;
    --earliest->waiting_;
  }
  earliest->stall_.end();
}

}  // namespace triveni::fpga
