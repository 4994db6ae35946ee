// Fills Simulation::latencies() for the ports that the parameter `statistics.latency` names.
#pragma once

#include <map>
#include <unordered_map>

#include "sim/core/simulation.hpp"

namespace triveni {

// Returns its value.
std::string declare_latency_ports(Settings& settings);

// Requesters time their own requests, which is nearly free. Any other port takes an observer of all messages.
class LatencyWatch final : public Observer {
public:
  // Throws an Error if the built machine lacks one of the ports.
  explicit LatencyWatch(Simulation& simulation);

  // It must then live as long as the simulation runs.
  void start();
  void message_sent(const MessageRecord& record) override;

  // The members of the object that stats.json has.
  std::vector<std::string> json() const;

private:
  struct Port {
    std::vector<Out*> sockets;
    bool of_requester = false;
  };

  static std::map<std::string, Port> ports_of(const Simulation& simulation);

  Simulation& simulation_;
  std::map<std::string, Port> chosen_;
  std::unordered_multimap<const Out*, Latencies*> observed_;
  std::map<std::pair<const Message*, const Out*>, Time> crossed_at_;
};

}  // namespace triveni
