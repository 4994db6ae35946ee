// The base of all hardware: a SystemC module with a clock, which describes its own parameters, counters and sockets.
#pragma once

#include <map>
#include <string>
#include <systemc>

#include "sim/core/clock.hpp"
#include "sim/core/counter.hpp"
#include "sim/core/registry.hpp"
#include "sim/core/simulation.hpp"
#include "sim/core/socket.hpp"

namespace triveni {

class Model : public sc_core::sc_module {
public:
  struct Setup {
    Simulation& simulation;
    std::string key;  // the prefix of its parameters and counters, such as "gpu.l1"
    std::size_t copy = 0;
  };

  struct Sockets {
    std::map<std::string, In*> inputs;
    std::map<std::string, std::vector<Out*>> outputs;
    std::map<std::string, FanOut*> fans;
  };

  explicit Model(const Setup& setup);

  Simulation& simulation() const { return simulation_; }
  EventCore& core() const { return core_; }
  const std::string& key() const { return key_; }
  std::string key_of(std::string_view member) const { return fmt::format("{}.{}", key_, member); }
  std::size_t copy() const { return copy_; }
  // The key with the copy's number, such as "gpu.l1[3]".
  std::string path() const { return fmt::format("{}[{}]", key_, copy_); }
  Sockets& sockets() { return sockets_; }

  // The clock set for this key, or else for the nearest key above it: "gpu.l1" runs on "gpu.clock".
  const Clock& clock() const { return clock_; }
  Time now() const { return core_.now(); }
  void schedule(Event& event, Time time) const { core_.schedule(event, time); }
  MessagePool& messages() const { return simulation_.messages(); }

  // Called once all sockets are bound.
  virtual void prepare() {}
  // Whether it holds data that only a fence brings up to date.
  virtual bool keeps_copies() const { return false; }

  // For a parameter that is wrong only beside others: throws an Error that says where each was set.
  [[noreturn]] void refuse(std::string_view reason, std::initializer_list<std::string_view> parameters) const;

private:
  Simulation& simulation_;
  EventCore& core_;
  std::string key_;
  std::size_t copy_;
  Clock clock_;
  Sockets sockets_;
};

// A number that YAML can set. Checking, help text and the resolved configuration all follow from its one statement.
class Param {
public:
  Param(Model* owner, std::string_view name, const NumberSpec& spec)
      : value_(owner->simulation().settings().declare(owner->key_of(name), spec)) {}

  operator std::uint64_t() const { return value_; }

private:
  std::uint64_t value_;
};

class TextParam {
public:
  TextParam(Model* owner, std::string_view name, const TextSpec& spec)
      : value_(owner->simulation().settings().declare(owner->key_of(name), spec)) {}

  const std::string& operator*() const { return value_; }

private:
  std::string value_;
};

}  // namespace triveni
