#include "workloads/harness/text_file.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>

#include "workloads/harness/failure.hpp"

namespace workload {
namespace {

bool is_blank(char character) { return character == ' ' || character == '\t'; }

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::optional<double> parse_real(std::string_view field) {
  if (field.starts_with('+') && !field.starts_with("+-")) field.remove_prefix(1);
  const char* start = field.data();
  const char* end = start + field.size();
  double value = 0;
  const auto [rest, error] = std::from_chars(start, end, value);
  if (error != std::errc{}) return {};
  if (rest == end) return value;
  if (*rest != 'D' && *rest != 'd') return {};
  return parse_real(std::string(field).replace(rest - start, 1, "e"));  // Fortran's exponent
}

}  // namespace

std::string in_quotes(std::string_view text) {
  constexpr std::size_t shown = 80;
  return "'" + std::string(text.substr(0, shown)) + (text.size() > shown ? "...'" : "'");
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& character : lower) character = static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
  return lower;
}

TextFile::TextFile(const char* path) : path_(path), file_(std::fopen(path, "rb"), std::fclose) {
  if (!file_) fail("cannot read %s: %s", path, std::strerror(errno));
  // Windows PowerShell saves what is redirected as UTF-16, with a byte-order mark.
  const int first = std::getc(file_.get());
  if (first != 0xff && first != 0xfe) {
    std::ungetc(first, file_.get());
  } else if (std::getc(file_.get()) == (first ^ 1)) {
    encoding_ = first == 0xff ? Encoding::utf_16_little : Encoding::utf_16_big;
  } else {
    fail("%s is not text", path);
  }
}

// Only ASCII has a meaning in these files.
int TextFile::next_character() {
  const int first = getc_unlocked(file_.get());
  if (encoding_ == Encoding::utf_8 || first == EOF) return first;
  const int second = getc_unlocked(file_.get());
  const int unit = encoding_ == Encoding::utf_16_little ? second * 256 + first : first * 256 + second;
  return unit >= 0 && unit < 128 ? unit : '?';
}

bool TextFile::read_line() {
  text_.clear();
  int character = next_character();
  if (after_return_ && character == '\n') character = next_character();
  if (character != EOF) ++line_number_;
  for (; character != '\n' && character != '\r' && character != EOF; character = next_character()) {
    if (character == '\0') refuse("this is not text; unpack the file if it is compressed, or save it as UTF-8");
    if (text_.size() == longest_line) refuse("the line is longer than " + std::to_string(longest_line) + " bytes");
    text_.push_back(static_cast<char>(character));
  }
  if (character == EOF && std::ferror(file_.get()) != 0)
    fail("cannot read %s: %s", path_.c_str(), std::strerror(errno));
  after_return_ = character == '\r';
  return character != EOF || !text_.empty();
}

bool TextFile::next_line() {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  constexpr std::string_view no_break_space = "\xc2\xa0";  // as copied from a web page
  while (read_line()) {
    for (std::size_t at = 0; (at = text_.find(no_break_space, at)) != std::string::npos;) text_.replace(at, 2, "  ");
    line_ = trimmed(std::string_view(text_).substr(text_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
    // A spreadsheet's empty row still has its separators, and a DOS file may end with control-Z.
    if (line_.find_first_not_of(" \t,;\"\x1a") != std::string_view::npos) return true;
  }
  return false;
}

bool TextFile::next_data_line() {
  while (next_line()) {
    if (!line_is_comment()) return true;
  }
  return false;
}

const std::vector<std::string_view>& TextFile::fields(char separator) {
  fields_.clear();
  bool in_quoted_text = false;
  const auto ends_field = [&](char character) {
    in_quoted_text ^= character == '"';
    return !in_quoted_text && (character == '#' || (separator == ' ' ? is_blank(character) : character == separator));
  };
  for (std::string_view rest = line_; !rest.empty();) {
    if ((rest.starts_with('#') || rest.starts_with('%')) && std::ranges::none_of(fields_, is_number)) {
      rest = trimmed(rest.substr(1));
      continue;
    }
    const std::size_t length = std::ranges::find_if(rest, ends_field) - rest.begin();
    const std::string_view field = trimmed(rest.substr(0, length));
    const bool is_quoted = field.size() > 1 && field.starts_with('"') && field.ends_with('"');
    fields_.push_back(is_quoted ? trimmed(field.substr(1, field.size() - 2)) : field);
    if (length == rest.size() || rest[length] == '#') break;
    rest.remove_prefix(length + 1);
    if (separator == ' ') rest = trimmed(rest);
  }
  while (!fields_.empty() && fields_.back().empty()) fields_.pop_back();
  return fields_;
}

bool TextFile::is_number(std::string_view field) { return parse_real(field).has_value(); }

// NumPy and spreadsheets write whole numbers as 3.0 or 3.000e+00 too.
int TextFile::whole_number(std::string_view field, const char* what, int least, int most) const {
  const std::optional<double> value = parse_real(field);
  if (!value || *value != std::floor(*value) || *value < least || *value > most) {
    refuse(std::string(what) + " must be a whole number from " + std::to_string(least) + " to " + std::to_string(most) +
           ", not " + in_quotes(field));
  }
  return static_cast<int>(*value);
}

float TextFile::real_number(std::string_view field) const {
  const std::optional<double> value = parse_real(field);
  if (!value) {
    const bool has_comma = field.find(',') != std::string_view::npos;
    refuse(in_quotes(field) + " is not a number; write it " +
           (has_comma ? "with a decimal point and no commas" : "in ASCII, like -1.5e3"));
  }
  if (!(std::abs(*value) <= std::numeric_limits<float>::max())) refuse(in_quotes(field) + " is not a finite float");
  return static_cast<float>(*value);
}

void TextFile::refuse(const std::string& cause) const {
  fail("%s:%zu: %s", path_.c_str(), line_number_, cause.c_str());
}

}  // namespace workload
