#include "sim/system/interval.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <charconv>

#include "sim/core/error.hpp"

namespace triveni {

std::uint64_t parse_number(std::string_view text) {
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  std::uint64_t number = 0;
  const auto [end, error] =
      std::from_chars(text.begin() + (hexadecimal ? 2 : 0), text.end(), number, hexadecimal ? 16 : 10);
  if (error != std::errc{} || end != text.end()) {
    throw Error("expected a number or a range, such as 3, 0..7 or 0x1000..0x1fff, not '{}'", text);
  }
  return number;
}

Interval parse_interval(const std::string& text, std::uint64_t (*parse)(std::string_view)) {
  const std::size_t dots = text.find("..");
  const std::string first = boost::trim_copy(text.substr(0, dots));
  const std::string last = dots == std::string::npos ? first : boost::trim_copy(text.substr(dots + 2));
  Interval interval;
  if (!first.empty()) interval.first = parse(first);
  if (!last.empty()) interval.last = parse(last);
  if (interval.first > interval.last) throw Error("'{}' ends before it starts", text);
  return interval;
}

std::string format_interval(const Interval& interval) {
  if (interval.first == interval.last) return std::to_string(interval.first);
  return fmt::format("{}..{}", interval.first, interval.last == Interval{}.last ? "" : std::to_string(interval.last));
}

}  // namespace triveni
