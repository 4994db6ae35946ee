// Carries packets between coherent agents. This file lays out the routers and links; links.cpp moves the packets.
#include "models/interconnect/links.hpp"
#include "models/interconnect/topology.hpp"

namespace triveni::network {
namespace {

class PacketNetwork final : public Model, public Network {
public:
  using Model::Model;

  void prepare() override {
    const std::size_t agents = ports().size();
    if (agents != in_.initiators()) throw Error("only network ports can be bound to '{}'", key_of("in"));
    if (agents > most_agents) throw Error("'{}' has {} agents, and can have {}", key(), agents, most_agents);
    if (fabric_.first_agent >= agents) refuse(fmt::format("its agents are 0 to {}", agents - 1), {"first_agent"});
    topology_ = Registry<Topology>::entries().at(*topology_name_).make({agents});
    routers_ = std::vector<Router>(topology_->routers());
    for (NetworkPort* port : ports()) {
      Router& router = routers_[topology_->router_of(port->node())];
      entrances_.push_back(std::make_unique<Entrance>(fabric_, router, agents));
      exits_.push_back(std::make_unique<Exit>(fabric_, router, agents + port->node(), *port));
    }
    for (std::size_t router = 0; router < routers_.size(); ++router) lay_ways_from(router);
    for (const auto& exit : exits_) exit->make_lanes();
    for (const auto& link : links_) link->make_lanes();
  }

  std::size_t backlog(Node node, MessageClass message_class) const override {
    return entrances_[node]->backlog(message_class);
  }
  void resume(Node node, MessageClass message_class) override { exits_[node]->resume(message_class); }
  Cycle beats(bool has_data) const override { return fabric_.beats_of(has_data); }

  std::vector<std::size_t> path(Node source, Node destination) const override {
    std::vector<std::size_t> links{source};
    for (const Router* router = &routers_[topology_->router_of(source)]; router != nullptr;) {
      const Output& output = *router->output_to[destination];
      links.push_back(output.link());
      router = output.next_router();
    }
    return links;
  }

private:
  static constexpr std::size_t most_agents = 256;

  void lay_ways_from(std::size_t from) {
    std::map<std::size_t, Output*> link_to;
    for (const NetworkPort* port : ports()) {
      const std::size_t to = topology_->router_of(port->node());
      if (to == from) {
        routers_[from].output_to.push_back(exits_[port->node()].get());
        continue;
      }
      const std::size_t next = topology_->next(from, to);
      if (!link_to.contains(next)) {
        const std::size_t number = 2 * ports().size() + links_.size();
        links_.push_back(
            std::make_unique<RouterLink>(fabric_, routers_[from], routers_[next], number, topology_->is_circular()));
        link_to[next] = links_.back().get();
      }
      routers_[from].output_to.push_back(link_to[next]);
    }
  }

  Accepted accept(Message& packet) {
    // Nothing comes back, so the packet forgets this step of its route.
    --packet.hops;
    const PacketHeader& header = packet.header;
    if (header.destination >= exits_.size()) throw Error("'{}' has no agent {}", key(), header.destination);
    ++packets_[static_cast<std::size_t>(header.message_class)];
    if (header.has_data) bytes_ += line_bytes;
    entrances_[header.source]->send(packet);
    return Accepted::now;
  }

  TextParam topology_name_{
      this, "topology", {"crossbar", keys_of(Registry<Topology>::entries()), "How the agents' routers are joined"}};
  Fabric fabric_{this};
  std::array<Counter, message_classes> packets_{{{this, "requests", Unit::count, "Packets of the request class"},
                                                 {this, "probes", Unit::count, "Packets of the probe class"},
                                                 {this, "responses", Unit::count, "Packets of the response class"}}};
  Counter bytes_{this, "bytes", Unit::bytes, "Data that packets carried"};
  EnergyCost packet_energy_{this,
                            "packet",
                            {30 * picojoule, "A header, whatever its route"},
                            {&packets_.at(0), &packets_.at(1), &packets_.at(2)}};
  EnergyCost byte_energy_{this, "byte", {4 * picojoule, "A byte of data, whatever its route"}, {&bytes_}};

  In in_{this, "in", method<&PacketNetwork::accept>(this)};
  std::unique_ptr<Topology> topology_;
  std::vector<Router> routers_;
  std::vector<std::unique_ptr<Entrance>> entrances_;  // by node
  std::vector<std::unique_ptr<Exit>> exits_;          // by node
  std::vector<std::unique_ptr<RouterLink>> links_;
};

const Registered<Model, PacketNetwork> network_type{"network", "A crossbar, ring or mesh between coherent agents"};

}  // namespace
}  // namespace triveni::network
