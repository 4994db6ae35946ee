#pragma once

#include <gmock/gmock.h>

#include "sim/system/builder.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/shell.hpp"

namespace triveni::testing {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class ConfigurationFiles : public ::testing::Test {
protected:
  Configuration load(std::string_view yaml) const { return load_experiment(folder.write("study.yaml", yaml)); }
  std::unique_ptr<Simulation> build(std::string_view yaml) const { return build_simulation(load(yaml)); }

  std::string refusal(std::string_view yaml) const {
    return error_of([&] { build(yaml); });
  }

  std::string resolved(std::string_view yaml) const {
    const Configuration configuration = load(yaml);
    return resolved_yaml(configuration, build_simulation(configuration)->settings());
  }

  ScratchFolder folder;
};

inline std::string value_of(Simulation& simulation, const std::string& key) {
  return simulation.settings().parameters().at(key).value;
}

}  // namespace triveni::testing
