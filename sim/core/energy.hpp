// Energy, worked out from the counters when they are reported, so that it costs a simulation nothing.
// A model states its own with members: an EnergyCost for what it does, and a StaticPower for being there.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "sim/core/counter.hpp"
#include "sim/core/units.hpp"

namespace triveni {

class Simulation;

// Parameters hold femtojoules and nanowatts.
inline constexpr std::uint64_t picojoule = 1000;
inline constexpr std::uint64_t nanojoule = 1000 * picojoule;
inline constexpr std::uint64_t microwatt = 1000;
inline constexpr std::uint64_t milliwatt = 1000 * microwatt;

struct EnergySpec {
  std::uint64_t initial = 0;
  std::string_view doc;
  double times = 1;  // for a figure that is given for some unit of size
};

// Declares the parameter `energy.NAME`, which is spent whenever one of the counters grows by one.
struct EnergyCost {
  EnergyCost(Model* owner, std::string_view name, const EnergySpec& spec, const std::vector<const Counter*>& counters);
};

// Declares the parameter `power.NAME`, which each copy of the model draws all the time.
struct StaticPower {
  StaticPower(Model* owner, std::string_view name, const EnergySpec& spec);
};

// Both for an SRAM: `energy.NAME` for each access of a line, which grows with the array's size, and `power.NAME`.
struct SramEnergy {
  SramEnergy(Model* owner, std::string_view name, std::uint64_t bytes, std::uint64_t arrays,
             const std::vector<const Counter*>& accesses);
};

// Makes the voltage follow the owner's clock, for it and for the models that take their clock from it.
struct VoltageScaling {
  VoltageScaling(Model* owner, std::uint64_t nominal_hertz);
};

// What the models of a machine have stated.
struct EnergyTerms {
  struct Term {
    std::string component;
    const Counter* counter = nullptr;
    double amount = 0;  // nanojoules for each count; without a counter, watts
  };

  std::vector<Term> terms;
  std::map<std::string, double> voltages;  // by clock domain, relative to the nominal one
};

// The energy of a built machine over any stretch of time.
class Energy {
public:
  // In nanojoules.
  struct Use {
    double dynamic = 0;
    double fixed = 0;  // static

    double total() const { return dynamic + fixed; }
  };

  explicit Energy(Simulation& simulation);

  const std::vector<std::string>& components() const { return components_; }
  // For each of the components. `changes` has the growth of each counter, in the order of Simulation::counters().
  std::vector<Use> use(std::span<const std::uint64_t> changes, Time duration) const;
  // The same as the JSON object that stats.json has.
  std::string json(std::span<const std::uint64_t> changes, Time duration) const;

private:
  struct Rate {
    std::size_t component;
    std::size_t counter;
    double nanojoules;
  };

  std::vector<std::string> components_;
  std::vector<std::string> labels_;  // what stands before each in JSON
  std::vector<double> watts_;        // of each
  std::vector<Rate> rates_;
};

}  // namespace triveni
