// One machine and all of its state. A process may build any number of them.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "sim/core/address_space.hpp"
#include "sim/core/chooser.hpp"
#include "sim/core/counter.hpp"
#include "sim/core/energy.hpp"
#include "sim/core/event_core.hpp"
#include "sim/core/histogram.hpp"
#include "sim/core/message.hpp"
#include "sim/core/observer.hpp"
#include "sim/core/settings.hpp"

namespace triveni {

class Model;

enum class Mode : std::uint8_t { cycle, functional };

// Thrown by run() after Simulation::interrupt().
class Interrupted : public Error {
public:
  using Error::Error;
};

// What the loader knows about an address in a program: a kernel's descriptor has a name, an instruction a line.
struct CodeLocation {
  std::string kernel;
  std::string source;  // "file:line"
};

class Simulation {
public:
  explicit Simulation(Settings settings, Engine engine = Engine::fast);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation();

  // Building: add() the models, bind() them (binding.hpp), then call finish_building() once.
  // Each call with the same key adds another copy.
  Model& add(const std::string& type, const std::string& key);
  std::span<Model* const> copies_of(const std::string& key) const;
  void finish_building();
  std::span<const std::unique_ptr<Model>> models() const { return models_; }

  // The first model that offers an interface, or null.
  template <typename Interface, typename Base = Model>
  Interface* find() const {
    for (const std::unique_ptr<Base>& model : models_) {
      if (auto* found = dynamic_cast<Interface*>(model.get())) return found;
    }
    return nullptr;
  }

  // See EventCore::run.
  bool run(Time until);
  // Makes every running simulation, and every later run(), throw Interrupted. Safe in a signal handler.
  static void interrupt();

  // Devices read the mode as each kernel starts.
  Mode mode() const { return mode_; }
  void set_mode(Mode mode) { mode_ = mode; }

  // Null unless a tester has set one.
  Chooser* chooser() const { return chooser_; }
  void set_chooser(Chooser* chooser) { chooser_ = chooser; }

  CodeLocation locate(Address code) const;
  void set_locator(std::function<CodeLocation(Address)> locator, Process process = Process::first) {
    locators_[process] = std::move(locator);
  }

  EventCore& core() { return *core_; }
  Settings& settings() { return settings_; }
  Counters& counters() { return counters_; }
  EnergyTerms& energy_terms() { return energy_terms_; }
  std::map<std::string, Latencies>& latencies() { return latencies_; }  // by the key of a model or a socket
  AddressSpace& address_space() { return address_space_; }
  MessagePool& messages() { return messages_; }
  Observers& observers() { return observers_; }

private:
  void enter() const;

  std::unique_ptr<sc_core::sc_simcontext> context_;
  Settings settings_;
  Counters counters_;
  EnergyTerms energy_terms_;
  std::map<std::string, Latencies> latencies_;
  AddressSpace address_space_;
  MessagePool messages_;
  Observers observers_;
  Mode mode_ = Mode::cycle;
  Chooser* chooser_ = nullptr;
  std::map<Process, std::function<CodeLocation(Address)>> locators_;
  std::unique_ptr<EventCore> core_;
  std::vector<std::unique_ptr<Model>> models_;
  std::map<std::string, std::vector<Model*>> copies_;
};

}  // namespace triveni
