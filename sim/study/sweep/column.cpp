#include "sim/study/sweep/column.hpp"

#include <boost/algorithm/string/trim.hpp>

namespace triveni::study {
namespace {

// A region's name may hold any sign, so beside one an operator needs spaces around it.
std::vector<std::string> split_at(std::string_view text, const std::string& sign) {
  const std::string separator = text.find("regions.") == std::string::npos ? sign : " " + sign + " ";
  std::vector<std::string> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.push_back(boost::trim_copy(std::string(text.substr(start, end - start))));
    start = end + separator.size();
  }
  return parts;
}

std::vector<std::string> read_sum(const std::string& text, bool is_in_ratio, const YamlNode& place) {
  const bool has_brackets = text.starts_with('(') && text.ends_with(')');
  std::vector<std::string> terms = split_at(has_brackets ? text.substr(1, text.size() - 2) : text, "+");
  if (is_in_ratio && terms.size() > 1 && !has_brackets) place.refuse("put '{}' in brackets", text);
  return terms;
}

std::optional<double> sum_of(const std::vector<std::string>& terms, const Figures& figures) {
  std::optional<double> sum;
  for (const std::string& term : terms) {
    if (figures.contains(term)) sum = sum.value_or(0) + figures.at(term);
  }
  return sum;
}

}  // namespace

std::vector<std::string> Column::terms() const {
  std::vector<std::string> terms = above;
  terms.insert(terms.end(), below.begin(), below.end());
  return terms;
}

std::optional<double> Column::value_in(const Figures& figures) const {
  const std::optional<double> top = sum_of(above, figures);
  const double bottom = below.empty() ? 1 : sum_of(below, figures).value_or(0);
  return top && bottom != 0 ? std::optional(*top / bottom) : std::nullopt;
}

std::vector<Column> read_columns(const YamlNode& node) {
  const bool has_names = node.kind == YamlNode::Kind::map;
  std::vector<Column> columns;
  for (const YamlNode& entry : has_names ? node.entries() : node.items()) {
    const std::vector<std::string> sides = split_at(entry.text(), "/");
    if (sides.size() > 2) entry.refuse("a column may have only one '/'");
    Column& column = columns.emplace_back(Column{.name = has_names ? entry.key : entry.text(), .origin = entry.origin});
    column.above = read_sum(sides[0], sides.size() == 2, entry);
    if (sides.size() == 2) column.below = read_sum(sides[1], true, entry);
  }
  return columns;
}

}  // namespace triveni::study
