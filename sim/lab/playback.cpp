#include "sim/lab/playback.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/predicate.hpp>

namespace triveni::lab {
namespace {

// Far more than any sound table needs for all that the agents can have open.
constexpr std::size_t most_moves_per_step = 2000;

std::string remark_on(const Machine& machine, const protocol::Agent::Holding& holding) {
  const auto name_at = [&](Node node) { return machine.stations()[machine.wiring().place_at(node)].name; };
  std::vector<std::string> holders;
  for (std::uint64_t nodes = holding.holders; nodes != 0; nodes &= nodes - 1)
    holders.push_back(name_at(std::countr_zero(nodes)));
  std::vector<std::string> parts;
  if (!holders.empty()) parts.push_back(fmt::format("holders: {}", fmt::join(holders, ", ")));
  const bool has_queue = holding.waiting != nullptr && !holding.waiting->empty();
  for (const Message* packet = has_queue ? &holding.waiting->front() : nullptr; packet != nullptr;
       packet = packet->next) {
    parts.push_back(fmt::format("{} of {} waits", machine.protocol().messages[packet->header.kind].name,
                                name_at(packet->header.source)));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

std::vector<Cell> cells_at(const Machine& machine, Place place) {
  std::vector<Cell> cells;
  for (std::size_t line = 0; line < machine.layout().lines().size(); ++line) {
    Cell& cell = cells.emplace_back(Cell{.values = machine.values_at(place, line)});
    const protocol::Agent* controller = machine.stations()[place].controller;
    if (controller == nullptr) continue;
    cell.state = controller->state_of(machine.layout().address_of(line));
    cell.remark = remark_on(machine, controller->inspect(machine.layout().address_of(line)));
  }
  return cells;
}

AgentView view_of(const Actor& actor) {
  constexpr std::size_t most_shown = 8;
  const std::vector<Word>& read = actor.values_read();
  AgentView view{.values_read = {read.end() - std::min(read.size(), most_shown), read.end()},
                 .can_drain = actor.can_drain()};
  if (actor.current()) view.waits_for = to_text(*actor.current()).substr(actor.name().size() + 1);
  for (const Operation& store : actor.store_buffer())
    view.store_buffer.push_back(fmt::format("{}={}", store.variable, store.value));
  return view;
}

void picture(const Machine& machine, Frame& frame) {
  for (Place place = 0; place < machine.stations().size(); ++place) frame.cells.push_back(cells_at(machine, place));
  for (const Actor& actor : machine.actors()) frame.agents.push_back(view_of(actor));
  for (const Flight& flight : machine.wiring().flights()) {
    Pending& pending = frame.pending.emplace_back(Pending{flight.number});
    if (!machine.is_broken() && machine.wiring().can_deliver(flight))
      pending.choice = Step{.kind = Step::Kind::deliver, .message = machine.pattern_for(flight)};
  }
}

// A name in another letter case will do, unless it is then that of another message.
std::size_t count_named(const Playback& playback, const std::string& name) {
  const auto& known = playback.machine().protocol().messages;
  const bool is_exact = std::ranges::count(known, name, &protocol::MessageInfo::name) > 0 || name == "read" ||
                        name == "write" || name == "atomic" || name == "done";
  return std::ranges::count_if(playback.messages(), [&](const SentMessage& sent) {
    return name.empty() || (is_exact ? name == sent.flight.name : boost::iequals(name, sent.flight.name));
  });
}

}  // namespace

Playback::Playback(const Script& script, Fit fit) : script_(script), bench_(script.setup) {
  script_.steps.clear();
  picture(machine(), frames_.emplace_back(Frame{.headline = "All caches are empty"}));
  for (const Step& step : script.steps) play(step, fit);
}

bool Playback::make(const Step& move) {
  const Flight* flight = move.kind == Step::Kind::deliver ? machine().find(move.message) : nullptr;
  if (!can_move() || (move.kind == Step::Kind::deliver && flight == nullptr)) return false;
  Frame frame{script_.steps.size(), move, headline_of(move, machine())};
  if (flight != nullptr) {
    frame.delivered = flight->number;
    frame.move.message = machine().pattern_for(*flight);
  }
  if (!bench_.move(move)) return false;
  frame.story = story_of(move, machine());
  frame.faults = machine().new_faults();
  has_fault_ = has_fault_ || !frame.faults.empty();
  for (const auto& entry : machine().journal()) {
    if (const auto* sent = std::get_if<Flight>(&entry)) messages_.push_back({*sent, frames_.size()});
  }
  picture(machine(), frame);
  frames_.push_back(std::move(frame));
  return true;
}

// The oldest message goes first. Only when there is none does a store leave its buffer: anybody's, if none is named.
template <typename IsDone>
void Playback::advance_until(IsDone is_done, std::string_view drained_agent) {
  const auto drain = [&](const Actor& actor) {
    return (drained_agent.empty() || actor.name() == drained_agent) &&
           make({.kind = Step::Kind::drain, .operation = {actor.name()}});
  };
  for (std::size_t moves = 0; can_move() && !is_done(); ++moves) {
    if (!make({.kind = Step::Kind::deliver}) && std::ranges::none_of(machine().actors(), drain)) return;
    if (moves < most_moves_per_step) continue;
    is_in_livelock_ = has_fault_ = true;
    frames_.back().faults.push_back(fmt::format("livelock: messages still go round after {} moves", moves));
  }
}

bool Playback::begin(const Operation& operation) {
  advance_until([&] { return bench_.can_start(operation); }, operation.agent);
  return make({.kind = Step::Kind::start, .operation = operation});
}

void Playback::complete(const std::string& agent) {
  const bool is_actor = std::ranges::count(script_.setup.agents, agent) > 0;
  advance_until(
      [&] { return machine().wiring().flights().empty() && (!is_actor || machine().actor_named(agent).is_finished()); },
      agent);
}

void Playback::run_out() {
  advance_until([] { return false; }, {});
}

void Playback::play(const Step& step, Fit fit) {
  using enum Step::Kind;
  if (script_.steps.size() == most_steps) throw Error("a script has at most {} steps", most_steps);
  bool is_possible = can_move();
  if (step.kind == deliver || step.kind == drain) is_possible = make(step);
  if (step.kind == start || step.kind == perform) is_possible = begin(step.operation);
  if (step.kind == finish || step.kind == perform) complete(step.operation.agent);
  if (step.kind == settle) run_out();
  if (!is_possible && can_move() && fit == Fit::exact) refuse(step);

  StepOutcome outcome{is_possible ? StepOutcome::Verdict::done : StepOutcome::Verdict::skipped};
  if (step.kind == expect) outcome = judge(step.expectation);
  outcome.last_frame = frames_.size() - 1;
  outcomes_.push_back(std::move(outcome));
  script_.steps.push_back(step);
}

void Playback::refuse(const Step& step) const {
  std::string possible;
  for (const Step& choice : choices()) possible += "\n  " + to_text(choice);
  throw Error("{}{}'{}' is not possible here; {}{}", step.origin, step.origin.empty() ? "" : ": ", to_text(step),
              possible.empty() ? "nothing is in flight" : "these are:", possible);
}

StepOutcome Playback::judge(const Expectation& expectation) const {
  using enum Expectation::Kind;
  const auto verdict = [](const std::string& found, const std::string& wanted) {
    return boost::iequals(found, wanted) ? StepOutcome{StepOutcome::Verdict::held}
                                         : StepOutcome{StepOutcome::Verdict::failed, found};
  };
  const auto number = [&](std::optional<Word> found) {
    return verdict(found ? std::to_string(*found) : "nothing", std::to_string(expectation.value));
  };
  if (expectation.kind == fault) return verdict(has_fault_ ? "a fault" : "no fault", "a fault");
  if (expectation.kind == messages) return number(count_named(*this, expectation.name));
  if (expectation.kind == read) {
    const std::span<const Word> values = bench_.values_read(expectation.place);
    return number(values.empty() ? std::nullopt : std::optional(values.back()));
  }
  const Place place = machine().place_named(expectation.place);
  const std::size_t variable = machine().layout().index_of(expectation.variable);
  const std::size_t line = machine().layout().line_of(variable);
  if (expectation.kind == value) return number(machine().values_at(place, line)[variable]);
  const bool has_states = machine().stations()[place].controller != nullptr;
  return verdict(has_states ? machine().state_at(place, line).name : "no state", expectation.name);
}

bool Playback::has_passed() const {
  const bool expects_fault = std::ranges::any_of(script_.steps, [](const Step& step) {
    return step.kind == Step::Kind::expect && step.expectation.kind == Expectation::Kind::fault;
  });
  return (!has_fault_ || expects_fault) &&
         std::ranges::count(outcomes_, StepOutcome::Verdict::failed, &StepOutcome::verdict) == 0;
}

Playback::Insertion Playback::with_step_after(std::size_t frame, const Step& step) const {
  if (frame >= frames_.size()) throw Error("this script has only {} moves", frames_.size() - 1);
  // The steps that are over by then stay as they are.
  const std::size_t over = std::ranges::upper_bound(outcomes_, frame, {}, &StepOutcome::last_frame) - outcomes_.begin();
  Script script = script_;
  script.steps.resize(over);
  std::vector<Step> rest(script_.steps.begin() + over, script_.steps.end());

  const std::size_t first = over == 0 ? 1 : outcomes_[over - 1].last_frame + 1;
  for (std::size_t index = first; index <= frame; ++index) {
    script.steps.push_back(frames_[index].move);
    const bool has_begun = frames_[index].move.kind == Step::Kind::start && rest.front().kind == Step::Kind::perform;
    if (has_begun) rest.front().kind = Step::Kind::finish;
  }
  // Only an agent can be told to finish.
  if (!rest.empty() && rest.front().kind == Step::Kind::finish &&
      std::ranges::count(script.setup.agents, rest.front().operation.agent) == 0)
    rest.front() = {Step::Kind::settle};
  const std::size_t index = script.steps.size();
  script.steps.push_back(step);
  script.steps.insert(script.steps.end(), rest.begin(), rest.end());
  return {std::move(script), index};
}

Traffic messages_by_name(const Playback& playback) {
  Traffic counts;
  for (const SentMessage& sent : playback.messages()) {
    auto known = std::ranges::find(counts, sent.flight.name, &Traffic::value_type::first);
    if (known == counts.end()) known = counts.emplace(known, sent.flight.name, 0);
    ++known->second;
  }
  return counts;
}

Traffic traffic_totals(const Playback& playback) {
  const Place memory = playback.machine().place_named("memory");
  const auto count = [&](auto counts) -> std::size_t {
    return std::ranges::count_if(playback.messages(), counts, &SentMessage::flight);
  };
  return {{"All messages", playback.messages().size()},
          {"With data", count([](const Flight& flight) { return flight.has_data; })},
          {"Memory reads", count([&](const Flight& flight) { return flight.to == memory && !flight.has_data; })},
          {"Memory writes", count([&](const Flight& flight) { return flight.to == memory && flight.has_data; })}};
}

}  // namespace triveni::lab
