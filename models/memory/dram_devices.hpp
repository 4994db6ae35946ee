// The DDR3 chips of one channel: when each command may go. Defaults are DDR3-2133 9-11-10-31 with 4 Gbit x8 chips.
#pragma once

#include <array>
#include <vector>

#include "models/memory/dram_scheduler.hpp"
#include "sim/core/model.hpp"

namespace triveni {

class DramDevices {
public:
  explicit DramDevices(Model* channel);

  // The bank and row of a line, numbered within the channel.
  DramBurst locate(std::uint64_t line_number) const;
  std::span<const DramBank> banks() const { return banks_; }

  // The earliest column command that the data bus allows.
  Cycle bus_free_at() const { return bus_free_at_; }
  // How long before its column command a burst must be chosen, if another row is open.
  Cycle lead() const { return precharge_ + activate_; }
  // When the precharge for a burst could start; 0 if its row is open.
  Cycle bank_free_at(const DramBurst& burst) const {
    const DramBank& bank = banks_[burst.bank];
    return bank.open_row == burst.row ? 0 : std::max<Cycle>(bank.activate_at, precharge_) - precharge_;
  }
  Cycle activation_deadline() const { return std::max<Cycle>(bus_free_at_, activate_) - activate_; }

  // Starts the refreshes that are due by `now`.
  void refresh(Cycle now) {
    if (now >= next_refresh_) refresh_ranks(now);
  }
  // Issues the commands for a burst, none before `now`. Returns when its data has crossed the bus.
  Cycle transfer(const DramBurst& burst, Cycle now);

private:
  static constexpr Cycle burst_cycles = 4;  // 64 bytes on a 64-bit bus, two transfers a cycle

  struct Rank {
    std::array<Cycle, 4> window{};  // when each of the last four activations stops counting
    std::size_t oldest = 0;
    Cycle activate_at = 0;
    Cycle read_at = 0;
    Cycle refresh_at = 0;
  };

  void open_row(DramBank& bank, Rank& rank, std::uint32_t row, Cycle now);
  void refresh_ranks(Cycle now);
  Cycle book_command(Cycle now);

  Model* channel_;
  Param rank_count_{channel_, "ranks", {Unit::count, 2, 1, 8, "Ranks on each channel"}};
  Param bank_count_{channel_, "banks", {Unit::count, 8, 1, 64, "Banks in each rank"}};
  Param row_size_{channel_, "row_size", {Unit::bytes, 8 * kibibyte, 512, 64 * kibibyte, "A row across a rank"}};
  TextParam bank_order_{channel_, "bank_order", {"shuffled", {"shuffled", "plain"}, "How rows are dealt to the banks"}};
  Param read_{channel_, "t_cl", {Unit::cycles, 9, 1, 1000, "From a read command to its data"}};
  Param write_{channel_, "t_cwl", {Unit::cycles, 10, 1, 1000, "From a write command to its data"}};
  Param activate_{channel_, "t_rcd", {Unit::cycles, 11, 1, 1000, "From opening a row to using it"}};
  Param precharge_{channel_, "t_rp", {Unit::cycles, 10, 1, 1000, "From closing a row to opening the next"}};
  Param row_active_{channel_, "t_ras", {Unit::cycles, 31, 1, 1000, "From opening a row to closing it"}};
  Param read_to_precharge_{channel_, "t_rtp", {Unit::cycles, 8, 1, 1000, "From a read to closing its row"}};
  Param write_recovery_{channel_, "t_wr", {Unit::cycles, 16, 1, 1000, "From written data to closing its row"}};
  Param write_to_read_{channel_, "t_wtr", {Unit::cycles, 8, 1, 1000, "From written data to a read of that rank"}};
  Param activate_gap_{channel_, "t_rrd", {Unit::cycles, 6, 1, 1000, "Between opening rows of one rank"}};
  Param four_activations_{channel_, "t_faw", {Unit::cycles, 27, 1, 1000, "Least time in which a rank opens four rows"}};
  Param turnaround_{channel_, "t_turnaround", {Unit::cycles, 2, 0, 1000, "Idle bus on changing rank or direction"}};
  Param command_rate_{channel_, "command_rate", {Unit::cycles, 2, 1, 16, "Time that a command holds the command bus"}};
  Param idle_close_{channel_, "idle_close", {Unit::cycles, 0, 0, 100'000, "Idle time that closes all rows; 0: never"}};
  Param refresh_time_{channel_, "t_rfc", {Unit::time, 260 * nanosecond, 0, microsecond, "Length of a refresh"}};
  Param refresh_interval_{
      channel_, "t_refi", {Unit::time, 7800 * nanosecond, 2 * microsecond, second, "Between refreshes"}};
  Counter row_hits_{channel_, "row_hits", Unit::count, "Bursts that found their row open"};
  Counter row_misses_{channel_, "row_misses", Unit::count, "Bursts that opened a row"};
  Counter refreshes_{channel_, "refreshes", Unit::count, "Refreshes of a rank while the channel was in use"};
  Counter busy_{channel_, "busy_cycles", Unit::cycles, "Time that the data bus carried data"};
  EnergyCost activation_energy_{
      channel_, "activation", {15'480 * picojoule, "Opening and closing a row"}, {&row_misses_}};
  StaticPower standby_power_{channel_, "standby", {528 * milliwatt, "An idle rank", 1.0 * rank_count_}};
  StaticPower refresh_power_{channel_,
                             "refresh",
                             {2472 * milliwatt, "What a rank draws besides while it refreshes",
                              1.0 * rank_count_* refresh_time_ / refresh_interval_}};

  bool shuffles_banks_ = *bank_order_ == "shuffled";
  Divisor lines_in_row_{row_size_ / line_bytes};
  Divisor banks_in_rank_{bank_count_};
  Divisor all_banks_{rank_count_ * bank_count_};
  std::vector<DramBank> banks_;
  std::vector<Rank> ranks_;
  Cycle next_refresh_ = 0;
  Cycle bus_free_at_ = 0;
  Cycle data_end_ = 0;
  Cycle command_bus_free_at_ = 0;
  const Rank* last_rank_ = nullptr;
  bool last_was_read_ = true;
};

}  // namespace triveni
