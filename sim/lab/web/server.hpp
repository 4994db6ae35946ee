// An HTTP server for one page, on the loopback interface only.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace triveni::lab {

struct Routes {
  std::string page;                                     // for GET /
  std::function<std::string(const std::string&)> play;  // for POST /play: JSON to JSON. What it throws is shown.
};

// Takes any free port if given 0, and calls `on_listening` with it. Returns on SIGINT or SIGTERM.
void serve(const Routes& routes, std::uint16_t port, const std::function<void(std::uint16_t)>& on_listening);

}  // namespace triveni::lab
