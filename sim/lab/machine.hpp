// One run of a bench: the simulator's controllers, with actors above them and the wiring between them.
#pragma once

#include "sim/lab/actor.hpp"
#include "sim/lab/wiring.hpp"
#include "sim/protocol/agent.hpp"

namespace triveni::lab {

class Machine {
public:
  struct Station {
    std::string name;
    protocol::Agent* controller = nullptr;         // the FPGA and memory have none
    std::array<bool, most_variables> is_filled{};  // by line

    bool is(protocol::Role role) const { return controller != nullptr && controller->table().role == role; }
  };

  Machine(const Setup& setup, const std::shared_ptr<const protocol::Protocol>& protocol,
          const std::shared_ptr<const protocol::Protocol>& gpu_protocol);

  const Layout& layout() const { return layout_; }
  const protocol::Protocol& protocol() const { return *loans_.front(); }
  const std::vector<Station>& stations() const { return stations_; }  // by place
  const std::deque<Actor>& actors() const { return actors_; }
  const Wiring& wiring() const { return *wiring_; }
  // Each throws an Error for an unknown name.
  Place place_named(std::string_view name) const;
  const Actor& actor_named(std::string_view name) const;

  // For a place that has a controller.
  const protocol::StateInfo& state_at(Place place, std::size_t line) const;
  Values values_at(Place place, std::size_t line) const;

  bool can_start(const Operation& operation) const;
  // The message that would be delivered, or null.
  const Flight* find(const MessagePattern& pattern) const;
  // One that finds just this message, which must be deliverable.
  MessagePattern pattern_for(const Flight& flight) const;
  bool move(const Step& step);

  // Of the last move.
  const Journal& journal() const { return journal_; }
  const std::vector<std::string>& new_faults() const { return new_faults_; }
  // Of all moves.
  const std::string& first_fault() const { return first_fault_; }
  bool is_broken() const { return is_broken_; }

private:
  void wire();
  void on_transition(const protocol::Agent& agent, Address line, protocol::Transition transition);
  bool matches(const Flight& flight, const MessagePattern& pattern) const;
  void evict(const Operation& operation);
  template <typename Push>
  void run(Push push);
  void check_single_writer(std::size_t line);
  void check_values();
  void check_progress();
  void report(std::string fault);
  std::string in_own_terms(std::string error) const;

  const Setup& setup_;
  Layout layout_;
  std::array<std::byte, page_bytes> memory_{};
  Journal journal_;
  StoreHistory history_;
  Simulation simulation_;
  std::array<std::shared_ptr<const protocol::Protocol>, 2> loans_;
  std::vector<Station> stations_;
  Wiring* wiring_ = nullptr;
  std::deque<Actor> actors_;
  std::array<bool, most_variables> has_two_writers_{};  // by line
  std::vector<std::string> new_faults_;
  std::string first_fault_;
  bool is_broken_ = false;
};

}  // namespace triveni::lab
