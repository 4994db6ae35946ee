// One compute unit of a kernel: its stations in a chain, fed with work-groups at one end.
#pragma once

#include "models/fpga/datapath.hpp"
#include "models/fpga/loops.hpp"

namespace triveni::fpga {

class Pipeline final : private Receiver {
public:
  Pipeline(Job& job, Index number, std::deque<ChannelQueue>& channels);

  void begin_launch();
  // A line for each place at which a token waits for another kernel.
  std::string describe_waits() const;

private:
  std::vector<Station*> build_stations();
  void connect();
  void feed();
  bool start_group();
  bool offer(Token& token, Timer& retry) override;  // one that has passed every stage

  Job& job_;
  Index number_;
  Context& context_ = job_.context;
  const Circuit& circuit_ = job_.circuit;
  std::deque<Station> own_stations_;
  std::deque<Barrier> barriers_;
  std::vector<Station*> stations_ = build_stations();  // for each stage; null for a barrier
  Datapath datapath_;
  std::deque<TokenPool> iteration_tokens_;
  std::vector<std::unique_ptr<LoopControl>> loops_;
  std::deque<Credits> credits_;

  TokenPool tokens_;
  std::deque<Group> groups_;
  std::vector<Group*> spare_groups_;
  Group* group_ = nullptr;  // whose items are entering
  Extent group_size_{};     // in tokens
  std::array<std::uint64_t, id_slots> ids_{};
  std::uint64_t items_fed_ = 0;
  std::uint64_t tokens_inside_ = 0;
  Stall& group_stall_ = job_.add_stall(Cause::work_groups, circuit_.graph.place);
  Timer feed_{context_, method<&Pipeline::feed>(this)};
};

}  // namespace triveni::fpga
