// A memory system with scripted agents in place of the GPU.
#pragma once

#include <functional>

#include "sim/core/model.hpp"

namespace triveni::testing {

class Agent final : public Model {
public:
  using Model::Model;
  using Answer = std::function<void(const Message&)>;

  // The message arrives now. `answer` sees the response, whose time may lie ahead.
  void send(Request request, Address line, const Answer& answer = {}, const std::function<void(Message&)>& shape = {});
  std::size_t backlog() const { return out_.backlog(); }

private:
  void on_response(Message& message);

  std::map<std::uint64_t, Answer> answers_;
  std::uint64_t sent_ = 0;
  Out out_{this, "out", {method<&Agent::on_response>(this)}};
};

// The addresses of the lines with these numbers.
std::vector<Address> lines_by(std::size_t count, const std::function<Address(std::size_t)>& number = std::identity{});

// Instances are "key type copies" and bindings "key.socket key.socket". Every key that the settings give no clock
// runs at 1 GHz. The first 16 MiB of physical addresses are mapped, and start as zeros.
class MemoryRig {
public:
  MemoryRig(const std::vector<std::string>& instances, const std::vector<std::string>& bindings,
            const std::map<std::string, std::string>& settings, Engine engine = Engine::fast);

  Simulation& simulation() { return simulation_; }
  Agent& agent(std::size_t copy = 0) { return static_cast<Agent&>(*simulation_.copies_of("agent")[copy]); }
  std::uint64_t counter(const std::string& name) { return simulation_.counters().at(name).total(); }
  std::vector<std::byte>& memory() { return memory_; }

  // Sends one request, runs until nothing is left to do, and returns the time that the answer took.
  Time time(Request request, Address line, std::size_t agent = 0);
  // Sends reads or writes as fast as they are taken, and returns the time until the last is answered.
  Time stream(Request request, const std::vector<Address>& lines);

private:
  std::vector<std::byte> memory_ = std::vector<std::byte>(16 * mebibyte);
  Simulation simulation_;
};

}  // namespace triveni::testing
