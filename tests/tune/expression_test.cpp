#include "sim/study/tune/expression.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>
#include <sstream>

#include "tests/support/shell.hpp"

namespace triveni::tune {
namespace {

std::string random_expression(std::mt19937& random, int depth) {
  constexpr std::array atoms{"a", "b", "3", "-2", "0", "7", "-a ** 2", "2 ** b ** 2", "max(a, b, 1)", "abs(b)", "True"};
  constexpr std::array operators{"+", "-", "*", "//", "%", "<", "<=", "==", "!=", ">", "and", "or", "and not"};
  std::string text = random() % 8 == 0 ? "not " : "";
  for (auto terms = 1 + random() % 4; terms-- > 0;) {
    text += depth > 0 && random() % 3 == 0 ? "(" + random_expression(random, depth - 1) + ")"
                                           : atoms[random() % atoms.size()];
    if (terms > 0) text += fmt::format(" {} ", operators[random() % operators.size()]);
  }
  return text;
}

TEST(Expressions, AgreeWithPython) {
  std::mt19937 random(1);
  std::vector<std::string> texts(600);
  for (std::string& text : texts) text = random_expression(random, 2);
  const char* oracle =
      "import sys\nfor line in sys.stdin:\n"
      "  try: print(float(eval(line, {'a': 5, 'b': -2})))\n  except ZeroDivisionError: print('none')";
  std::istringstream answers(
      testing::run_program({"/usr/bin/python3", "-c", oracle}, fmt::to_string(fmt::join(texts, "\n"))).output);
  for (const std::string& text : texts) {
    std::string answer;
    ASSERT_TRUE(answers >> answer);
    if (answer != "none") EXPECT_EQ(Expression(text, "test").value({{"a", 5}, {"b", -2}}), std::stod(answer)) << text;
  }
}

TEST(Expressions, CompareWordsAndQuantities) {
  const Scope scope{{"device", number_of("gpu")}, {"gpu.l2.size", number_of("1 MiB")}};
  EXPECT_TRUE(Expression("device == 'gpu' and gpu.l2.size == '1024 KiB' == 2**20", "test").holds(scope));
  EXPECT_FALSE(Expression("device == \"cpu\" or absent != 1", "test").holds(scope));
}

TEST(Expressions, AreOnlyArithmetic) {
  std::string nested = "1";
  for (int depth = 0; depth < 40; ++depth) nested = fmt::format("0<({})<2", nested);
  for (const std::string& text :
       std::vector<std::string>{"__import__('os').system('id')", "open('x')", "a = 1", "a; b", "1, 2", "a & 1", "`id`",
                                "(1", "", "lambda: 1", "1 if a else 2", nested, std::string(3000, '(')}) {
    EXPECT_THROW(Expression(text, "test"), Error) << text;
  }
}

TEST(Lists, AreReadAsPythonWould) {
  const auto items = [](const char* text) {
    return fmt::to_string(fmt::join(expand_list({.kind = YamlNode::Kind::text, .content = text}), "|"));
  };
  EXPECT_EQ(items("[1] + [2**i for i in range(3, 6) if i != 4] + list(range(9, 4, -2))"), "1|8|32|9|7|5");
  EXPECT_EQ(items("['a, b', \"+\", 0.5, True, -3,]"), "a, b|+|0.5|1|-3");
  for (const char* text :
       {"range(10**9)", "range(1, 2, 0)", "[gpu]", "[1/0]", "[1, 2", "[1,,2]", "[x for x in open('f')]"}) {
    EXPECT_THROW(items(text), Error) << text;
  }
}

}  // namespace
}  // namespace triveni::tune
