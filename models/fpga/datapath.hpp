// One compute unit's nodes, as threaded code for its stations, with the units and sites that the code refers to.
#pragma once

#include "models/fpga/steps.hpp"
#include "models/fpga/wiring.hpp"

namespace triveni::fpga {

class Datapath {
public:
  // `stations` has one for each stage, and null for a barrier.
  Datapath(Job& job, std::span<Station* const> stations, std::deque<ChannelQueue>& channels);

  std::uint32_t slot_count(Index frame) { return wiring_.slot_count(frame); }
  // Works out what is the same for the job's whole launch.
  void begin_launch();

private:
  struct Offset {
    Value base;
    std::uint32_t constant;
  };

  Offset split_address(const Node& access) const;
  std::vector<bool> find_needed() const;
  void add_node(Index stage, Value value);
  void add_unit_steps(Index number, const Step& operands);
  void add_access(Index stage, Value value);
  void add_channel_site(Index stage, Value value);
  void add_carry(Index stage, Value value);
  void add_loop(const LoopCircuit& loop);
  void count_work(Index stage);
  std::uint64_t fixed_value(const Node& node) const;
  void add_step(Index stage, Step step, void* context);

  Job& job_;
  const Circuit& circuit_;
  const Kernel& graph_;
  std::vector<Station*> stations_;
  std::deque<ChannelQueue>& channels_;
  Wiring wiring_;
  std::vector<bool> needed_;
  std::vector<std::uint64_t> wires_;
  std::vector<std::vector<Step>> register_writes_;  // for each stage, after its other steps

  std::vector<std::unique_ptr<LoadStoreUnit>> units_;  // null where a unit is a port of a RAM
  std::vector<std::vector<Time>> banks_free_at_;       // for each memory
  std::deque<AtomicSite> atomic_sites_;
  std::deque<WideSite> wide_sites_;
  std::deque<ArbitratedSite> arbitrated_sites_;
  std::deque<ChannelSite> channel_sites_;
  std::deque<RingShape> rings_;
};

}  // namespace triveni::fpga
