#include "sim/study/tune/expression.hpp"

#include <fmt/format.h>
#include <muParser.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cmath>
#include <regex>

#include "sim/core/settings.hpp"
#include "sim/study/sweep/values.hpp"

namespace triveni::tune {
namespace {

using Texts = std::vector<std::string>;

constexpr std::size_t longest_expression = 2000;
constexpr double largest_count = 0x1p40;

// Python's order. A chain joins the comparisons of "a < b < c". Negation is given a left side that it ignores, since
// muparser takes no two prefixes in a row, as in "not -a".
enum Precedence : std::uint8_t { either = 1, both, negation, chain, comparison, sum, product, sign, power };

bool is_true(double number) { return number != 0 && !std::isnan(number); }

void define_python_operators(mu::Parser& parser) {
  struct Operator {
    const char* symbol;
    Precedence precedence;
    mu::fun_type2 apply;
  };
  static constexpr auto operators = std::to_array<Operator>({
      {"||", either, [](double a, double b) { return is_true(a) ? a : b; }},
      {"&&", both, [](double a, double b) { return is_true(a) ? b : a; }},
      {"~", negation, [](double, double b) -> double { return b == 0; }},
      {"#", chain, [](double a, double b) { return a * b; }},
      {"==", comparison, [](double a, double b) -> double { return a == b; }},
      {"!=", comparison, [](double a, double b) -> double { return std::islessgreater(a, b); }},
      {"<", comparison, [](double a, double b) -> double { return a < b; }},
      {"<=", comparison, [](double a, double b) -> double { return a <= b; }},
      {">", comparison, [](double a, double b) -> double { return a > b; }},
      {">=", comparison, [](double a, double b) -> double { return a >= b; }},
      {"+", sum, [](double a, double b) { return a + b; }},
      {"-", sum, [](double a, double b) { return a - b; }},
      {"*", product, [](double a, double b) { return a * b; }},
      {"/", product, [](double a, double b) { return a / b; }},
      {"//", product, [](double a, double b) { return std::floor(a / b); }},
      {"%", product, [](double a, double b) { return a - b * std::floor(a / b); }},
      {"**", power, [](double a, double b) { return std::pow(a, b); }},
  });
  parser.EnableBuiltInOprt(false);
  for (const auto& [symbol, precedence, apply] : operators) {
    parser.DefineOprt(symbol, apply, precedence,
                      precedence == power || precedence == negation ? mu::oaRIGHT : mu::oaLEFT);
  }
  parser.ClearInfixOprt();
  parser.DefineInfixOprt("-", [](double a) { return -a; }, sign);
  parser.DefineFun("ceil", +[](double a) { return std::ceil(a); });
  parser.DefineFun("floor", +[](double a) { return std::floor(a); });
  parser.DefineFun("int", +[](double a) { return std::trunc(a); });
}

// Respells Python's words for muparser, which gets the names as v0, v1 and so on.
std::string respell_word(const std::string& word, Texts& names) {
  static const std::map<std::string, std::string> keywords{
      {"and", "&&"}, {"or", "||"}, {"not", "0 ~"}, {"True", "1"}, {"False", "0"}};
  static const Texts functions{"abs", "ceil", "floor", "int", "log2", "max", "min", "sqrt"};
  if (keywords.contains(word)) return keywords.at(word);
  std::string function = word.substr(word.starts_with("math.") ? word.find('.') + 1 : 0);
  if (std::ranges::count(functions, function) != 0) return function;
  const std::string name = boost::erase_all_copy(word, " ");
  if (std::ranges::count(names, name) == 0) names.push_back(name);
  return fmt::format("v{}", std::ranges::find(names, name) - names.begin());
}

std::string respell(const std::string& text, Texts& names) {
  enum Group : std::uint8_t { word = 1, quoted, compares, other };
  static const std::regex token(
      R"(\s*(?:(m(?:ax|in)\( *[A-Za-z_][\w.]* *\)|[A-Za-z_][\w.]*(?:\[\d+\])?))"
      R"(|('[^']*'|"[^"]*")|([=!<>]=|[<>])|([\d.]+(?:[eE][-+]?\d+)?|\*\*|//|[-+*/%(),]))\s*)");
  std::string result;
  std::vector<std::size_t> compared{0};  // for each open bracket: where the right side of a comparison began
  std::smatch match;
  for (auto at = text.begin(); at != text.end(); at = match[0].second) {
    if (!std::regex_search(at, text.end(), match, token, std::regex_constants::match_continuous)) {
      throw mu::ParserError(fmt::format("'{}' has no meaning here", *at));
    }
    std::string next = match[other];
    if (match[word].matched) next = respell_word(match[word], names);
    if (match[quoted].matched) next = fmt::to_string(number_of(match.str(quoted).substr(1, match.length(quoted) - 2)));
    if (match[compares].matched) {
      if (compared.back() != 0) result += " #" + result.substr(compared.back());
      result += " " + match.str(compares);
      compared.back() = result.size();
    }
    if (next == "&&" || next == "||" || next == ",") compared.back() = 0;
    if (next == "(") compared.push_back(0);
    if (next == ")" && compared.size() > 1) compared.pop_back();
    result += next == "(" ? next : " " + next;
    if (result.size() > 8 * longest_expression) throw mu::ParserError("its comparisons are nested too deeply");
  }
  return result;
}

// Splits at a separator that is outside all brackets and quotes. An empty last part is dropped.
Texts split_outside(const std::string& text, std::string_view separator) {
  Texts parts(1);
  int depth = 0;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (quote != 0) {
      if (letter == quote) quote = 0;
    } else if (letter == '\'' || letter == '"') {
      quote = letter;
    } else if (depth == 0 && text.compare(at, separator.size(), separator) == 0) {
      parts.emplace_back();
      at += separator.size() - 1;
      continue;
    } else {
      depth += static_cast<int>(letter == '(' || letter == '[') - static_cast<int>(letter == ')' || letter == ']');
    }
    parts.back() += letter;
  }
  for (std::string& part : parts) boost::trim(part);
  if (parts.back().empty()) parts.pop_back();
  return parts;
}

class ListReader {
public:
  explicit ListReader(const YamlNode& node) : node_(node) {}

  Texts list(const std::string& text, int depth = 0) const {
    constexpr int deepest = 8;
    if (depth > deepest) node_.refuse("lists are nested deeper than the limit of {} levels", deepest);
    Texts items;
    for (const std::string& part : split_outside(text, "+")) {
      std::ranges::move(term(part, depth + 1), std::back_inserter(items));
      check_length(static_cast<double>(items.size()));
    }
    return items;
  }

private:
  void check_length(double length) const {
    if (length > study::most_points) node_.refuse("more than the limit of {} values", study::most_points);
  }

  Texts term(const std::string& text, int depth) const {
    const auto inside = [&](std::string_view start, char end) -> std::optional<std::string> {
      if (!text.starts_with(start) || !text.ends_with(end)) return std::nullopt;
      return text.substr(start.size(), text.size() - start.size() - 1);
    };
    if (const auto inner = inside("list(", ')')) return list(*inner, depth);
    if (const auto bounds = inside("range(", ')')) return range(split_outside(*bounds, ","));
    const auto body = text.starts_with('(') ? inside("(", ')') : inside("[", ']');
    if (!body) node_.refuse("expected a list such as [1, 2, 4] or range(1, 9), not '{}'", text);
    if (const Texts parts = split_outside(*body, " for "); parts.size() == 2) return comprehension(parts, depth);
    Texts items = split_outside(*body, ",");
    for (std::string& item : items) {
      const bool is_quoted = item.size() > 1 && (item[0] == '\'' || item[0] == '"') && item.back() == item[0];
      item = is_quoted ? item.substr(1, item.size() - 2) : fmt::to_string(number({item, node_.origin}, {}));
    }
    return items;
  }

  double number(const Expression& expression, const Scope& scope) const {
    expression.allow_only(scope);
    const double value = expression.value(scope);
    if (!std::isfinite(value)) node_.refuse("'{}' is not a finite number", expression.text());
    return value;
  }

  Texts range(Texts bounds) const {
    if (bounds.size() == 1) bounds.insert(bounds.begin(), "0");
    if (bounds.size() == 2) bounds.emplace_back("1");
    if (bounds.size() != 3) node_.refuse("range() takes one to three numbers");
    const double first = number({bounds[0], node_.origin}, {});
    const double step = number({bounds[2], node_.origin}, {});
    if (step == 0) node_.refuse("this range never advances");
    const double length = std::max(0.0, std::ceil((number({bounds[1], node_.origin}, {}) - first) / step));
    check_length(length);
    Texts items(static_cast<std::size_t>(length));
    for (std::size_t index = 0; index < items.size(); ++index) items[index] = fmt::to_string(first + index * step);
    return items;
  }

  // The parts are "ITEM" and "NAME in LIST if CONDITION".
  Texts comprehension(const Texts& parts, int depth) const {
    const Texts filtered = split_outside(parts[1], " if ");
    const Texts loop = split_outside(filtered.front(), " in ");
    if (loop.size() != 2 || filtered.size() > 2) node_.refuse("expected [ITEM for NAME in LIST if CONDITION]");
    const Expression item(parts[0], node_.origin);
    const Expression condition(filtered.size() == 2 ? filtered[1] : "1", node_.origin);
    Texts items;
    for (const std::string& value : list(loop[1], depth)) {
      const Scope scope{{loop[0], number_of(value)}};
      if (number(condition, scope) != 0) items.push_back(fmt::to_string(number(item, scope)));
    }
    return items;
  }

  const YamlNode& node_;
};

}  // namespace

struct Expression::Parsed {
  mu::Parser parser;
  std::vector<double> variables;
};

Expression::Expression(const std::string& text, const std::string& origin)
    : text_(boost::trim_copy(text)), origin_(origin), parsed_(std::make_shared<Parsed>()) {
  if (text.size() > longest_expression) {
    throw Error("{}: an expression is longer than the limit of {} characters", origin, longest_expression);
  }
  auto& [parser, variables] = *parsed_;
  try {
    define_python_operators(parser);
    parser.SetExpr(respell(text_, names_));
    variables.resize(names_.size());
    for (std::size_t index = 0; index < names_.size(); ++index) {
      parser.DefineVar(fmt::format("v{}", index), &variables[index]);
    }
    parser.Eval();
    if (parser.GetNumResults() != 1) throw mu::ParserError("it has a stray ','");
  } catch (const mu::ParserError& error) {
    // muparser's own messages point into the respelt text.
    throw Error("{}: cannot read the expression '{}': {}", origin, text_,
                error.GetPos() < 0 ? error.GetMsg() : "it is not arithmetic on numbers and names");
  }
}

void Expression::allow_only(const Scope& scope) const {
  for (const std::string& name : names_) {
    if (scope.contains(name)) continue;
    Texts known;
    for (const auto& entry : scope) known.push_back(entry.first);
    throw Error("{}: unknown name '{}' in '{}'; {}", origin_, name, text_,
                known.empty() ? "a word needs quotes" : "did you mean '" + nearest(name, known) + "'?");
  }
}

double Expression::value(const Scope& scope) const {
  for (std::size_t index = 0; index < names_.size(); ++index) {
    const auto found = scope.find(names_[index]);
    parsed_->variables[index] = found != scope.end() ? found->second : std::nan("");
  }
  return parsed_->parser.Eval();
}

bool Expression::holds(const Scope& scope) const { return is_true(value(scope)); }

std::uint64_t Expression::count(const Scope& scope) const {
  const double number = value(scope);
  if (number >= 1 && number <= largest_count && number == std::floor(number)) return static_cast<std::uint64_t>(number);
  throw Error("{}: '{}' is {}, and must be a whole number from 1 to 2**40", origin_, text_, number);
}

double number_of(const std::string& value) {
  if (const std::optional<study::Measure> measure = study::measure_of(value)) return measure->number;
  return static_cast<double>(std::hash<std::string>{}(value) >> 16);
}

std::vector<std::string> expand_list(const YamlNode& node) { return ListReader(node).list(node.text()); }

}  // namespace triveni::tune
