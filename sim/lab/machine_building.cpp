// Makes the models of a bench, as a system file would.
#include "sim/core/binding.hpp"
#include "sim/lab/machine.hpp"

namespace triveni::lab {
namespace {

// What the models ask for. No file is read under these names.
const std::string coherent_tables = "of the bench";
const std::string fenced_tables = "of the bench's GPU";

Model& add_model(Simulation& simulation, const std::string& type, const std::string& key,
                 const std::map<std::string, std::string>& parameters = {}) {
  simulation.settings().set(key + ".clock", {"1 GHz", "the lab"});
  for (const auto& [name, value] : parameters)
    simulation.settings().set(fmt::format("{}.{}", key, name), {value, "the lab"});
  return simulation.add(type, key);
}

// Every line of a bench fits, so none is evicted unless a script says so.
Model* add_controller(Simulation& simulation, const Setup& setup, const std::string& place) {
  const std::string lines = std::to_string(most_variables);
  const std::string size = fmt::format("{} B", most_variables * line_bytes);
  if (place == "memory" || place == "fpga") return nullptr;
  if (place == "bridge") return &add_model(simulation, "coherent_bridge", place, {{"outstanding", "64"}});
  if (place == "directory") {
    return &add_model(
        simulation, "directory", place,
        {{"protocol", coherent_tables}, {"filter_entries", setup.probe_filter ? lines : "0"}, {"filter_ways", lines}});
  }
  if (place == "l2" ? setup.coherent_gpu : kind_of(place) == AgentKind::core)
    return &add_model(simulation, "coherent_cache", place, {{"size", size}, {"ways", lines}, {"regions", "8"}});
  return &add_model(simulation, "cache", place,
                    {{"protocol", fenced_tables},
                     {"controller", place == "l2" ? "write_back" : "write_through"},
                     {"size", size},
                     {"ways", lines}});
}

void bind_one(Model* from, const std::string& output, Model* to, const std::string& input) {
  triveni::bind({&from, 1}, output, {&to, 1}, input);
}

}  // namespace

Machine::Machine(const Setup& setup, const std::shared_ptr<const protocol::Protocol>& protocol,
                 const std::shared_ptr<const protocol::Protocol>& gpu_protocol)
    : setup_(setup),
      layout_(setup.variables),
      history_(setup.variables),
      simulation_({}),
      loans_{share(simulation_, coherent_tables, protocol), share(simulation_, fenced_tables, gpu_protocol)} {
  layout_.place_at(simulation_.address_space().map(mebibyte, page_bytes, memory_.data(), {}).physical_start);
  for (std::size_t index = 0; index < setup.variables.size(); ++index)
    Layout::put(&memory_[layout_.line_of(index) * line_bytes], index, setup.variables[index].initial);

  for (const std::string& place : setup.places())
    stations_.push_back({place, static_cast<protocol::Agent*>(add_controller(simulation_, setup, place))});
  wire();
  simulation_.finish_building();
  for (const Station& station : stations_) {
    if (station.controller == nullptr) continue;
    station.controller->carry_data();
    station.controller->watch(method<&Machine::on_transition>(this));
  }
}

void Machine::wire() {
  wiring_ = &static_cast<Wiring&>(add_model(simulation_, "lab_wiring", "wiring"));
  auto& outlets = static_cast<Outlets&>(add_model(simulation_, "lab_outlets", "agents"));
  const Place memory = place_named("memory");
  Wiring::Plan plan{&protocol(), &layout_, &journal_};
  if (setup_.has_bridge()) plan.bridge = place_named("bridge");
  for (const auto& [name, controller, is_filled] : stations_) {
    Wiring::Site& site = plan.sites.emplace_back(Wiring::Site{controller, nullptr, memory, memory});
    const bool is_device = name == "l2" || name == "fpga";
    if (name.starts_with("cu") || (name == "fpga" && setup_.coherent_gpu)) {
      site.direct = site.coherent = place_named("l2");
    } else if (is_device && plan.bridge) {
      site.coherent = *plan.bridge;
    }
    if (controller == nullptr) continue;
    if (name == "l2" || name == "bridge") site.entrance = &outlets.add(*controller);
    const bool is_fenced = controller->sockets().outputs.contains("out");
    if (!is_fenced) bind_one(controller, "network", wiring_, "network");
    if (name != "bridge") bind_one(controller, is_fenced ? "out" : "memory", wiring_, "wires");
  }
  wiring_->connect(std::move(plan), outlets);

  for (const std::string& agent : setup_.agents) {
    const Place place = place_named(place_of(agent));
    Model* cache = stations_[place].controller;
    actors_.emplace_back(Actor::Stage{setup_, layout_, *wiring_, journal_, history_}, agent, place,
                         cache != nullptr ? &outlets.add(*cache) : nullptr);
  }
}

}  // namespace triveni::lab
