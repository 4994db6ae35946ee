// The names of a bench's agents, places and variables.
#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "sim/lab/script.hpp"

namespace triveni::lab {
namespace {

constexpr std::size_t longest_name = 16;

// One or two digits.
bool is_index(std::string_view text) {
  return !text.empty() && text.size() <= 2 && text.find_first_not_of("0123456789") == std::string_view::npos;
}

bool is_numbered(std::string_view agent, std::string_view kind) {
  if (!agent.starts_with(kind)) return false;
  agent.remove_prefix(kind.size());
  const std::size_t dot = agent.find('.');
  return is_index(agent.substr(0, dot)) && (dot == std::string_view::npos || is_index(agent.substr(dot + 1)));
}

void check_variable(const Variable& variable, std::span<const Variable> earlier) {
  const std::string& name = variable.name;
  const auto is_letter = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  if (name.empty() || name.size() > longest_name || !std::ranges::all_of(name, is_letter) || std::isdigit(name[0]) != 0)
    throw Error("'{}' cannot name a variable: use a letter, then up to {} letters or digits", name, longest_name - 1);
  if (std::ranges::any_of(earlier, [&](const Variable& other) { return boost::iequals(other.name, name); }))
    throw Error("there are two variables '{}'", name);
  if (!variable.beside.empty() && std::ranges::count(earlier, variable.beside, &Variable::name) == 0)
    throw Error("'{}' cannot lie beside '{}', which is not a variable before it", name, variable.beside);
}

}  // namespace

AgentKind kind_of(std::string_view agent) {
  if (is_numbered(agent, "core")) return AgentKind::core;
  if (is_numbered(agent, "cu")) return AgentKind::wavefront;
  if (agent == "fpga") return AgentKind::fpga;
  throw Error("'{}' is not an agent: they have names such as core0, cu0, cu0.1 and fpga", agent);
}

std::string place_of(std::string_view agent) { return std::string(agent.substr(0, agent.find('.'))); }

void Setup::check() const {
  if (agents.empty() || agents.size() > most_agents) throw Error("a bench has from 1 to {} agents", most_agents);
  if (variables.empty() || variables.size() > most_variables)
    throw Error("a bench has from 1 to {} variables", most_variables);
  for (const std::string& agent : agents) {
    kind_of(agent);
    if (std::ranges::count(agents, agent) > 1) throw Error("there are two agents '{}'", agent);
  }
  for (std::size_t index = 0; index < variables.size(); ++index)
    check_variable(variables[index], std::span(variables).first(index));
}

bool Setup::has(AgentKind kind) const { return std::ranges::count(agents, kind, kind_of) > 0; }

// Neighbours in this order talk to each other, which keeps the arrows of a sequence chart short.
std::vector<std::string> Setup::places() const {
  std::vector<std::string> names;
  const auto add_agents = [&](AgentKind kind) {
    for (const std::string& agent : agents) {
      if (kind_of(agent) == kind && std::ranges::count(names, place_of(agent)) == 0) names.push_back(place_of(agent));
    }
  };
  add_agents(AgentKind::core);
  names.insert(names.end(), {"directory", "memory"});
  if (has_bridge()) names.emplace_back("bridge");
  if (has_l2()) names.emplace_back("l2");
  add_agents(AgentKind::wavefront);
  add_agents(AgentKind::fpga);
  return names;
}

}  // namespace triveni::lab
