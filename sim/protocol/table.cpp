#include "sim/protocol/table.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include "sim/core/installation.hpp"
#include "sim/core/settings.hpp"
#include "sim/core/yaml_tree.hpp"

namespace triveni::protocol {
namespace {

constexpr std::size_t most_states = 64;

const YamlNode& require(const YamlNode& map, std::string_view key) {
  const YamlNode* entry = map.find(key);
  if (entry == nullptr) map.refuse("'{}' is missing", key);
  return *entry;
}

// The places in `known` of one name or of a list of them.
template <typename Names>
std::vector<std::size_t> look_up(const YamlNode* names, const Names& known, std::string_view kind) {
  if (names == nullptr) return {};
  std::vector<std::size_t> places;
  for (const YamlNode& name : names->kind == YamlNode::Kind::list ? std::span(names->items()) : std::span(names, 1)) {
    const auto place = std::ranges::find(known, name.text());
    if (place == known.end()) {
      const std::vector<std::string> candidates(known.begin(), known.end());
      name.refuse("unknown {} '{}'; did you mean '{}'?", kind, name.text(), nearest(name.text(), candidates));
    }
    places.push_back(place - known.begin());
  }
  return places;
}

unsigned bits_of(const std::vector<std::size_t>& places) {
  unsigned bits = 0;
  for (const std::size_t place : places) bits |= 1U << place;
  return bits;
}

template <typename... Actions>
bool does_only(Transition transition, Actions... allowed) {
  return (transition.action_bits & ~((1U << static_cast<unsigned>(allowed)) | ...)) == 0;
}

// These return why a cache could not carry a transition out, or nothing.
std::string_view flaw_of_request(const Controller& table, State state, Transition transition) {
  using enum Action;
  const bool was_pending = table.states[state].transient;
  const int endings = std::ranges::count_if(std::array{wait, read, write, operate, forward},
                                            [&](Action action) { return transition.does(action); });
  if (endings != 1) return "a request needs exactly one of wait, read, write, operate and forward";
  if (transition.does(install)) return "only a fill can install";
  if (transition.does(allocate) && state != absent) return "a line that is here cannot be allocated";
  if (state == absent && !transition.does(allocate) && (!does_only(transition, forward) || transition.next != absent)) {
    return "a line that is not here must be allocated first";
  }
  if (transition.does(fetch) && was_pending) return "the line is being fetched already";
  if (table.states[transition.next].transient != (was_pending || transition.does(fetch))) {
    return "a line is in a transient state from its fetch until its fill, and at no other time";
  }
  if (transition.does(wait) && !table.states[transition.next].transient) return "there is no fill to wait for";
  return {};
}

std::string_view flaw_of(const Controller& table, State state, Trigger trigger, Transition transition) {
  if (trigger <= Trigger::atomic) return flaw_of_request(table, state, transition);
  if (table.states[transition.next].transient) return "only a request can lead to a transient state";
  if (trigger == Trigger::fill) return does_only(transition, Action::install) ? "" : "a fill can only install";
  if (trigger == Trigger::evict && transition.next != absent) return "an eviction must end in the first state";
  return does_only(transition, Action::write_back) ? "" : "an eviction or a fence can only write back";
}

// Of the rows that fit a case, the first counts.
void add_row(Controller& table, const std::vector<std::string>& state_names, const YamlNode& row) {
  row.allow_only({"state", "event", "if", "do", "next"});
  const std::vector<std::size_t> actions = look_up(row.find("do"), action_names, "action");
  if (!std::ranges::is_sorted(actions)) row.refuse("actions run in a fixed order, and must be listed in it");
  const unsigned required = bits_of(look_up(row.find("if"), guard_names, "guard"));
  const std::vector<std::size_t> next = look_up(row.find("next"), state_names, "state");
  if (next.size() > 1) row.refuse("there can be only one next state");

  bool used = false;
  for (const std::size_t state : look_up(&require(row, "state"), state_names, "state")) {
    for (const std::size_t event : look_up(&require(row, "event"), trigger_names, "event")) {
      const auto trigger = static_cast<Trigger>(event);
      const Transition transition{true, static_cast<State>(next.empty() ? state : next.front()),
                                  static_cast<std::uint16_t>(bits_of(actions))};
      if (const std::string_view flaw = flaw_of(table, state, trigger, transition); !flaw.empty()) {
        row.refuse("{} in state {}: {}", trigger_names.at(event), state_names[state], flaw);
      }
      for (unsigned guards = 0; guards < guard_combinations; ++guards) {
        Transition& entry = table.transitions[Controller::index(state, trigger, guards)];
        if ((guards & required) != required || entry.defined) continue;
        entry = transition;
        used = true;
      }
    }
  }
  if (!used) row.refuse("this row never applies, because the rows above it cover all its cases");
}

Controller compile(const YamlNode& node) {
  node.allow_only({"states", "transient_states", "transitions"});
  Controller table;
  std::vector<std::string> names;
  for (const bool transient : {false, true}) {
    const YamlNode& states = require(node, transient ? "transient_states" : "states");
    if (states.entries().empty()) states.refuse("at least one state is needed here");
    for (const YamlNode& state : states.entries()) {
      if (std::ranges::count(names, state.key) > 0) state.refuse("there are two states named {}", state.key);
      if (names.size() == most_states) state.refuse("a controller has at most {} states", most_states);
      table.states.push_back({state.key, state.text(), transient});
      names.push_back(state.key);
    }
  }
  table.transitions.resize(names.size() * trigger_names.size() * guard_combinations);
  for (const YamlNode& row : require(node, "transitions").items()) add_row(table, names, row);
  return table;
}

}  // namespace

Protocol load(const std::filesystem::path& file) {
  const YamlNode root = read_yaml(file);
  root.allow_only({"format", "controllers"});
  if (const YamlNode& format = require(root, "format"); format.text() != "1") {
    format.refuse("this version of triveni reads protocols of format 1, not {}", format.text());
  }
  Protocol protocol;
  for (const YamlNode& controller : require(root, "controllers").entries())
    protocol[controller.key] = compile(controller);
  return protocol;
}

std::filesystem::path locate(const std::string& name_or_path) {
  if (name_or_path.find_first_of("./") != std::string::npos) return name_or_path;
  std::map<std::string, std::filesystem::path> bundled;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(bundled_configs() / "protocols")) {
    bundled[file.stem()] = file;
  }
  if (bundled.contains(name_or_path)) return bundled.at(name_or_path);
  throw Error("unknown protocol '{}'; did you mean '{}'?", name_or_path, nearest(name_or_path, keys_of(bundled)));
}

}  // namespace triveni::protocol
