#include "sim/lab/story.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>

namespace triveni::lab {
namespace {

using Phrases = std::map<std::string_view, std::string_view>;

// "{}" stands for the message that is sent, or else for the event.
const Phrases coherent_actions{{"allocate", "makes room for the line"},
                               {"remember", "counts the sender as a holder"},
                               {"forget", "strikes the sender from the holders"},
                               {"install", "takes the data"},
                               {"mark_dirty", "notes that memory is stale"},
                               {"perform", "performs the access"},
                               {"probe", "sends {} to each other cache that may hold the line"},
                               {"read_memory", "reads memory"},
                               {"write_memory", "writes the line to memory"},
                               {"send", "sends {}"},
                               {"answer", "answers the device"},
                               {"wait", "makes the {} wait"}};

const Phrases fenced_actions{{"allocate", "makes room for the line"},
                             {"fetch", "asks the next level for it"},
                             {"wait", "makes the {} wait"},
                             {"install", "takes the data"},
                             {"update", "updates its copy"},
                             {"write_back", "writes its dirty bytes back"},
                             {"read", "answers from its copy"},
                             {"write", "keeps the new bytes as dirty"},
                             {"operate", "performs the atomic on its copy"},
                             {"forward", "passes the {} on"}};

const Phrases event_phrases{{"load", "gets a load"},          {"store", "gets a store"},
                            {"atomic", "gets an atomic"},     {"evict", "must evict it"},
                            {"ready", "has all its answers"}, {"fill", "gets the line"},
                            {"acquire", "meets an acquire"},  {"release", "meets a release"}};

const Phrases guard_phrases{{"dirty", "memory is stale"},
                            {"not dirty", "memory need not be written"},
                            {"shared", "another cache may hold the line"},
                            {"not shared", "no other cache holds the line"},
                            {"owns_region", "it owns the region"},
                            {"uncached", "the memory is uncached"},
                            {"globally_coherent", "the load must see other compute units' stores"},
                            {"completes_line", "the whole line is now written"}};

std::string phrase_for(std::string_view name, const Phrases& phrases) {
  return std::string(phrases.contains(name) ? phrases.at(name) : name);
}

std::string as_list(std::vector<std::string> parts) {
  if (parts.size() < 2) return parts.empty() ? "" : parts.front();
  const std::string last = std::move(parts.back());
  parts.pop_back();
  return fmt::format("{} and {}", fmt::join(parts, ", "), last);
}

std::string with_doc(const std::string& name, const std::string& doc) {
  return doc.empty() ? name : fmt::format("{} (“{}”)", name, doc);
}

struct ActionTaken {
  std::string_view name;
  const protocol::MessageInfo* message = nullptr;
};

std::vector<ActionTaken> actions_in(protocol::Transition transition, protocol::Role role,
                                    const protocol::Protocol& protocol) {
  using Names = std::span<const std::string_view>;
  const Names names = role == protocol::Role::fenced_cache ? Names(protocol::fenced::action_names)
                                                           : Names(protocol::coherent::action_names);
  std::vector<ActionTaken> taken;
  for (std::size_t action = 0; action < names.size(); ++action) {
    if (!transition.does(action)) continue;
    taken.push_back({names[action]});
    if (names[action] == "send") taken.back().message = &protocol.messages[transition.sent];
    if (names[action] == "probe") taken.back().message = &protocol.messages[transition.probed];
  }
  return taken;
}

// From a row's " if not dirty, shared".
std::string reason_for(std::string condition) {
  if (condition.empty()) return "It";
  boost::erase_first(condition, " if ");
  std::vector<std::string> guards;
  boost::split(guards, condition, boost::is_any_of(","));
  for (std::string& guard : guards) guard = phrase_for(boost::trim_copy(guard), guard_phrases);
  return fmt::format("Since {}, it", as_list(guards));
}

// One move brings a controller one request or message. Any further one for that line was waiting there.
std::string cause_of(const std::string& trigger, bool follows_another) {
  const bool can_wait =
      trigger == "load" || trigger == "store" || trigger == "atomic" || !event_phrases.contains(trigger);
  if (follows_another && can_wait) return fmt::format("tries the waiting {} again", trigger);
  return event_phrases.contains(trigger) ? phrase_for(trigger, event_phrases) : "gets " + trigger;
}

Sentence tell(const Transitioned& event, const Machine& machine, const std::vector<Sentence>& earlier) {
  const bool follows_another = std::ranges::any_of(earlier, [&](const Sentence& sentence) {
    return sentence.transition && sentence.transition->place == event.place && sentence.transition->line == event.line;
  });
  const Machine::Station& station = machine.stations()[event.place];
  const protocol::Controller& table = station.controller->table();
  const protocol::Case& taken = table.cases[event.transition.number];
  const std::string& trigger = table.events[taken.event];

  std::vector<std::string> deeds;
  for (const auto& [name, message] : actions_in(event.transition, table.role, machine.protocol())) {
    deeds.push_back(phrase_for(name, station.is(protocol::Role::fenced_cache) ? fenced_actions : coherent_actions));
    boost::replace_first(deeds.back(), "{}", message != nullptr ? with_doc(message->name, message->doc) : trigger);
  }
  const protocol::StateInfo& next = table.states[event.transition.next];
  deeds.push_back(event.transition.next == taken.state ? "stays in " + next.name
                                                       : "goes to " + with_doc(next.name, next.doc));
  return {fmt::format("{} has {} in {} and {}. {} {}.", station.name, machine.layout().lines()[event.line].name,
                      table.states[taken.state].name, cause_of(trigger, follows_another),
                      reason_for(table.rows[taken.row].condition), as_list(deeds)),
          event};
}

std::string completion_of(const Progressed& event) {
  const Operation& operation = event.operation;
  if (operation.is_fence()) return fmt::format("{} is past its fence.", operation.agent);
  if (!operation.reads())
    return fmt::format("{}'s store of {} = {} is done.", operation.agent, operation.variable, operation.value);
  std::string text = fmt::format("{}{} reads {} = {}.", operation.agent, operation.is_atomic() ? "'s atomic" : "",
                                 operation.variable, event.value);
  if (!event.missed) return text;
  const std::string source = event.missed->agent.empty() ? "it began as" : event.missed->agent + " has already stored";
  return fmt::format("{} That is stale: {} {}.", text, source, event.missed->value);
}

Sentence tell(const Progressed& event) {
  const auto& [agent, kind, variable, value, scope] = event.operation;
  switch (event.stage) {
    case Progressed::Stage::buffered:
      return {fmt::format("{} puts {} = {} in its store buffer and goes on. No other agent can see it yet.", agent,
                          variable, value)};
    case Progressed::Stage::posted:
      return {fmt::format("{} sends {} = {} on its way, and goes on without waiting.", agent, variable, value)};
    case Progressed::Stage::forwarded:
      return {fmt::format("{} reads {} = {} from its own store buffer.", agent, variable, event.value)};
    case Progressed::Stage::held_up: return {fmt::format("{} must first wait for its earlier stores.", agent)};
    case Progressed::Stage::completed: break;
  }
  return {completion_of(event), std::nullopt, event.missed.has_value()};
}

// Memory has no table.
std::optional<Sentence> tell(const Flight& answer, const Machine& machine) {
  if (machine.stations()[answer.from].name != "memory") return std::nullopt;
  const std::string values = to_text(machine.values_at(answer.from, *answer.line), machine.layout());
  const bool was_read = answer.message->request == Request::read;
  return Sentence{fmt::format("memory {} {}.", was_read ? "answers with" : "now holds", values)};
}

std::string_view why_nothing_happens(const Step& move) {
  if (move.kind == Step::Kind::start && move.operation.kind == Operation::Kind::evict)
    return "The line is not there, so nothing happens.";
  return "No line changes its state.";
}

}  // namespace

std::string headline_of(const Step& move, const Machine& machine) {
  if (move.kind == Step::Kind::start) return to_text(move.operation);
  if (move.kind == Step::Kind::drain) return move.operation.agent + "'s oldest store goes to its cache";
  const Flight& flight = *machine.find(move.message);
  return fmt::format("{}{} from {} reaches {}", flight.name,
                     flight.line ? " for " + machine.layout().lines()[*flight.line].name : "",
                     machine.stations()[flight.from].name, machine.stations()[flight.to].name);
}

std::vector<Sentence> story_of(const Step& move, const Machine& machine) {
  std::vector<Sentence> story;
  for (const auto& entry : machine.journal()) {
    if (const auto* event = std::get_if<Transitioned>(&entry)) story.push_back(tell(*event, machine, story));
    if (const auto* event = std::get_if<Progressed>(&entry)) story.push_back(tell(*event));
    if (const auto* flight = std::get_if<Flight>(&entry)) {
      if (std::optional<Sentence> sentence = tell(*flight, machine)) story.push_back(std::move(*sentence));
    }
  }
  if (story.empty() && !machine.is_broken()) story.push_back({std::string(why_nothing_happens(move))});
  return story;
}

std::string to_text(const Values& values, const Layout& layout) {
  std::vector<std::string> parts;
  for (std::size_t variable = 0; variable < values.size(); ++variable) {
    if (values[variable]) parts.push_back(fmt::format("{}={}", layout.name_of(variable), *values[variable]));
  }
  return boost::join(parts, " ");
}

std::string actions_of(protocol::Transition transition, protocol::Role role, const protocol::Protocol& protocol) {
  std::vector<std::string> parts;
  for (const auto& [name, message] : actions_in(transition, role, protocol))
    parts.push_back(message != nullptr ? fmt::format("{} {}", name, message->name) : std::string(name));
  return boost::join(parts, ", ");
}

}  // namespace triveni::lab
