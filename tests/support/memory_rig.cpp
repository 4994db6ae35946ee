#include "tests/support/memory_rig.hpp"

#include <sstream>

#include "sim/core/binding.hpp"

namespace triveni::testing {
namespace {

const Registered<Model, Agent> agent_type{"agent", "Sends what a test tells it to"};

Settings settings_for(const std::vector<std::string>& instances, const std::map<std::string, std::string>& values) {
  Settings settings;
  for (const std::string& instance : instances)
    settings.set(instance.substr(0, instance.find(' ')) + ".clock", {"1 GHz"});
  for (const auto& [key, value] : values) settings.set(key, {value, "test"});
  return settings;
}

}  // namespace

void Agent::send(Request request, Address line, const Answer& answer, const std::function<void(Message&)>& shape) {
  Message& message = messages().make(request, line, now());
  message.tag = sent_++;
  if (shape) shape(message);
  answers_.emplace(message.tag, answer);
  out_.send(message);
}

void Agent::on_response(Message& message) {
  if (const Answer answer = answers_.extract(message.tag).mapped()) answer(message);
  messages().recycle(message);
}

std::vector<Address> lines_by(std::size_t count, const std::function<Address(std::size_t)>& number) {
  std::vector<Address> lines(count);
  for (std::size_t index = 0; index < count; ++index) lines[index] = number(index) * line_bytes;
  return lines;
}

MemoryRig::MemoryRig(const std::vector<std::string>& instances, const std::vector<std::string>& bindings,
                     const std::map<std::string, std::string>& settings, Engine engine)
    : simulation_(settings_for(instances, settings), engine) {
  for (const std::string& instance : instances) {
    std::string key;
    std::string type;
    int copies = 0;
    std::istringstream(instance) >> key >> type >> copies;
    while (copies-- > 0) simulation_.add(type, key);
  }
  for (std::string binding : bindings) {
    std::ranges::replace(binding, '.', ' ');
    std::array<std::string, 4> words;
    std::istringstream(binding) >> words[0] >> words[1] >> words[2] >> words[3];
    triveni::bind(simulation_.copies_of(words[0]), words[1], simulation_.copies_of(words[2]), words[3]);
  }
  simulation_.finish_building();
  simulation_.address_space().map(0x100000, memory_.size(), memory_.data(), {});
}

Time MemoryRig::time(Request request, Address line, std::size_t agent_number) {
  const Time start = simulation_.core().now();
  Time end = never;
  agent(agent_number).send(request, line, [&](const Message& response) { end = response.time; });
  simulation_.run(never);
  if (end == never) throw Error("the request was not answered");
  simulation_.run(std::max(end, simulation_.core().now()));
  return end - start;
}

Time MemoryRig::stream(Request request, const std::vector<Address>& lines) {
  const Time start = simulation_.core().now();
  Time end = start;
  for (const Address line : lines)
    agent().send(request, line, [&](const Message& response) { end = std::max(end, response.time); });
  simulation_.run(never);
  if (simulation_.messages().in_flight() != 0) throw Error("some requests were not answered");
  simulation_.run(std::max(end, simulation_.core().now()));
  return end - start;
}

}  // namespace triveni::testing
