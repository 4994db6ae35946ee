// A tuning problem in the T1 format, read and checked. docs/tuning.md has the format.
#pragma once

#include <optional>

#include "sim/study/batch/batch.hpp"
#include "sim/study/tune/elements.hpp"
#include "sim/study/tune/evolution.hpp"
#include "sim/study/tune/expression.hpp"

namespace triveni::tune {

struct Parameter {
  std::string name;
  std::string origin;
  std::vector<std::string> values;
  std::vector<double> numbers;         // what each value means in an expression
  std::optional<std::string> initial;  // T1's "Default"

  // Otherwise it is a macro.
  bool is_of_machine() const { return name == "device" || name == "system" || name.find('.') != std::string::npos; }
};

// Where an array's content comes from.
struct Fill {
  enum class Kind : std::uint8_t { constant, random, generator, file };

  Kind kind = Kind::constant;
  std::optional<Expression> value;  // the constant, the bound of random numbers, or a function of `i`
  std::filesystem::path file;
  std::uint64_t seed = 0;
};

struct Argument {
  enum class Kind : std::uint8_t { scalar, buffer, local };

  std::string name;
  std::string origin;
  Kind kind = Kind::scalar;
  const Element* type = nullptr;
  std::size_t lanes = 1;  // 4 for a float4
  std::optional<Expression> size;
  Fill fill;
  bool is_checked = false;
  std::optional<Fill> expected;  // Without it, the output of the reference candidate is expected.
  Tolerance tolerance;
};

struct Kernel {
  std::filesystem::path file;
  std::string name;
  std::vector<std::string> options;
  std::vector<Expression> global_size;  // three, in work-items
  std::vector<Expression> local_size;
  std::vector<Argument> arguments;
};

enum class Strategy : std::uint8_t { exhaustive, random, evolutionary };
inline const std::vector<std::string> strategy_names{"exhaustive", "random", "evolutionary"};

struct Search {
  Strategy strategy = Strategy::evolutionary;
  std::size_t generation = 4;  // the candidates that an evolutionary search tries at once
  std::uint64_t seed = 1;
  // It ends at the first of these.
  std::optional<std::size_t> count;
  std::optional<double> fraction;
  std::optional<double> seconds;
};

struct Problem {
  std::filesystem::path folder;
  std::vector<Parameter> parameters;
  std::vector<Expression> conditions;
  Scope constants;
  Kernel kernel;
  Search search;
  YamlNode experiment;  // without a workload
  std::vector<Expression> objectives;
  std::vector<Expression> limits;
  double timeout_seconds = 600;
  study::SlurmOptions slurm;
  std::vector<std::string> remarks;

  // A value for each parameter.
  std::vector<std::string> values_at(const Choice& choice) const;
  Scope scope_of(const std::vector<std::string>& values) const;
  // Such as "tile=4, device=gpu".
  std::string describe(const std::vector<std::string>& values) const;
};

Problem read_problem(const std::filesystem::path& file);

}  // namespace triveni::tune
