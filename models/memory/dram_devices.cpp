#include "models/memory/dram_devices.hpp"

namespace triveni {

DramDevices::DramDevices(Model* channel) : channel_(channel), banks_(all_banks_.value()), ranks_(rank_count_) {
  const Cycle interval = channel_->clock().cycle_at(refresh_interval_);
  // Ranks take turns, so that the others can use the bus meanwhile.
  for (std::size_t rank = 0; rank < ranks_.size(); ++rank)
    ranks_[rank].refresh_at = interval * (rank + 1) / ranks_.size();
}

DramBurst DramDevices::locate(std::uint64_t line_number) const {
  const std::uint64_t stripe = line_number / lines_in_row_;
  const std::uint64_t row = stripe / all_banks_;
  // Row bits shuffle the banks; otherwise arrays a power of two apart would fight over one bank.
  const std::uint64_t shuffle = shuffles_banks_ ? row ^ row >> 4 ^ row >> 8 ^ row >> 12 : 0;
  return {.bank = static_cast<std::uint32_t>((stripe + shuffle) % all_banks_), .row = static_cast<std::uint32_t>(row)};
}

Cycle DramDevices::transfer(const DramBurst& burst, Cycle now) {
  if (idle_close_ != 0 && now >= data_end_ + idle_close_ + precharge_) {
    for (DramBank& idle : banks_) idle.open_row = DramBank::closed;
  }
  const bool is_read = burst.reader != nullptr;
  DramBank& bank = banks_[burst.bank];
  Rank& rank = ranks_[burst.bank / banks_in_rank_];
  if (bank.open_row == burst.row) {
    ++row_hits_;
    ++bank.row_hits;
  } else {
    open_row(bank, rank, burst.row, now);
  }

  const Cycle to_data = is_read ? read_ : write_;
  const Cycle gap = &rank == last_rank_ && is_read == last_was_read_ ? 0 : Cycle{turnaround_};
  const Cycle command = std::max({book_command(now), bank.column_at, is_read ? rank.read_at : 0});
  const Cycle data = std::max(command + to_data, data_end_ + gap);
  const Cycle column = data - to_data;
  data_end_ = data + burst_cycles;
  bus_free_at_ = column + burst_cycles;
  last_rank_ = &rank;
  last_was_read_ = is_read;
  busy_ += burst_cycles;

  if (!is_read) rank.read_at = data_end_ + write_to_read_;
  bank.precharge_at = std::max(bank.precharge_at, is_read ? column + read_to_precharge_ : data_end_ + write_recovery_);
  bank.activate_at = bank.precharge_at + precharge_;
  return data_end_;
}

void DramDevices::open_row(DramBank& bank, Rank& rank, std::uint32_t row, Cycle now) {
  ++row_misses_;
  const Cycle closed_at = bank.open_row == DramBank::closed ? now : book_command(now) + precharge_;
  const Cycle start =
      std::max({closed_at, book_command(now), bank.activate_at, rank.activate_at, rank.window[rank.oldest]});
  rank.activate_at = start + activate_gap_;
  rank.window[rank.oldest] = start + four_activations_;
  rank.oldest = (rank.oldest + 1) % rank.window.size();
  bank = {.open_row = row, .column_at = start + activate_, .precharge_at = start + row_active_};
}

Cycle DramDevices::book_command(Cycle now) {
  const Cycle start = std::max(now, command_bus_free_at_);
  command_bus_free_at_ = start + command_rate_;
  return start;
}

// An idle channel has no events, so refreshes are caught up with when it is next used. Only the last one matters.
void DramDevices::refresh_ranks(Cycle now) {
  const Cycle interval = channel_->clock().cycle_at(refresh_interval_);
  next_refresh_ = never;
  for (std::size_t index = 0; index < ranks_.size(); ++index) {
    Rank& rank = ranks_[index];
    if (rank.refresh_at <= now) {
      const Cycle due = now - (now - rank.refresh_at) % interval;
      const std::span<DramBank> banks = std::span(banks_).subspan(index * bank_count_, bank_count_);
      Cycle start = due;
      for (const DramBank& bank : banks) start = std::max(start, bank.activate_at);
      std::ranges::fill(banks, DramBank{.activate_at = start + channel_->clock().cycle_at(refresh_time_)});
      rank.refresh_at = due + interval;
      ++refreshes_;
    }
    next_refresh_ = std::min(next_refresh_, rank.refresh_at);
  }
}

}  // namespace triveni
