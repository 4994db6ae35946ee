#include "tests/mix/experiment_rig.hpp"

namespace triveni::testing {
namespace {

class EnergyUse : public ExperimentRig {
protected:
  double watts(const std::string& component, const Words& settings = {}) const {
    const auto stats = play("R 0 at=100us", "", settings);
    return stats["energy"]["components"][component]["static_nj"].get<double>() / stats["time_ns"].get<double>();
  }
};

TEST_F(EnergyUse, DramFollowsItsDataSheet) {
  // Eight chips at 1.5 V. Currents are in mA and times in ns, so these are pJ.
  const double burst = 8 * 1.5 * (191 - 44) * 3.752;
  const double activation = 8 * 1.5 * (70 * (33 + 13.09) - 44 * 33 - 37 * 13.09);
  const auto stats = play("R 0 size=1MiB", "", {"memory.energy.bus=0"});
  const double expected = (16384 * burst + stats["counters"]["memory.row_misses"].get<double>() * activation) / 1000;
  EXPECT_NEAR(stats["energy"]["components"]["memory"]["dynamic_nj"], expected, expected / 1000);
  const double rank = 8 * 1.5 * (44 + (250 - 44) * 260.0 / 7800) / 1000;
  EXPECT_NEAR(watts("memory", {"memory.power.controller=0"}), 4 * rank, 0.01);
}

TEST_F(EnergyUse, ComponentsAddUp) {
  const auto energy = play("W 0 size=1MiB", "port: gpu.l1.in")["energy"];
  double sum = 0;
  for (const auto& part : energy["components"])
    sum += part["dynamic_nj"].get<double>() + part["static_nj"].get<double>();
  EXPECT_NEAR(energy["total_nj"], sum, 0.1);
  EXPECT_NEAR(energy["total_nj"], energy["dynamic_nj"].get<double>() + energy["static_nj"].get<double>(), 0.01);
}

TEST_F(EnergyUse, MoreHardwareCostsMore) {
  EXPECT_NEAR(watts("gpu", {"gpu.compute_units=16"}) / watts("gpu"), 2, 0.001);
  EXPECT_NEAR(watts("gpu.l1", {"gpu.compute_units=16"}) / watts("gpu.l1"), 2, 0.001);
  EXPECT_NEAR(watts("gpu.l2", {"gpu.l2.size=2 MiB"}) / watts("gpu.l2"), 4, 0.001);
  const auto access = [&](const std::string& size) -> double {
    return play("R 0 size=64KiB", "port: gpu.l2.in", {size})["energy"]["components"]["gpu.l2"]["dynamic_nj"];
  };
  EXPECT_NEAR(access("gpu.l2.size=2 MiB") / access("gpu.l2.size=512 KiB"), 2, 0.001);
}

TEST_F(EnergyUse, VoltageFollowsTheClockWithinItsDomain) {
  EXPECT_NEAR(watts("gpu.l2", {"gpu.clock=1440 MHz"}) / watts("gpu.l2"), 1.5 * 1.5, 0.001);
  EXPECT_NEAR(watts("gpu.l2", {"gpu.clock=1440 MHz", "gpu.l2.clock=720 MHz"}) / watts("gpu.l2"), 1, 0.001);
  EXPECT_NEAR(watts("gpu", {"gpu.clock=1440 MHz", "gpu.energy.voltage_slope=0"}) / watts("gpu"), 1, 0.001);
  EXPECT_NEAR(watts("cpu", {"gpu.clock=1440 MHz"}) / watts("cpu"), 1, 0.001);
}

}  // namespace
}  // namespace triveni::testing
