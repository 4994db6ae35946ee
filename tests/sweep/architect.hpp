// A user who runs sweeps.
#pragma once

#include <sstream>

#include "tests/cli/user.hpp"

namespace triveni::testing {

using ::testing::ElementsAre;
using ::testing::SizeIs;
using Row = std::map<std::string, std::string>;
using Texts = std::vector<std::string>;

inline Texts lines_of(const std::string& text) {
  Texts lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

inline Texts csv_cells(const std::string& line) {
  Texts cells(1);
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '"' && (!quoted || line[at + 1] != '"')) {
      quoted = !quoted;
    } else if (line[at] == ',' && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += line[line[at] == '"' ? ++at : at];
    }
  }
  return cells;
}

inline Texts column_of(const std::vector<Row>& rows, const std::string& name) {
  Texts cells;
  cells.reserve(rows.size());
  for (const Row& row : rows) cells.push_back(row.at(name));
  return cells;
}

class Architect : public User {
protected:
  std::vector<Row> rows_in(const std::string& out = "out") const {
    const Texts lines = lines_of(folder.read(out + "/results.csv"));
    const Texts heading = csv_cells(lines.at(0));
    std::vector<Row> rows(lines.size() - 1);
    for (std::size_t line = 1; line < lines.size(); ++line) {
      const Texts cells = csv_cells(lines[line]);
      EXPECT_EQ(cells.size(), heading.size()) << lines[line];
      for (std::size_t cell = 0; cell < cells.size(); ++cell) rows[line - 1][heading.at(cell)] = cells[cell];
    }
    return rows;
  }

  // Writes a script whose every start adds its first argument to .log/starts.
  void write_program(const std::string& name, const std::string& body, const char* shell = "bash") const {
    folder.write(name, fmt::format("#!/bin/{}\necho \"$1\" >>'{}'\n{}\n", shell, folder / ".log/starts", body));
    std::filesystem::create_directory(folder / ".log");
    permissions(folder.path() / name, std::filesystem::perms::owner_all);
  }

  // Those since the last call, sorted.
  Texts starts() const { return lines_of(output_of("touch .log/starts; LC_ALL=C sort .log/starts; : >.log/starts")); }

  // Shell text that waits for a condition while the last background job lives.
  static std::string until(std::string_view condition) {
    return fmt::format("until {}; do kill -0 $! || exit 99; sleep 0.02; done\n", condition);
  }

  // Names that a shell, a spreadsheet or a page would take for code.
  static constexpr std::string_view hostile_sweep = R"yaml(
workload: {program: ./program, args: [$word]}
sweep:
  word: ['=cmd()', '"; touch hacked; "', '$(touch hacked) `touch hacked`', "it's, <b>%j</b>", '@x', '-5']
)yaml";
  static Texts hostile_words() {
    return {"\"; touch hacked; \"", "$(touch hacked) `touch hacked`", "-5", "=cmd()", "@x", "it's, <b>%j</b>"};
  }
};

}  // namespace triveni::testing
