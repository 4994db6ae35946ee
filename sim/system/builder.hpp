// Turns a configuration into a machine that is ready to run.
#pragma once

#include <memory>

#include "sim/system/configuration.hpp"

namespace triveni {

// Throws an Error that names the file and line of an unknown key, type or socket, or of a bad value.
std::unique_ptr<Simulation> build_simulation(const Configuration& configuration, Engine engine = Engine::fast);

// For example: build_simulation("kaveri", {"gpu.compute_units=4", "gpu.l2.size=1 MiB"}).
std::unique_ptr<Simulation> build_simulation(std::string_view preset_or_path,
                                             const std::vector<std::string>& assignments = {},
                                             Engine engine = Engine::fast);

}  // namespace triveni
