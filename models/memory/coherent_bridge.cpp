// Brings the reads, writes and atomics of a device that takes no probes to the directory, which performs them.
#include "models/memory/coherent_agent.hpp"

namespace triveni::coherence {
namespace {

class CoherentBridge final : public CoherentAgent {
public:
  explicit CoherentBridge(const Setup& setup) : CoherentAgent(setup, Role::bridge) {}

  Transactions& transactions() override { return open_; }
  protocol::State state_of(Address line) const override { return open_.state_of(line); }
  void carry_data() override {}  // The requests have their own.

private:
  struct Access {
    Message* request = nullptr;
    std::uint64_t tag = 0;  // never used again, so that a second answer is not taken for another request's
  };

  Accepted accept(Message& request) { return waiting_.offer(request, method<&CoherentBridge::take>(this)); }

  bool take(Message& request) {
    if (request.request > Request::atomic)
      throw Error("{} cannot serve a request to {}", path(), name_of(request.request));
    if (open_.full()) return false;
    ++requests_[static_cast<std::size_t>(request.request)];
    const Transactions::Index index = open_.open(request.line());
    domain().note_opened(request.line());
    accesses_[index] = {&request, ++serial_ * Transactions::most + index};
    static constexpr std::array triggers{Trigger::load, Trigger::store, Trigger::atomic};
    act(index, triggers[static_cast<std::size_t>(request.request)], request.time);
    return true;
  }

  void receive(Packet& packet) override {
    const auto index = static_cast<Transactions::Index>(packet.tag % Transactions::most);
    const bool is_open =
        index < open_.capacity() && open_[index].state != protocol::absent && accesses_[index].tag == packet.tag;
    if (!is_open) refuse_event(protocol::absent, event_of(packet), packet.line(), "has no transition");
    act(index, event_of(packet), now());
    domain().retire(packet);
    waiting_.admit(now(), method<&CoherentBridge::take>(this));
  }

  void act(Transactions::Index index, protocol::EventNumber event, Time time) {
    Transaction& transaction = open_[index];
    Message& request = *accesses_[index].request;
    const Address line = transaction.line;
    const Transition transition = look_up(transaction.state, event, 0, line);
    transaction.state = transition.next;
    transaction.event = event;
    if (transition.does(Action::send)) {
      Packet& packet = make_packet(transition.sent, line, node(), domain().home_of(line), time + clock().period());
      if (event < Trigger::first_message) packet.access = &request;
      packet.requester = request.requester;
      packet.mask = request.mask;
      packet.tag = accesses_[index].tag;
      send(packet);
    }
    if (transition.does(Action::answer)) {
      open_.close(index);
      domain().note_closed(line);
      respond(request, time + clock().time(latency_));
    }
    announce(line, transition);
  }

  Param latency_{this, "latency", {Unit::cycles, 10, 0, 100'000, "Time that the bridge adds to every request"}};
  Param outstanding_{
      this, "outstanding", {Unit::count, 12, 1, Transactions::most, "Requests at the directory at once"}};
  std::array<Counter, 3> requests_{{{this, "reads", Unit::count, "Reads that crossed"},
                                    {this, "writes", Unit::count, "Writes that crossed"},
                                    {this, "atomics", Unit::count, "Atomics that crossed"}}};
  Counter queue_time_{this, "queue_time", Unit::time, "Picoseconds that requests waited for their turn, summed"};
  EnergyCost energy_{this,
                     "request",
                     {40 * picojoule, "A request that crosses"},
                     {&requests_.at(0), &requests_.at(1), &requests_.at(2)}};

  In in_{this, "in", method<&CoherentBridge::accept>(this)};
  WaitingRoom waiting_{queue_time_};
  Transactions open_{outstanding_};
  std::vector<Access> accesses_ = std::vector<Access>(outstanding_);
  std::uint64_t serial_ = 0;
};

const Registered<Model, CoherentBridge> bridge_type{"coherent_bridge", "Takes a device's accesses to the directory"};

}  // namespace
}  // namespace triveni::coherence
