// A first-in, first-out queue between two kernels.
#pragma once

#include "models/fpga/context.hpp"

namespace triveni::fpga {

class ChannelQueue {
public:
  ChannelQueue(const Context& context, std::uint32_t words, std::uint64_t depth)
      : context_(context), words_(words), capacity_(depth + handshake_registers) {}

  // An element is written as its token enters a stage, and so needs room for as long as it is still in that stage.
  void allow_for_writer(Cycle delay) {
    capacity_ += std::max(delay, longest_delay_) - longest_delay_;
    longest_delay_ = std::max(delay, longest_delay_);
  }

  std::uint64_t size() const { return arrivals_.size(); }

  // Each returns whether it could. If not, `retry` is run when it may; it is null for those who do not wait.
  bool write(const std::uint64_t* wires, std::span<const std::uint32_t> words, Cycle delay, Timer* retry) {
    if (size() >= capacity_) return refuse(writers_, retry);
    for (const std::uint32_t wire : words) contents_.push_back(wires[wire]);
    arrivals_.push_back(context_.now() + context_.clock.time(delay + 1));
    wake(readers_, arrivals_.front());
    return true;
  }

  bool read(std::uint64_t* words, Timer* retry) {
    if (arrivals_.empty()) return refuse(readers_, retry);
    if (arrivals_.front() > context_.now()) {
      if (retry != nullptr) retry->set(arrivals_.front());
      return false;
    }
    arrivals_.pop_front();
    for (std::uint32_t word = 0; word < words_; ++word, contents_.pop_front()) words[word] = contents_.front();
    wake(writers_, context_.now());
    return true;
  }

private:
  static constexpr std::uint64_t handshake_registers = 2;

  static bool refuse(std::vector<Timer*>& waiting, Timer* retry) {
    if (retry != nullptr) waiting.push_back(retry);
    return false;
  }

  static void wake(std::vector<Timer*>& waiting, Time time) {
    for (Timer* waiter : waiting) waiter->set(time);
    waiting.clear();
  }

  const Context& context_;
  std::uint32_t words_;
  std::uint64_t capacity_;
  Cycle longest_delay_ = 0;
  std::deque<Time> arrivals_;
  std::deque<std::uint64_t> contents_;
  std::vector<Timer*> readers_;
  std::vector<Timer*> writers_;
};

}  // namespace triveni::fpga
