// A table for a terminal, whose weightiest rows come first.
#pragma once

#include <limits>
#include <map>
#include <string>
#include <vector>

namespace triveni::report {

class TextTable {
public:
  using Row = std::vector<std::string>;

  explicit TextTable(Row heading, std::string if_empty = {})
      : heading_(std::move(heading)), if_empty_(std::move(if_empty)) {}

  // The first column is set to the left and the others to the right, but for the last after this call.
  void end_with_text() { ends_with_text_ = true; }
  void add(double weight, Row row);
  // It starts with an empty line, unless there is nothing to say.
  std::string text(std::size_t most_rows = std::numeric_limits<std::size_t>::max()) const;

private:
  Row heading_;
  std::string if_empty_;
  bool ends_with_text_ = false;
  std::multimap<double, Row, std::greater<>> rows_;
};

}  // namespace triveni::report
