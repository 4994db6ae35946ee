// Puts the requests for each line in order, by the protocol's `directory` table. It keeps only the lines that are
// busy, and takes every cache for a holder of the others unless it has a probe filter.
#include <set>

#include "models/memory/coherent_agent.hpp"
#include "models/memory/line_store.hpp"
#include "models/memory/probe_filter.hpp"

namespace triveni::coherence {
namespace {

class Directory final : public CoherentAgent {
public:
  explicit Directory(const Setup& setup) : CoherentAgent(setup, Role::directory) {
    if (!protocol_->coherent) refuse("this protocol has no tables for a cache, a directory and a bridge", {"protocol"});
    if (region_bytes_ % line_bytes != 0) refuse("a region must be whole lines of 64 B", {"region"});
    if (filter_entries_ % filter_ways_ != 0)
      refuse("the filter's entries must be a multiple of its ways", {"filter_entries", "filter_ways"});
  }

  void prepare() override {
    CoherentAgent::prepare();
    if (domain().has_regions() && filter_entries_ > 0)
      refuse("a filter would not know the lines that caches read straight from memory", {"protocol", "filter_entries"});
    if (domain().has_regions() && simulation().copies_of(key()).size() > 1)
      refuse("region coherence needs one directory, not several copies", {"protocol"});
    std::set<const Model*> seen;
    refuse_copies_from(memory_.target()->owner(), seen);
    if (filter_entries_ > 0) filter_.emplace(filter_entries_, filter_ways_, domain().homes());
  }

  Transactions& transactions() override { return open_; }
  protocol::State state_of(Address line) const override { return open_.state_of(line); }
  void carry_data() override { store_.carry(open_.capacity()); }
  Holding inspect(Address line) const override {
    const Index index = open_.find(line);
    if (index == Transactions::none) return {.holders = filter_ ? filter_->holders_of(line) : 0};
    return {store_.copy_at(index), services_[index].known, filter_ ? holders_[index] : 0, &open_[index].waiting};
  }
  void evict_line(Address line) override {
    if (const NodeSet holders = filter_ ? filter_->take_out(line) : 0) recall({line, holders});
    domain().check(line);
  }

private:
  using Index = Transactions::Index;

  // What is known of the request that a busy line is serving.
  struct Service {
    Node requester = 0;
    Requester instruction;
    Message* access = nullptr;  // from a bridge, until it is performed
    std::uint64_t tag = 0;
    ByteMask mask = hollow;
    NodeSet unanswered = 0;  // probes
    unsigned memory_requests = 0;
    ByteMask known = 0;  // the bytes of the line that are here
    bool dirty = false;
    bool has_probed = false;
    bool region_in_use = false;
  };

  std::shared_ptr<Domain> found_domain(std::span<Model* const> nodes) const override {
    return std::make_shared<Domain>(protocol_, region_bytes_, nodes);
  }

  void refuse_copies_from(Model& model, std::set<const Model*>& seen) const {
    if (!seen.insert(&model).second) return;
    if (model.keeps_copies()) {
      throw Error("'{}' lies between '{}' and memory, where its data would go stale: make its type last_level_cache",
                  model.key(), key());
    }
    for (const auto& [name, sockets] : model.sockets().outputs) {
      for (const Out* socket : sockets) refuse_copies_from(socket->target()->owner(), seen);
    }
  }

  void receive(Packet& packet) override {
    const bool is_request = packet.header.message_class == MessageClass::request;
    if (is_request) ++requests_;
    if ((is_request && !queued_.empty()) || !take(packet)) queued_.push(packet);
    admit();
  }

  void admit() {
    while (!queued_.empty() && (!open_.full() || open_.find(queued_.front().line()) != Transactions::none)) {
      take(static_cast<Packet&>(queued_.pop()));
    }
  }

  bool take(Packet& packet) {
    const Address line = packet.line();
    Index index = open_.find(line);
    if (index == Transactions::none) {
      if (open_.full()) return false;
      index = open(line, filter_ ? filter_->take_out(line) : 0);
    }
    const protocol::State before = open_[index].state;
    dispatch(index, packet);
    settle(index, before);
    return true;
  }

  Index open(Address line, NodeSet holders) {
    const Index index = open_.open(line);
    domain().note_opened(line);
    holders_[index] = holders;
    return index;
  }

  void dispatch(Index index, Packet& packet) {
    Service& service = services_[index];
    const bool begins = open_[index].state == protocol::absent;
    if (begins) service = {packet.header.source, packet.requester, packet.access, packet.tag, packet.mask};
    if (begins && !filter_) holders_[index] = domain().caches_for(packet.line());
    const Transition transition = transition_for(index, event_of(packet));
    if (transition.does(Action::wait)) {
      domain().hold(packet);
      open_[index].waiting.push(packet);
      announce(packet.line(), transition);
      return;
    }
    Time time = now() + clock().period();
    if (begins) {
      queue_time_ += std::max(free_at_, now()) - packet.time;
      free_at_ = std::max(free_at_, now()) + clock().time(request_cycles_);
      time = free_at_ + clock().time(latency_);
    }
    const NodeSet sender = only(packet.header.source);
    const bool was_awaited =
        (service.unanswered & sender) != 0 && packet.header.message_class == MessageClass::response;
    if (was_awaited) {
      service.unanswered &= ~sender;
      service.region_in_use |= packet.region_in_use;
    }
    if (transition.does(Action::remember)) holders_[index] |= sender & domain().caches();
    if (transition.does(Action::forget)) holders_[index] &= ~sender;
    if (transition.does(Action::install)) {
      store_.copy_in(index, packet);
      service.known |= packet.mask;
    }
    const protocol::EventNumber event = event_of(packet);
    domain().retire(packet);
    run(index, event, transition, time, was_awaited);
  }

  void on_memory(Message& response) { from_memory_.push(response); }

  void take_from_memory(Message& response) {
    const auto index = static_cast<Index>(response.tag);
    const Address line = response.line();
    Service& service = services_[index];
    if (response.request == Request::read) {
      store_.copy_in(index, response, ~service.known);
      service.known |= response.mask;
    }
    domain().retire(static_cast<Packet&>(response));
    if (--service.memory_requests == 0 && service.unanswered == 0) {
      const protocol::State before = open_[index].state;
      run(index, Trigger::ready, transition_for(index, Trigger::ready), now() + clock().period(), false);
      settle(index, before);
      admit();
    }
    domain().check(line);
  }

  Transition transition_for(Index index, protocol::EventNumber event) const {
    const Service& service = services_[index];
    const unsigned guards = (service.dirty ? protocol::coherent::dirty : 0) |
                            ((holders_[index] & ~only(service.requester)) != 0 ? protocol::coherent::shared : 0);
    return look_up(open_[index].state, event, guards, open_[index].line);
  }

  // Carries out a transition, and the `ready` that follows if nothing is left to wait for.
  void run(Index index, protocol::EventNumber event, Transition transition, Time time, bool was_awaited) {
    const Service& service = services_[index];
    for (std::size_t round = 0;; ++round) {
      time = act(index, transition, time);
      const bool awaits = service.unanswered != 0 || service.memory_requests > 0;
      const protocol::State state = open_[index].state;
      const Address line = open_[index].line;
      if (transition.next == protocol::absent && awaits) refuse_event(state, event, line, "does not await its answers");
      if (round > table().states.size()) refuse_event(state, event, line, "goes round in a circle");
      open_[index].state = transition.next;
      open_[index].event = event;
      announce(line, transition);
      if (awaits || transition.next == protocol::absent || !(was_awaited || transition.does(Action::probe))) return;
      was_awaited = false;
      event = Trigger::ready;
      transition = transition_for(index, event);
    }
  }

  // Returns when it is done.
  Time act(Index index, Transition transition, Time time) {
    Service& service = services_[index];
    if (transition.does(Action::mark_dirty)) service.dirty = true;
    if (transition.does(Action::perform)) {
      if (service.access == nullptr) {
        const protocol::Case& fault = table().cases[transition.number];
        refuse_event(fault.state, fault.event, open_[index].line, "has no device's access to perform");
      }
      const AtomicUpdate::Effect effect = store_.perform(index, *std::exchange(service.access, nullptr));
      service.known |= effect.written;
      time += clock().time(effect.rounds * atomic_cycles_);
    }
    if (transition.does(Action::probe)) probe(index, transition.probed, time);
    if (transition.does(Action::read_memory)) ask_memory(index, Request::read, time);
    if (transition.does(Action::write_memory)) ask_memory(index, Request::write, time);
    if (transition.does(Action::send)) {
      Packet& packet = make_packet(transition.sent, open_[index].line, service.requester, service.requester, time);
      packet.requester = service.instruction;
      packet.tag = service.tag;
      service.access = nullptr;  // The bridge may now give it back.
      packet.grants_region = domain().has_regions() && may_own_region(index);
      if (packet.header.has_data) store_.copy_out(index, packet);
      send(packet);
    }
    return time;
  }

  // Any cache might hold another line of the region.
  void probe(Index index, std::uint8_t kind, Time time) {
    Service& service = services_[index];
    NodeSet targets =
        (domain().has_regions() ? domain().caches() : holders_[index]) & ~domain().family_of(service.requester);
    service.unanswered |= targets;
    service.has_probed = true;
    for (; targets != 0; targets &= targets - 1) {
      Packet& packet = make_packet(kind, open_[index].line, service.requester, std::countr_zero(targets), time);
      packet.requester = service.instruction;
      if (packet.header.has_data) store_.copy_out(index, packet);
      ++probes_;
      send(packet);
    }
  }

  void ask_memory(Index index, Request request, Time time) {
    Service& service = services_[index];
    Packet& packet = domain().make(request, open_[index].line, service.requester, time);
    packet.requester = service.instruction;
    packet.tag = index;
    if (request == Request::read) {
      packet.mask = store_.wanted_for(service.mask);
      ++memory_reads_;
    } else {
      store_.copy_out(index, packet, service.known);
      service.dirty = false;
      ++memory_writes_;
    }
    ++service.memory_requests;
    memory_.send(packet);
  }

  // Not while anything but the same cache's misses is going on there, which might yet change memory.
  bool may_own_region(Index index) {
    const Service& service = services_[index];
    const std::uint64_t region = domain().region_of(open_[index].line);
    bool alone = service.has_probed && !service.region_in_use;
    open_.for_each_open([&](Index other, const Transaction& transaction) {
      const bool is_own_miss = services_[other].has_probed &&
                               (domain().family_of(service.requester) & only(services_[other].requester)) != 0;
      if (!is_own_miss && domain().region_of(transaction.line) == region) alone = false;
    });
    return alone;
  }

  // Wakes what waits for a change of state, and frees the register of a line that is idle.
  void settle(Index index, protocol::State before) {
    Transaction& transaction = open_[index];
    if (transaction.state != before) wake(index);
    if (transaction.state != protocol::absent) return;
    const Address line = transaction.line;
    open_.close(index);
    domain().note_closed(line);
    if (const auto victim = filter_ ? filter_->put({line, holders_[index]}) : std::nullopt) recall(*victim);
  }

  // Those that wait go on in order, until one must wait further.
  void wake(Index index) {
    MessageQueue& waiting = open_[index].waiting;
    while (!waiting.empty()) {
      auto& packet = static_cast<Packet&>(waiting.front());
      if (open_[index].state != protocol::absent && transition_for(index, event_of(packet)).does(Action::wait)) return;
      waiting.pop();
      domain().resume(packet);
      dispatch(index, packet);
    }
  }

  void recall(ProbeFilter::Entry victim) {
    ++recalls_;
    const Index index = open(victim.line, victim.holders);
    services_[index] = {.requester = node()};
    run(index, Trigger::evict, transition_for(index, Trigger::evict), now() + clock().period(), false);
    if (open_[index].state == protocol::absent) holders_[index] = 0;  // The table has let them be.
    settle(index, protocol::absent);
  }

  TextParam protocol_name_{
      this, "protocol", {"kaveri", {}, "The protocol of every coherent agent: a bundled one, or the path of a table"}};
  Param latency_{this, "latency", {Unit::cycles, 10, 0, 100'000, "Time from taking up a request to acting on it"}};
  Param request_cycles_{this, "request_cycles", {Unit::cycles, 2, 1, 1000, "Time between one request and the next"}};
  Param atomic_cycles_{
      this, "atomic_cycles", {Unit::cycles, 2, 1, 1000, "Time between a device's atomics on one word"}};
  Param capacity_{this, "transactions", {Unit::count, 40, 1, Transactions::most, "Lines that can be busy at once"}};
  Param filter_entries_{
      this, "filter_entries", {Unit::count, 0, 0, 1 << 22, "Lines that the probe filter lists; 0 for none"}};
  Param filter_ways_{this, "filter_ways", {Unit::count, 8, 1, CacheArray::most_ways, "Entries in a set of the filter"}};
  Param region_bytes_{
      this,
      "region",
      {Unit::bytes, 4 * kibibyte, line_bytes, 16 * mebibyte, "Size of a region, if the protocol has any"}};
  Counter requests_{this, "requests", Unit::count, "Requests from caches and bridges"};
  Counter probes_{this, "probes", Unit::count, "Probes sent"};
  Counter recalls_{this, "recalls", Unit::count, "Lines taken out of the caches to make room in the probe filter"};
  Counter memory_reads_{this, "memory_reads", Unit::count, "Lines read from memory"};
  Counter memory_writes_{this, "memory_writes", Unit::count, "Lines written to memory, in whole or in part"};
  Counter queue_time_{this, "queue_time", Unit::time, "Picoseconds that requests waited to be taken up, summed"};
  EnergyCost energy_{this, "request", {100 * picojoule, "Serving a request or a recall"}, {&requests_, &recalls_}};
  SramEnergy filter_energy_{this, "filter", filter_entries_ * 4, 1, {&requests_}};  // a tag and its holders are 4 B

  Out memory_{this, "memory", {method<&Directory::on_memory>(this)}};
  DelayQueue from_memory_{this, method<&Directory::take_from_memory>(this)};
  MessageQueue queued_;  // for a register

  std::shared_ptr<const protocol::Protocol> protocol_ = protocol::load_for(*this, *protocol_name_);
  Transactions open_{capacity_};
  std::vector<Service> services_ = std::vector<Service>(capacity_);
  std::vector<NodeSet> holders_ = std::vector<NodeSet>(capacity_);
  LineStore store_{simulation().address_space()};
  std::optional<ProbeFilter> filter_;
  Time free_at_ = 0;
};

const Registered<Model, Directory> directory_type{"directory", "Keeps the caches on a network coherent"};

}  // namespace
}  // namespace triveni::coherence
