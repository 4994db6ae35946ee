// Reads a memory trace a line at a time, in triveni's form or in those of Ramulator and DRAMsim3 (docs/mixes.md).
#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <span>
#include <vector>

#include "sim/core/clock.hpp"

namespace triveni {

class TextTrace {
public:
  static constexpr std::uint64_t farthest_need = 1024;

  struct Access {
    bool writes = false;
    Address address = 0;
    std::uint64_t bytes = 1;
    Time at = 0;
    Time gap = 0;
    std::uint64_t needs = 0;  // how far back the access is whose answer it waits for, or 0
  };

  // A time without a unit is in cycles of the clock.
  TextTrace(const std::filesystem::path& path, const Clock& clock);

  // Nothing at the end. Throws an Error that names the line, and for a file without any access.
  std::optional<Access> next();

private:
  using Words = std::span<const std::string_view>;

  // The first access of a file decides, so that a damaged line is not taken for one of another form.
  enum class Form : std::uint8_t { own, ramulator, dramsim, ramulator_cpu };

  bool read_line();
  void split_line();
  std::optional<Access> parse(Words words);
  Access parse_own(Words words) const;
  Access parse_address_first(Words words) const;
  Access parse_cpu(Words words);
  Time parse_time(std::string_view word) const;

  std::string name_;
  std::ifstream file_;
  Clock clock_;
  std::uint64_t line_number_ = 0;
  std::string line_;
  std::vector<std::string_view> words_;
  std::optional<Form> form_;
  std::optional<Access> write_back_;  // the second access of a line
};

}  // namespace triveni
