#include "sim/lab/machine.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>

namespace triveni::lab {

Place Machine::place_named(std::string_view name) const {
  const auto found = std::ranges::find(stations_, name, &Station::name);
  if (found == stations_.end()) throw Error("this bench has no '{}'", name);
  return found - stations_.begin();
}

const Actor& Machine::actor_named(std::string_view name) const {
  const auto found = std::ranges::find(actors_, name, &Actor::name);
  if (found == actors_.end()) throw Error("this bench has no agent '{}'", name);
  return *found;
}

const protocol::StateInfo& Machine::state_at(Place place, std::size_t line) const {
  const protocol::Agent& controller = *stations_[place].controller;
  return controller.table().states[controller.state_of(layout_.address_of(line))];
}

Values Machine::values_at(Place place, std::size_t line) const {
  const Station& station = stations_[place];
  if (station.name == "memory") return layout_.values_in(line, &memory_[line * line_bytes], whole_line);
  if (station.controller == nullptr) return {};
  const protocol::Agent::Holding holding = station.controller->inspect(layout_.address_of(line));
  const bool is_whole = station.is_filled[line] || state_at(place, line).permission != Permission::none;
  return layout_.values_in(line, holding.bytes, is_whole ? whole_line : holding.written);
}

void Machine::on_transition(const protocol::Agent& agent, Address line, protocol::Transition transition) {
  const Transitioned event{wiring_->place_of(agent), layout_.line_at(line), transition};
  journal_.emplace_back(event);
  Station& station = stations_[event.place];
  const protocol::Controller& table = agent.table();
  const protocol::Case& taken = table.cases[transition.number];
  const bool installs = station.is(protocol::Role::cache) ? transition.does(protocol::coherent::Action::install)
                                                          : station.is(protocol::Role::fenced_cache) &&
                                                                transition.does(protocol::fenced::Action::install);
  const bool is_taken_away = taken.event >= protocol::coherent::first_message &&
                             table.states[taken.state].permission != Permission::none &&
                             table.states[transition.next].permission == Permission::none;
  bool& is_filled = station.is_filled[event.line];
  is_filled = (is_filled || installs) && transition.next != protocol::absent && !is_taken_away;
  if (station.is(protocol::Role::cache)) check_single_writer(event.line);
}

bool Machine::can_start(const Operation& operation) const {
  if (is_broken_) return false;
  if (operation.kind != Operation::Kind::evict) return actor_named(operation.agent).can_start(operation);
  const std::size_t line = layout_.line_of(layout_.index_of(operation.variable));
  const Place place = place_named(place_of(operation.agent));
  return stations_[place].controller != nullptr && !state_at(place, line).transient;
}

bool Machine::matches(const Flight& flight, const MessagePattern& pattern) const {
  // The protocol's Read and a plain read differ only in case, but never join the same two places.
  return (pattern.from.empty() || pattern.from == stations_[flight.from].name) &&
         (pattern.to.empty() || pattern.to == stations_[flight.to].name) &&
         (pattern.variable.empty() || layout_.line_of(layout_.index_of(pattern.variable)) == flight.line) &&
         (pattern.name.empty() || boost::iequals(pattern.name, flight.name)) && wiring_->can_deliver(flight);
}

const Flight* Machine::find(const MessagePattern& pattern) const {
  std::size_t skipped = 0;
  for (const Flight& flight : wiring_->flights()) {
    if (!is_broken_ && matches(flight, pattern) && skipped++ == pattern.skipping) return &flight;
  }
  return nullptr;
}

MessagePattern Machine::pattern_for(const Flight& flight) const {
  MessagePattern pattern{std::string(flight.name), stations_[flight.from].name, stations_[flight.to].name};
  if (flight.line) pattern.variable = layout_.name_of(layout_.lines()[*flight.line].variables.front());
  pattern.skipping = std::ranges::count_if(
      wiring_->flights(), [&](const Flight& other) { return other.number < flight.number && matches(other, pattern); });
  return pattern;
}

// Lets the models do all that follows, up to their next messages. Time passes, but decides nothing.
template <typename Push>
void Machine::run(Push push) {
  journal_.clear();
  new_faults_.clear();
  try {
    push();
    do {
      simulation_.run(never);
    } while (std::ranges::any_of(actors_, &Actor::advance));
    check_values();
    check_progress();
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    is_broken_ = true;
    report(in_own_terms(error.what()));
  }
}

bool Machine::move(const Step& step) {
  const Operation& operation = step.operation;
  const auto actor = [&]() -> Actor& { return *std::ranges::find(actors_, operation.agent, &Actor::name); };
  if (step.kind == Step::Kind::start && can_start(operation)) {
    run([&] { operation.kind == Operation::Kind::evict ? evict(operation) : actor().start(operation); });
  } else if (step.kind == Step::Kind::drain && !is_broken_ && actor_named(operation.agent).can_drain()) {
    run([&] { actor().drain(); });
  } else if (const Flight* flight = step.kind == Step::Kind::deliver ? find(step.message) : nullptr) {
    run([&] { wiring_->deliver(*flight); });
  } else {
    return false;
  }
  return true;
}

void Machine::evict(const Operation& operation) {
  const Station& station = stations_[place_named(place_of(operation.agent))];
  const Address line = layout_.address_of(layout_.line_of(layout_.index_of(operation.variable)));
  if (station.is(protocol::Role::directory) || station.controller->state_of(line) != protocol::absent)
    station.controller->evict_line(line);
}

void Machine::check_single_writer(std::size_t line) {
  std::vector<std::string> holders;
  bool has_writer = false;
  for (Place place = 0; place < stations_.size(); ++place) {
    if (!stations_[place].is(protocol::Role::cache)) continue;
    const protocol::StateInfo& state = state_at(place, line);
    if (state.permission == Permission::none) continue;
    const bool writes = state.permission == Permission::write;
    has_writer = has_writer || writes;
    holders.push_back(fmt::format("{} may {} (in {})", stations_[place].name, writes ? "write" : "read", state.name));
  }
  const bool is_shared = has_writer && holders.size() > 1;
  if (!std::exchange(has_two_writers_[line], is_shared) && is_shared) {
    report(fmt::format("the single-writer invariant is broken on {}: {}", layout_.lines()[line].name,
                       fmt::join(holders, " while ")));
  }
}

void Machine::check_values() {
  for (const auto& entry : journal_) {
    const auto* read = std::get_if<Progressed>(&entry);
    if (read == nullptr || !read->missed || !read->missed->breaks_coherence) continue;
    report(fmt::format("the data-value invariant is broken: {} has read {} = {}, but its last value is {}",
                       read->operation.agent, read->operation.variable, read->value, read->missed->value));
  }
}

void Machine::check_progress() {
  // More than all agents and lines can have open under a sound table.
  constexpr std::size_t most_in_flight = 200;
  if (wiring_->flights().size() > most_in_flight) throw Error("livelock: messages multiply without end");
  if (!wiring_->flights().empty() || std::ranges::any_of(actors_, &Actor::can_drain)) return;
  const auto waiting = std::ranges::find_if(actors_, &Actor::has_open_requests);
  if (waiting != actors_.end()) throw Error("deadlock: {} waits, and no message is on its way", waiting->name());
}

void Machine::report(std::string fault) {
  if (first_fault_.empty()) first_fault_ = fault;
  new_faults_.push_back(std::move(fault));
}

// The models speak of copies and addresses.
std::string Machine::in_own_terms(std::string error) const {
  boost::replace_all(error, "[0]", "");
  for (std::size_t line = layout_.lines().size(); line-- > 0;)
    boost::replace_all(error, fmt::format("{:#x}", layout_.address_of(line)), layout_.lines()[line].name);
  return error;
}

}  // namespace triveni::lab
