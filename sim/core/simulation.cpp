#include "sim/core/simulation.hpp"

#include <atomic>

#include "sim/core/binding.hpp"
#include "sim/core/model.hpp"

// The SystemC library refers to this entry point, though only its own main() would call it.
extern "C" [[gnu::weak]] int sc_main(int /*count*/, char* /*arguments*/[]) { return EXIT_FAILURE; }

namespace triveni {
namespace {

std::atomic<bool> interrupt_requested{false};

void throw_if_interrupted() {
  if (interrupt_requested.load(std::memory_order_relaxed)) throw Interrupted("interrupted");
}

// The standard allows one context in a process; the reference implementation lets us swap it.
void make_current(sc_core::sc_simcontext* context) {
  sc_core::sc_curr_simcontext = context;
  sc_core::sc_default_global_context = context;
}

}  // namespace

Simulation::Simulation(Settings settings, Engine engine)
    : context_(std::make_unique<sc_core::sc_simcontext>()), settings_(std::move(settings)) {
  enter();
  core_ = std::make_unique<EventCore>("event_core", engine);
  core_->on_heartbeat(throw_if_interrupted);
}

Simulation::~Simulation() {
  enter();
  models_.clear();
  core_.reset();
  context_.reset();
  make_current(nullptr);
}

void Simulation::enter() const { make_current(context_.get()); }

Model& Simulation::add(const std::string& type, const std::string& key) {
  const auto& types = Registry<Model>::entries();
  if (!types.contains(type)) throw Error("unknown type '{}'; did you mean '{}'?", type, nearest(type, keys_of(types)));
  enter();
  std::vector<Model*>& copies = copies_[key];
  // The module takes its SystemC name from this object, which must outlive its construction.
  const sc_core::sc_module_name name(sc_core::sc_gen_unique_name(type.c_str()));
  models_.push_back(types.at(type).make({*this, key, copies.size()}));
  return *copies.emplace_back(models_.back().get());
}

std::span<Model* const> Simulation::copies_of(const std::string& key) const {
  if (!copies_.contains(key))
    throw Error("unknown model '{}'; did you mean '{}'?", key, nearest(key, keys_of(copies_)));
  return copies_.at(key);
}

void Simulation::finish_building() {
  enter();
  settings_.refuse_unknown_keys();
  for (const auto& model : models_) check_bound(*model);
  for (const auto& model : models_) model->prepare();
  // SystemC completes the bindings as it starts, and sockets may be used before the first real run.
  core_->run(0);
}

bool Simulation::run(Time until) {
  throw_if_interrupted();
  enter();
  return core_->run(until);
}

CodeLocation Simulation::locate(Address code) const {
  const auto locator = locators_.find(process_of(code));
  return locator != locators_.end() && locator->second ? locator->second(code) : CodeLocation{};
}

void Simulation::interrupt() { interrupt_requested.store(true); }

}  // namespace triveni
