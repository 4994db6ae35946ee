#include "sim/study/sweep/point.hpp"

#include <algorithm>
#include <charconv>

#include "sim/study/sweep/space.hpp"
#include "sim/system/system_file.hpp"

namespace triveni::study {
namespace {

struct Reference {
  std::string name;
  std::size_t length;  // with the '$' and any braces
};

Reference reference_at(const std::string& text, std::size_t dollar) {
  const bool has_braces = text[dollar + 1] == '{';
  const std::size_t first = dollar + (has_braces ? 2 : 1);
  std::size_t end = first;
  while (std::isalnum(static_cast<unsigned char>(text[end])) != 0 || text[end] == '_') ++end;
  if (has_braces && text[end] != '}') return {"", 1};
  return {text.substr(first, end - first), end - dollar + (has_braces ? 1 : 0)};
}

// A '$' before any other name stays, since it may be meant for a shell.
void substitute(YamlNode& node, const std::map<std::string, YamlNode>& values) {
  for (YamlNode& child : node.children) substitute(child, values);
  for (std::size_t at = node.content.find('$'); at != std::string::npos; at = node.content.find('$', at)) {
    const auto [name, length] = reference_at(node.content, at);
    const std::string text = values.contains(name) ? values.at(name).text() : node.content.substr(at, length);
    node.content.replace(at, length, text);
    at += text.size();
  }
}

// Keys may hold dots themselves, as under 'instances', so the longest that is there goes first.
YamlNode& entry_for(YamlNode& map, std::string_view& path, const YamlNode& assignment) {
  for (std::size_t end = path.size(); end != std::string::npos && end != 0; end = path.rfind('.', end - 1)) {
    const auto entry = std::ranges::find(map.children, path.substr(0, end), &YamlNode::key);
    if (entry != map.children.end()) return *entry;
  }
  map.kind = YamlNode::Kind::map;
  return map.children.emplace_back(
      YamlNode{.key = std::string(path.substr(0, path.find('.'))), .origin = assignment.origin});
}

void place_value(YamlNode& root, const YamlNode& assignment) {
  YamlNode* node = &root;
  for (std::string_view path = assignment.key; !path.empty();) {
    const std::string_view word = path.substr(0, path.find('.'));
    std::size_t used = word.size();
    std::size_t item = 0;
    const bool is_number = std::from_chars(word.begin(), word.end(), item).ptr == word.end();
    if (node->kind == YamlNode::Kind::text) {
      assignment.refuse("cannot set {}: '{}' is a single value", assignment.key, node->key);
    } else if (node->kind == YamlNode::Kind::list || (is_number && node->kind == YamlNode::Kind::empty)) {
      if (!is_number || item >= node->children.size()) {
        assignment.refuse("cannot set {}: '{}' has {} items, numbered from 0", assignment.key, node->key,
                          node->children.size());
      }
      node = &node->children[item];
    } else {
      node = &entry_for(*node, path, assignment);
      used = node->key.size();
    }
    path.remove_prefix(std::min(used + 1, path.size()));
  }
  std::string key = std::move(node->key);
  *node = assignment;
  node->key = std::move(key);
}

Variables read_environment(const YamlNode& map) {
  Variables environment;
  for (const YamlNode& entry : map.entries()) {
    if (entry.key.find('=') != std::string::npos) entry.refuse("the name of a variable cannot hold a '='");
    environment[entry.key] = entry.text();
  }
  return environment;
}

}  // namespace

PointExperiment apply_assignments(YamlNode experiment, std::vector<YamlNode> assignments,
                                  const std::set<std::string>& variables, const std::filesystem::path& folder) {
  // A workload goes before its arguments.
  std::ranges::sort(assignments, {}, [](const YamlNode& assignment) { return assignment.key.size(); });
  std::map<std::string, YamlNode> values;
  YamlNode parameters{.kind = YamlNode::Kind::map};
  for (const YamlNode& assignment : assignments) {
    if (is_experiment_path(assignment.key)) {
      place_value(experiment, assignment);
    } else if (variables.contains(assignment.key)) {
      values[assignment.key] = assignment;
    } else {
      parameters.children.push_back(assignment);
    }
  }
  for (const YamlNode* tree : {&experiment, &parameters}) {
    for (const std::string& name : variables_in(*tree)) {
      if (variables.contains(name) && !values.contains(name))
        throw Error("{}: ${} has no value", experiment.origin, name);
    }
  }
  substitute(experiment, values);
  substitute(parameters, values);

  PointExperiment point{read_experiment_tree(experiment, folder)};
  read_settings(parameters, folder, point.configuration);
  if (const YamlNode* environment = experiment.find("environment")) point.environment = read_environment(*environment);
  return point;
}

std::set<std::string> variables_in(const YamlNode& node) {
  std::set<std::string> names;
  for (const YamlNode& child : node.children) names.merge(variables_in(child));
  for (std::size_t at = node.content.find('$'); at != std::string::npos; at = node.content.find('$', at + 1)) {
    names.insert(reference_at(node.content, at).name);
  }
  return names;
}

}  // namespace triveni::study
