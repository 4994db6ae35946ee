#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace triveni {

// A failure that the user can act on. Its text names the cause and the place, and is shown as it is.
class Error : public std::runtime_error {
public:
  template <typename... Arguments>
  explicit Error(fmt::format_string<Arguments...> text, Arguments&&... arguments)
      : std::runtime_error(fmt::format(text, std::forward<Arguments>(arguments)...)) {}
};

}  // namespace triveni
