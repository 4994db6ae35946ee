// The controller of one DRAM channel. Requests take effect in their order of arrival; the scheduler reorders only the
// time that their bursts take.
#include "models/memory/dram_devices.hpp"
#include "sim/core/model.hpp"

namespace triveni {
namespace {

class Dram final : public Model {
public:
  using Model::Model;

private:
  using Queue = std::vector<DramBurst>;

  Accepted accept(Message& message) {
    // The host's own memory gets time to fetch the line, since a read is copied only when its burst is chosen.
    __builtin_prefetch(space_.backing_of(message.line()));
    return waiting_.offer(message, method<&Dram::take>(this));
  }

  bool take(Message& message) {
    const bool reads = message.response_carries_data();
    const bool writes = message.request_carries_data();
    if ((reads && reads_.size() >= read_queue_) || (writes && writes_.size() >= write_queue_)) return false;

    DramBurst burst = devices_.locate(in_.local_line_number(message.line()));
    burst.arrival = clock().cycle_at(message.time);
    if (message.request != Request::read) {
      for (DramBurst& earlier : reads_) {
        if (earlier.row == burst.row && earlier.reader->line() == message.line()) give_data(earlier);
      }
      access_backing_store(space_, message);
      burst.has_data = true;
    }
    schedule(decide_, clock().time(std::max(burst.arrival, next_decision())));
    if (writes) {
      bytes_written_ += line_bytes;
      writes_.push_back(burst);
    }
    if (reads) {
      bytes_read_ += line_bytes;
      burst.reader = &message;
      reads_.push_back(burst);
    } else {
      respond(message, message.time + clock().time(latency_));
    }
    return true;
  }

  void give_data(DramBurst& burst) const {
    if (!std::exchange(burst.has_data, true)) access_backing_store(space_, *burst.reader);
  }

  // Just early enough to open another row behind the bursts that are already on their way.
  Cycle next_decision() const { return std::max(devices_.bus_free_at(), devices_.lead()) - devices_.lead(); }

  // Turning the bus round is slow, so writes go in batches.
  Queue& choose_queue() {
    if (writes_.size() * 4 >= write_queue_ * 3) draining_writes_ = true;
    if (writes_.size() * 4 < write_queue_) draining_writes_ = false;
    return draining_writes_ || reads_.empty() ? writes_ : reads_;
  }

  void decide() {
    const Cycle cycle = clock().cycle_at(now());
    devices_.refresh(cycle);
    Queue& queue = choose_queue();
    if (queue.empty()) return;
    const auto chosen = queue.begin() + scheduler_->choose(queue, devices_.banks(), devices_.activation_deadline());
    DramBurst burst = *chosen;
    if (const Cycle free_at = devices_.bank_free_at(burst); free_at > cycle) {
      // A better burst may come while that bank is busy.
      schedule(decide_, clock().time(free_at));
      return;
    }
    queue.erase(chosen);
    const Cycle done = devices_.transfer(burst, std::max(cycle, burst.arrival));
    if (burst.reader != nullptr) {
      give_data(burst);
      read_cycles_ += done - burst.arrival;
      read_latencies_.add(clock().time(done + latency_ - burst.arrival));
      respond(*burst.reader, clock().time(done + latency_));
    }
    if (!reads_.empty() || !writes_.empty()) schedule(decide_, clock().time(next_decision()));
    waiting_.admit(now(), method<&Dram::take>(this));
  }

  Param channels_{this, "channels", {Unit::count, 1, 1, 64, "Channels of 64 bits, each a copy of this model"}};
  Param latency_{this, "latency", {Unit::cycles, 20, 0, 100'000, "Time that the controller adds to every access"}};
  Param read_queue_{this, "read_queue", {Unit::count, 32, 1, 1024, "Reads that the scheduler can choose among"}};
  Param write_queue_{this, "write_queue", {Unit::count, 32, 1, 1024, "Writes that may wait to go in a batch"}};
  Param row_hit_limit_{this, "row_hit_limit", {Unit::count, 32, 0, 4096, "Bursts to one row that may pass older ones"}};
  TextParam policy_{this, "scheduler", {"fr_fcfs", keys_of(Registry<DramScheduler>::entries()), "Who goes next"}};
  Counter bytes_read_{this, "bytes_read", Unit::bytes, "Data read, in whole bursts"};
  Counter bytes_written_{this, "bytes_written", Unit::bytes, "Data written, in whole bursts"};
  Counter read_cycles_{this, "read_cycles", Unit::cycles, "Time from joining the queue to data, summed over reads"};
  Counter queue_time_{this, "queue_time", Unit::time, "Picoseconds that requests waited for room in a queue, summed"};
  EnergyCost read_energy_{this, "read", {6620 * picojoule, "A burst, in the chips", 1.0 / line_bytes}, {&bytes_read_}};
  EnergyCost write_energy_{
      this, "write", {5090 * picojoule, "A burst, in the chips", 1.0 / line_bytes}, {&bytes_written_}};
  EnergyCost bus_energy_{
      this, "bus", {32 * picojoule, "A byte through the controller and the pins"}, {&bytes_read_, &bytes_written_}};
  StaticPower power_{this, "controller", {500 * milliwatt, "An idle controller and its pins"}};
  Histogram& read_latencies_ = simulation().latencies()[key()].reads;

  In in_{this, "in", method<&Dram::accept>(this)};
  const AddressSpace& space_ = simulation().address_space();
  DramDevices devices_{this};
  std::unique_ptr<DramScheduler> scheduler_ = Registry<DramScheduler>::entries().at(*policy_).make({row_hit_limit_});
  Event decide_{method<&Dram::decide>(this)};
  WaitingRoom waiting_{queue_time_};
  Queue reads_;
  Queue writes_;
  bool draining_writes_ = false;
};

const Registered<Model, Dram> dram_type{"dram", "A DDR3 channel with banks, rows and refresh"};

}  // namespace
}  // namespace triveni
