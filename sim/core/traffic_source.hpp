// What a run needs of the model that plays a memory trace.
#pragma once

#include <filesystem>
#include <optional>

#include "sim/core/units.hpp"

namespace triveni {

class TrafficSource {
public:
  // A trace's addresses wrap round in this many bytes.
  static constexpr std::uint64_t window_bytes = 16 * gibibyte;

  virtual ~TrafficSource() = default;

  // Reads the whole file, unless it is a pipe. Throws an Error that names the first bad line.
  virtual void check(const std::filesystem::path& file) const = 0;
  // `window` is from AddressSpace::reserve_hollow. It stops the event core when its last answer has come.
  virtual void start(const std::filesystem::path& file, Address window, Time time) = 0;
  virtual bool is_endless() const = 0;
  virtual std::optional<Time> end() const = 0;
};

}  // namespace triveni
