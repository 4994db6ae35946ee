// What travels between models: a request, which comes back along the same route as its own response.
#pragma once

#include <array>
#include <cstring>
#include <deque>
#include <tlm>
#include <utility>

#include "sim/core/address_space.hpp"

namespace triveni {

class Out;

using ByteMask = std::uint64_t;  // one bit for each byte of a line
using LineData = std::array<std::byte, line_bytes>;
inline constexpr ByteMask whole_line = ~ByteMask{0};
// The mask of a message that only takes time, because the values are in the backing store all along.
inline constexpr ByteMask hollow = 0;

// `count` bytes, at least one, from `first`.
constexpr ByteMask byte_range(std::uint64_t first, std::uint64_t count) {
  return whole_line >> (line_bytes - count) << first;
}

// Copies the bytes of a line that the mask selects.
void merge_line(std::byte* to, const std::byte* from, ByteMask mask);

enum class Request : std::uint8_t {
  read,
  write,
  atomic,   // performed by the cache or memory that holds the line
  acquire,  // to a cache: drop whatever may be stale
  release,  // to a cache: make every write visible below
  launch,   // to a device: run a kernel
  packet,   // one way through a network; its header says more
};

std::string_view name_of(Request request);

using Node = std::uint16_t;

// An agent may need a later class to get through before it can take an earlier one.
enum class MessageClass : std::uint8_t { request, probe, response };
inline constexpr std::size_t message_classes = 3;

struct PacketHeader {
  Node source = 0;
  Node destination = 0;
  MessageClass message_class = MessageClass::request;
  bool has_data = false;  // whether a line takes up room on the wires, hollow or not
  std::uint8_t kind = 0;  // this and `flags` mean nothing to the network
  std::uint8_t flags = 0;
};

struct Message;

// What an atomic or a launch needs beyond a line of data. The requester owns it.
struct Attachment {
  virtual ~Attachment() = default;
};

struct AtomicUpdate : Attachment {
  struct Effect {
    ByteMask written = 0;
    std::uint64_t rounds = 1;  // operations on one word take turns
  };
  virtual Effect apply(const Message& request, std::byte* line) = 0;
};

// The instruction on whose behalf a message travels.
struct Requester {
  Address pc = 0;  // 0 if there is none
  std::uint32_t unit = 0;
  std::uint32_t thread = 0;
};

// The generic payload holds the line's physical address.
struct Message : tlm::tlm_generic_payload {
  static constexpr std::size_t longest_route = 12;

  Request request = Request::read;
  MemoryType memory_type = MemoryType::cached;
  bool globally_coherent = false;  // must not be served by a cache that is private to the requester
  std::uint8_t hops = 0;
  PacketHeader header;
  Time time = 0;    // when it reaches the model that is handling it: now, or a little later
  Time issued = 0;  // when its requester made it
  ByteMask mask = whole_line;
  std::uint64_t tag = 0;  // for the requester's own use
  Attachment* attachment = nullptr;
  Requester requester;
  Message* next = nullptr;
  std::array<Out*, longest_route> route{};
  alignas(line_bytes) LineData data{};

  Address line() const { return get_address(); }
  void prefetch() const {
    for (std::size_t offset = 0; offset < sizeof *this; offset += line_bytes) {
      __builtin_prefetch(reinterpret_cast<const char*>(this) + offset);
    }
  }
  Out& sender() const { return *route[hops - 1]; }
  AtomicUpdate::Effect apply_atomic(std::byte* line) const {
    return static_cast<AtomicUpdate*>(attachment)->apply(*this, line);
  }
  bool request_carries_data() const { return request == Request::write || request == Request::atomic; }
  bool response_carries_data() const { return request == Request::read || request == Request::atomic; }
};

// What a memory does with a read, write or atomic. Any other request is an Error.
void access_backing_store(const AddressSpace& space, Message& message);

// First in, first out, through the messages' own links. A message is in at most one queue.
class MessageQueue {
public:
  bool empty() const { return first_ == nullptr; }
  std::size_t size() const { return size_; }
  Message& front() const { return *first_; }

  void push(Message& message) { insert_after(empty() ? nullptr : last_, message); }
  void push_front(Message& message) { insert_after(nullptr, message); }

  // Keeps the queue sorted by time.
  void push_in_time_order(Message& message) {
    if (empty() || last_->time <= message.time) {
      push(message);
      return;
    }
    Message* before = nullptr;
    for (Message* other = first_; other->time <= message.time; other = other->next) before = other;
    insert_after(before, message);
  }

  Message& pop() {
    --size_;
    return *std::exchange(first_, first_->next);
  }

private:
  void insert_after(Message* before, Message& message) {
    Message*& link = before == nullptr ? first_ : before->next;
    message.next = std::exchange(link, &message);
    if (message.next == nullptr) last_ = &message;
    ++size_;
  }

  Message* first_ = nullptr;
  Message* last_ = nullptr;
  std::size_t size_ = 0;
};

// Messages are reused, so a running simulation allocates none. Whoever made a request recycles its response.
class MessagePool {
public:
  Message& make(Request request, Address line, Time time) {
    Message& message = spare_.empty() ? all_.emplace_back() : spare_.pop();
    message.set_address(line);
    message.request = request;
    message.memory_type = MemoryType::cached;
    message.globally_coherent = false;
    message.time = message.issued = time;
    message.mask = whole_line;
    message.attachment = nullptr;
    message.requester = {};
    return message;
  }

  void recycle(Message& message) { spare_.push_front(message); }
  std::size_t in_flight() const { return all_.size() - spare_.size(); }

private:
  std::deque<Message> all_;
  MessageQueue spare_;
};

}  // namespace triveni
