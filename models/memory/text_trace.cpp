#include "models/memory/text_trace.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <utility>

#include "sim/core/error.hpp"
#include "sim/core/quantity.hpp"
#include "sim/core/traffic_source.hpp"

namespace triveni {
namespace {

constexpr std::size_t longest_trace_line = 4096;
constexpr Time longest_trace_time = 1000 * second;

// In lower case, as all words are by now. DRAMsim3 takes p_lock_wr for a read.
constexpr auto read_words =
    std::to_array<std::string_view>({"r", "read", "ld", "ifetch", "p_mem_rd", "p_fetch", "p_lock_rd", "p_lock_wr"});
constexpr auto write_words = std::to_array<std::string_view>({"w", "write", "st", "p_mem_wr", "boff"});

bool is_operation(std::string_view word) {
  return std::ranges::count(read_words, word) + std::ranges::count(write_words, word) != 0;
}

// Short, and with whatever cannot be seen written out.
std::string quoted_word(std::string_view word) { return fmt::format("{:?}", word.substr(0, 60)); }

bool is_write(std::string_view word) {
  if (!is_operation(word)) throw Error("expected R or W, not {}", quoted_word(word));
  return std::ranges::count(write_words, word) != 0;
}

std::optional<std::uint64_t> whole_number(std::string_view word, int base) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number, base);
  return error == std::errc{} && end == word.end() ? std::optional(number) : std::nullopt;
}

std::uint64_t parse_decimal(std::string_view word, std::string_view what) {
  if (const auto number = whole_number(word, 10)) return *number;
  throw Error("expected {}, not {}", what, quoted_word(word));
}

// `base` holds unless it starts with 0x.
Address parse_address(std::string_view word, int base) {
  const bool prefixed = word.starts_with("0x");
  const auto address = prefixed ? whole_number(word.substr(2), 16) : whole_number(word, base);
  if (!address) throw Error("expected an address of at most 64 bits, such as 0x1f40, not {}", quoted_word(word));
  if (!prefixed && base == 10 && word.size() > 1 && word.front() == '0') {
    throw Error("{} could be octal, decimal or hexadecimal; drop the leading 0, or write 0x", quoted_word(word));
  }
  return *address;
}

void allow_words(std::span<const std::string_view> words, std::size_t most) {
  if (words.size() > most) throw Error("{} is one word too many", quoted_word(words[most]));
}

}  // namespace

TextTrace::TextTrace(const std::filesystem::path& path, const Clock& clock)
    : name_(path.string()), file_(path, std::ios::binary), clock_(clock) {
  if (!file_) throw Error("cannot read {}: {}", name_, std::strerror(errno));
  if (is_directory(path)) throw Error("cannot read {}: it is a folder", name_);
}

std::optional<TextTrace::Access> TextTrace::next() {
  if (write_back_) return std::exchange(write_back_, std::nullopt);
  try {
    while (read_line()) {
      split_line();
      if (const std::optional<Access> access = words_.empty() ? std::nullopt : parse(words_)) return access;
    }
  } catch (const Error& error) {
    throw Error("{}:{}: {}", name_, line_number_, error.what());
  }
  if (!form_) throw Error("{} has no accesses, which are lines such as 'R 0x1f40'", name_);
  return std::nullopt;
}

// Lines may end in LF, CRLF or CR.
bool TextTrace::read_line() {
  constexpr int end_of_file = std::char_traits<char>::eof();
  std::streambuf& bytes = *file_.rdbuf();
  line_.clear();
  ++line_number_;
  int byte = bytes.sbumpc();
  for (; byte != end_of_file && byte != '\n' && byte != '\r'; byte = bytes.sbumpc()) {
    if (byte == 0) throw Error("this is not UTF-8 text; unpack it if it is compressed, or convert it if it is UTF-16");
    if (line_.size() == longest_trace_line) throw Error("the line is past the limit of {} bytes", longest_trace_line);
    line_ += static_cast<char>(byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte);
  }
  if (byte == '\r' && bytes.sgetc() == '\n') bytes.sbumpc();
  return byte != end_of_file || !line_.empty();
}

void TextTrace::split_line() {
  line_.resize(std::min(line_.find('#'), line_.size()));
  for (const std::string_view blank : {"\ufeff", "\u00a0"}) {
    for (std::size_t at = 0; (at = line_.find(blank, at)) != std::string::npos;) line_.replace(at, blank.size(), " ");
  }
  words_.clear();
  const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t'; };
  for (auto end = line_.begin();;) {
    const auto start = std::find_if_not(end, line_.end(), is_blank);
    if (start == line_.end()) return;
    end = std::find_if(start, line_.end(), is_blank);
    words_.emplace_back(start, end);
  }
}

std::optional<TextTrace::Access> TextTrace::parse(Words words) {
  if (words[0] == "version") {
    allow_words(words, 2);
    if (words.back() != "1") throw Error("this triveni reads only 'version 1', not {}", quoted_word(words.back()));
    return std::nullopt;
  }
  if (line_.find_first_of(",;") != std::string::npos) {
    throw Error("fields are separated by spaces or tabs, and numbers have no commas: {}", quoted_word(line_));
  }
  if (!form_) {
    const bool counts_first = words.size() > 1 && words[1].front() >= '0' && words[1].front() <= '9';
    if (is_operation(words[0])) {
      form_ = Form::own;
    } else if (counts_first) {
      form_ = Form::ramulator_cpu;
    } else {
      form_ = words.size() > 2 ? Form::dramsim : Form::ramulator;
    }
  }
  if (form_ == Form::own) return parse_own(words);
  return form_ == Form::ramulator_cpu ? parse_cpu(words) : parse_address_first(words);
}

// R|W ADDRESS [size=BYTES] [at=TIME] [gap=TIME] [needs=N], which covers Ramulator 2's LD|ST ADDRESS.
TextTrace::Access TextTrace::parse_own(Words words) const {
  Access access{.writes = is_write(words[0])};
  if (words.size() < 2) throw Error("the address is missing");
  access.address = parse_address(words[1], 10);
  for (const std::string_view& word : words.subspan(2)) {
    const std::string_view key = word.substr(0, word.find('=') + 1);
    const std::string_view value = word.substr(key.size());
    if (key == "size=") {
      access.bytes = whole_number(value, 10) ? *whole_number(value, 10) : parse_quantity(value, Unit::bytes);
    } else if (key == "at=") {
      access.at = parse_time(value);
    } else if (key == "gap=") {
      access.gap = parse_time(value);
    } else if (key == "needs=") {
      access.needs = parse_decimal(value, "a number of accesses");
    } else {
      throw Error("expected size=, at=, gap= or needs=, each with no space in it, not {}", quoted_word(word));
    }
    if (std::any_of(words.data(), &word, [&](std::string_view earlier) { return earlier.starts_with(key); })) {
      throw Error("{} is given twice", key);
    }
  }
  if (access.bytes == 0 || access.bytes > TrafficSource::window_bytes) {
    throw Error("the size must be from 1 B to {}", format_quantity(TrafficSource::window_bytes, Unit::bytes));
  }
  if (access.needs > farthest_need) throw Error("needs={} is past the limit of {}", access.needs, farthest_need);
  return access;
}

// Ramulator's ADDRESS [R|W] and DRAMsim3's ADDRESS OPERATION CYCLE. Both take any address for hexadecimal.
TextTrace::Access TextTrace::parse_address_first(Words words) const {
  const bool is_timed = form_ == Form::dramsim;
  Access access{.address = parse_address(words[0], 16)};
  access.writes = words.size() > 1 && is_write(words[1]);
  allow_words(words, is_timed ? 3 : 2);
  if (is_timed && words.size() < 3) throw Error("expected ADDRESS OPERATION CYCLE, as in the first access");
  if (is_timed) access.at = parse_time(words[2]);
  return access;
}

// Ramulator's INSTRUCTIONS ADDRESS [R|W|WRITTEN_ADDRESS]. Its core runs four instructions a cycle.
TextTrace::Access TextTrace::parse_cpu(Words words) {
  constexpr std::uint64_t instructions_per_cycle = 4;
  const std::uint64_t instructions = parse_decimal(words[0], "R, W or a number of instructions");
  if (instructions > longest_trace_time / clock_.period()) throw Error("{} instructions are too many", instructions);
  if (words.size() < 2) throw Error("the address is missing");
  allow_words(words, 3);
  Access access{.address = parse_address(words[1], 10),
                .gap = clock_.time(ceil_div(instructions + 1, instructions_per_cycle))};
  if (words.size() < 3) return access;
  if (is_operation(words[2])) {
    access.writes = is_write(words[2]);
  } else {
    write_back_ = {.writes = true, .address = parse_address(words[2], 10)};
  }
  return access;
}

Time TextTrace::parse_time(std::string_view word) const {
  const bool has_unit = word.ends_with('s');
  const std::uint64_t number =
      has_unit ? parse_quantity(word, Unit::time) : parse_decimal(word, "whole cycles, or a time such as 2.5ns");
  const Time step = has_unit ? 1 : clock_.period();
  if (number > longest_trace_time / step) {
    throw Error("{} is past the limit of {}", quoted_word(word), format_quantity(longest_trace_time, Unit::time));
  }
  return number * step;
}

}  // namespace triveni
