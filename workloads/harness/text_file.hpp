#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace workload {

std::string lower_case(std::string_view text);
// For a message. Long text is cut short.
std::string in_quotes(std::string_view text);

// Lines of numbers, from a file or a pipe. Every failure names the file and the line.
class TextFile {
public:
  static constexpr std::size_t longest_line = 1 << 16;

  explicit TextFile(const char* path);

  // These skip blank lines, and return false at the end.
  bool next_line();
  bool next_data_line();

  // Without the spaces around it.
  std::string_view line() const { return line_; }
  bool line_is_comment() const { return line_.starts_with('#') || line_.starts_with('%'); }
  // The line's fields, without quotes. A space as the separator stands for any run of blanks.
  // A comment after a number is left out; the words of any other may be headings.
  const std::vector<std::string_view>& fields(char separator = ' ');

  static bool is_number(std::string_view field);
  int whole_number(std::string_view field, const char* what, int least, int most) const;
  float real_number(std::string_view field) const;

  [[noreturn]] void refuse(const std::string& cause) const;

private:
  int next_character();
  bool read_line();

  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  enum class Encoding : std::uint8_t { utf_8, utf_16_little, utf_16_big } encoding_ = Encoding::utf_8;
  std::size_t line_number_ = 0;
  bool after_return_ = false;
  std::string text_;
  std::string_view line_;
  std::vector<std::string_view> fields_;
};

}  // namespace workload
