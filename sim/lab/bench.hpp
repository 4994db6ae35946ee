// A small machine of the simulator's own caches, directory and bridge, in which nothing arrives until it is told to.
#pragma once

#include <memory>
#include <span>

#include "sim/lab/script.hpp"
#include "sim/protocol/protocol.hpp"

namespace triveni::lab {

class Machine;

// The same moves always lead to the same state, so a list of them is a Script that replays a run.
class Bench {
public:
  // Throws an Error if the setup or its protocol is malformed.
  explicit Bench(Setup setup);
  ~Bench();

  // Back to empty caches. The tables are not read again.
  void restart();

  // An agent waits for its loads, atomics and fences. Stores are buffered by cores, if the setup says so, and posted
  // by devices, up to 8 at a time. An eviction waits only for its line to be in a stable state.
  bool can_start(const Operation& operation) const;
  // Every `deliver` that is possible now, oldest first, and then every `drain`.
  std::vector<Step> choices() const;
  // Makes a `start`, `deliver` or `drain`. Returns false, and changes nothing, if it is not possible now.
  bool move(const Step& step);

  // What an agent's loads and atomics have returned, in order.
  std::span<const Word> values_read(std::string_view agent) const;
  // Once nothing can move: what memory would hold after all caches had written back.
  Word final_value(std::string_view variable) const;
  // The first broken invariant, missing row or deadlock, or nothing. After one of the last two no move is possible.
  const std::string& fault() const;

  // For those who show it.
  const Machine& machine() const { return *machine_; }

private:
  Setup setup_;
  std::shared_ptr<const protocol::Protocol> protocol_;
  std::shared_ptr<const protocol::Protocol> gpu_protocol_;
  std::unique_ptr<Machine> machine_;
};

}  // namespace triveni::lab
