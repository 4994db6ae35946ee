// Scripts as YAML.
#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>

#include "sim/core/json_string.hpp"
#include "sim/lab/script.hpp"
#include "sim/protocol/compiler.hpp"
#include "sim/system/choice.hpp"
#include "sim/system/system_file.hpp"

namespace triveni::lab {
namespace {

struct Switch {
  const char* key;
  bool Setup::* member;
};
constexpr std::array switches{Switch{"store_buffers", &Setup::store_buffers},
                              Switch{"probe_filter", &Setup::probe_filter},
                              Switch{"coherent_gpu", &Setup::coherent_gpu}};

// Calls `parse` on a node's text, and says where that was if it is refused.
template <typename Parse>
auto parsed(const YamlNode& node, Parse parse) {
  const std::string& text = node.text();
  return at_place(node.origin, [&] { return parse(text); });
}

Variable read_variable(const YamlNode& entry) {
  Variable variable{entry.key};
  if (entry.kind == YamlNode::Kind::text) {
    variable.initial = parsed(entry, parse_word);
    return variable;
  }
  entry.allow_only({"initial", "beside", "memory"});
  if (const YamlNode* initial = entry.find("initial")) variable.initial = parsed(*initial, parse_word);
  if (const YamlNode* beside = entry.find("beside")) variable.beside = beside->text();
  if (const YamlNode* memory = entry.find("memory")) {
    if (!variable.beside.empty()) memory->refuse("'{}' has the memory type of '{}'", entry.key, variable.beside);
    variable.memory = parsed(*memory, [](const std::string& text) {
      return static_cast<MemoryType>(choose("memory type", text, {memory_type_names.begin(), memory_type_names.end()}));
    });
  }
  return variable;
}

std::string optional_text(const YamlNode& map, std::string_view key, std::string_view otherwise = {}) {
  const YamlNode* node = map.find(key);
  return node != nullptr ? node->text() : std::string(otherwise);
}

Setup read_setup(const YamlNode& map, const std::filesystem::path& folder) {
  Setup setup;
  setup.protocol = anchor_path(optional_text(map, "protocol", setup.protocol), folder);
  for (const auto& [key, member] : switches) {
    if (const YamlNode* node = map.find(key)) setup.*member = read_truth(*node);
  }
  // Each half is checked as soon as it is there, so that an error has the right line.
  const YamlNode& agents = protocol::require(map, "agents");
  for (const YamlNode& agent : agents.items()) setup.agents.push_back(boost::to_lower_copy(agent.text()));
  setup.variables = {{"x"}};
  at_place(agents.origin, [&] { setup.check(); });
  const YamlNode& variables = protocol::require(map, "variables");
  setup.variables = read_variables(variables);
  at_place(variables.origin, [&] { setup.check(); });
  return setup;
}

std::string variable_as_yaml(const Variable& variable) {
  const std::string name = json_string(variable.name);
  if (!variable.beside.empty())
    return fmt::format("{}: {{initial: {}, beside: {}}}", name, variable.initial, json_string(variable.beside));
  if (variable.memory == Variable{}.memory) return fmt::format("{}: {}", name, variable.initial);
  return fmt::format("{}: {{initial: {}, memory: {}}}", name, variable.initial,
                     memory_type_names.at(static_cast<std::size_t>(variable.memory)));
}

}  // namespace

std::vector<Variable> read_variables(const YamlNode& map) {
  std::vector<Variable> variables;
  variables.reserve(map.children.size());
  for (const YamlNode& entry : map.children) {
    variables.push_back(map.kind == YamlNode::Kind::list ? Variable{entry.text()} : read_variable(entry));
  }
  if (map.kind == YamlNode::Kind::text) map.refuse("the variables must be a list or a map, such as [x, y]");
  return variables;
}

Script read_script(const YamlNode& map, const std::filesystem::path& folder) {
  map.allow_only({"format", "title", "note", "protocol", "compare", "agents", "variables", "store_buffers",
                  "probe_filter", "coherent_gpu", "steps"});
  Script script{optional_text(map, "title"), optional_text(map, "note"),
                anchor_path(optional_text(map, "compare"), folder), read_setup(map, folder)};
  const YamlNode* steps = map.find("steps");
  if (steps == nullptr) return script;
  if (steps->items().size() > most_steps) steps->refuse("a script has at most {} steps", most_steps);
  for (const YamlNode& item : steps->items()) {
    script.steps.push_back(parsed(item, [&](const std::string& text) { return parse_step(text, script.setup); }));
    script.steps.back().origin = item.origin;
  }
  return script;
}

YamlNode read_lab_file(const std::filesystem::path& file) {
  YamlNode root = read_yaml(file);
  const YamlNode& format = protocol::require(root, "format");
  if (format.text() != std::to_string(script_format))
    format.refuse("this version of triveni reads scripts and lessons of format {}, not {}", script_format,
                  format.text());
  return root;
}

Script read_script(const std::filesystem::path& file) { return read_script(read_lab_file(file), file.parent_path()); }

std::string to_yaml(const Script& script) {
  const Setup& setup = script.setup;
  std::string text = fmt::format("format: {}\n", script_format);
  const auto add = [&](std::string_view key, const std::string& value) {
    if (!value.empty()) text += fmt::format("{}: {}\n", key, json_string(value));
  };
  add("title", script.title);
  add("note", script.note);
  add("protocol", setup.protocol);
  add("compare", script.compare);
  text += fmt::format("agents: [{}]\nvariables:\n", fmt::join(setup.agents, ", "));
  for (const Variable& variable : setup.variables) text += fmt::format("  {}\n", variable_as_yaml(variable));
  for (const auto& [key, member] : switches) {
    if (setup.*member) text += fmt::format("{}: true\n", key);
  }
  text += "steps:\n";
  for (const Step& step : script.steps) text += fmt::format("  - {}\n", to_text(step));
  return text;
}

}  // namespace triveni::lab
