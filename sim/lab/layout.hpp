// Where the variables of a bench lie. The variable with index i is word i of its line.
#pragma once

#include <algorithm>

#include "sim/core/message.hpp"
#include "sim/lab/script.hpp"

namespace triveni::lab {

// By the variable's index; nothing for those that are not there.
using Values = std::array<std::optional<Word>, most_variables>;

class Layout {
public:
  struct Line {
    std::string name;  // "x", or "x, y"
    MemoryType memory;
    std::vector<std::size_t> variables;
  };

  explicit Layout(const std::vector<Variable>& variables) {
    for (const Variable& variable : variables) {
      if (variable.beside.empty()) lines_.push_back({variable.name, variable.memory});
      const std::size_t line = variable.beside.empty() ? lines_.size() - 1 : line_of(index_of(variable.beside));
      if (!variable.beside.empty()) lines_[line].name += ", " + variable.name;
      lines_[line].variables.push_back(names_.size());
      names_.push_back(variable.name);
      line_of_.push_back(line);
    }
  }

  const std::vector<Line>& lines() const { return lines_; }
  const std::string& name_of(std::size_t variable) const { return names_[variable]; }
  std::size_t line_of(std::size_t variable) const { return line_of_[variable]; }
  std::size_t index_of(std::string_view variable) const {
    const auto found = std::ranges::find(names_, variable);
    if (found == names_.end()) throw Error("there is no variable '{}'", variable);
    return found - names_.begin();
  }

  // All lines lie in one page.
  void place_at(Address page) { page_ = page; }
  Address address_of(std::size_t line) const { return page_ + line * line_bytes; }
  std::size_t line_at(Address address) const { return (address - page_) / line_bytes; }

  static ByteMask bytes_of(std::size_t variable) { return byte_range(variable * sizeof(Word), sizeof(Word)); }
  static Word get(const std::byte* line, std::size_t variable) {
    Word value = 0;
    std::memcpy(&value, line + variable * sizeof(Word), sizeof(Word));
    return value;
  }
  static void put(std::byte* line, std::size_t variable, Word value) {
    std::memcpy(line + variable * sizeof(Word), &value, sizeof(Word));
  }

  // Those of a line's variables that lie in the good bytes of a copy.
  Values values_in(std::size_t line, const std::byte* copy, ByteMask good) const {
    Values values;
    for (const std::size_t variable : lines_[line].variables) {
      if (copy != nullptr && (good & bytes_of(variable)) != 0) values[variable] = get(copy, variable);
    }
    return values;
  }

private:
  std::vector<std::string> names_;
  std::vector<std::size_t> line_of_;
  std::vector<Line> lines_;
  Address page_ = 0;
};

}  // namespace triveni::lab
