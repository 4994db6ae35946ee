// What moves down a pipeline: a work-item, a vector of them, or one iteration of a single work-item's loop.
#pragma once

#include <memory>

#include "models/fpga/context.hpp"

namespace triveni::fpga {

struct Token;
class Barrier;

struct Group {
  struct Waiting {
    Token* token = nullptr;
    Barrier* barrier = nullptr;
  };

  std::vector<std::byte> local_memory;
  std::uint64_t unfinished = 0;  // tokens
  std::uint64_t at_barriers = 0;
  std::vector<Waiting> waiting;  // by each token's place in the group
};

// Its slots follow it in memory. They hold the values that later stages need, as a pipeline's registers do.
struct Token {
  Token* next = nullptr;
  Time due = 0;    // when it would leave its stage if it waited for nothing
  Time ready = 0;  // when it can, once it awaits no more lines
  std::uint32_t awaited_lines = 0;
  std::uint16_t bytes = 0;   // with its slots, as far as they are worth prefetching
  bool again = false;        // it goes round its loop once more
  Stall* blamed = nullptr;   // for the time between `due` and `ready`
  std::uint64_t number = 0;  // an iteration's in its loop, or an item's in its group
  Token* parent = nullptr;   // of an iteration: the token that waits for its loop to end
  Group* group = nullptr;
  std::byte* private_memory = nullptr;

  std::uint64_t* slots() { return reinterpret_cast<std::uint64_t*>(this + 1); }

  // A long pipeline holds more tokens than the host's first cache.
  void prefetch() const {
    const auto* start = reinterpret_cast<const std::byte*>(this);
    for (std::uint32_t offset = 0; offset < bytes; offset += line_bytes) __builtin_prefetch(start + offset);
  }

  void delay_until(Time time, Stall& stall) {
    if (time <= ready) return;
    ready = time;
    blamed = &stall;
  }
};

// A work-item's first slots hold its local and group ids, in the order of Query.
inline constexpr std::uint32_t id_slots = query_local_size;

class TokenQueue {
public:
  bool empty() const { return first_ == nullptr; }
  Token& front() const { return *first_; }
  Token& pop() { return *std::exchange(first_, first_->next); }

  void push(Token& token) {
    token.next = nullptr;
    (empty() ? first_ : last_->next) = &token;
    last_ = &token;
  }
  void push_front(Token& token) {
    if (empty()) last_ = &token;
    token.next = std::exchange(first_, &token);
  }

private:
  Token* first_ = nullptr;
  Token* last_ = nullptr;
};

// Tokens of one size, which are reused.
class TokenPool {
public:
  void shape(std::uint32_t slots, std::uint32_t private_bytes) {
    slots_ = slots;
    private_bytes_ = private_bytes;
  }

  Token& take() {
    if (!spare_.empty()) return spare_.pop();
    const std::size_t own_bytes = sizeof(Token) + slots_ * sizeof(std::uint64_t);
    std::byte* bytes = storage_.emplace_back(own_bytes + private_bytes_).data();
    return *new (bytes) Token{.bytes = static_cast<std::uint16_t>(std::min(own_bytes, 8 * line_bytes)),
                              .private_memory = bytes + own_bytes};
  }
  void give_back(Token& token) { spare_.push_front(token); }

private:
  std::uint32_t slots_ = 0;
  std::uint32_t private_bytes_ = 0;
  TokenQueue spare_;
  std::vector<std::vector<std::byte>> storage_;
};

// Whatever a stage hands its tokens to.
class Receiver {
public:
  virtual ~Receiver() = default;
  // Takes the token, or sees to it that `retry` runs when there may be room.
  virtual bool offer(Token& token, Timer& retry) = 0;
};

}  // namespace triveni::fpga
