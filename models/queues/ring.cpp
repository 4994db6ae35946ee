#include "models/queues/ring.hpp"

#include <algorithm>
#include <bit>

namespace triveni {

Ring::Ring(ProcessorContext& context, std::size_t number, Address descriptor, Handlers handlers)
    : context_(context),
      number_(number),
      descriptor_(descriptor),
      handlers_(handlers),
      sequence_(*context.model, context.memory) {}

// The hardware keeps these fields in registers, so reading them takes no time.
const aql::Queue& Ring::registers() const {
  return *reinterpret_cast<const aql::Queue*>(
      sequence_.mapping_of(descriptor_, sizeof(aql::Queue)).backing(descriptor_));
}

Address Ring::packet_address() const {
  const aql::Queue& queue = registers();
  return queue.ring + next_index_ % queue.packets * sizeof(aql::DispatchPacket);
}

bool Ring::is_busy() const { return sequence_.busy() || std::ranges::any_of(flights_, &Flight::is_busy); }

void Ring::on_doorbell(std::uint64_t write_index) {
  write_index_ = write_index;
  advance();
}

void Ring::advance() {
  const bool has_packets = next_index_ < write_index_;
  // Kernels are never preempted, so a ring can make way only while none of its own runs.
  if (all_completed()) {
    const bool turn_is_over = has_used_slot_ && context_.engines.others_wait();
    if (state_ == State::fetched && turn_is_over) state_ = State::idle;
    if (state_ == State::parked || (state_ == State::idle && (turn_is_over || !has_packets))) give_up_slot();
  }

  if (state_ == State::fetched && (!packet_.header.barrier || all_completed())) return decode();
  if (state_ != State::idle || !has_packets) return;
  if (slot_) return fetch();
  state_ = State::without_slot;
  context_.engines.request(method<&Ring::on_slot>(this));
}

void Ring::on_slot(Engines::Slot slot, Cycle delay) {
  slot_ = slot;
  has_used_slot_ = false;
  sequence_.then(at_barrier_ ? Callback<void()>(method<&Ring::read_signals>(this)) : method<&Ring::fetch>(this), delay);
}

void Ring::give_up_slot() {
  if (slot_) context_.engines.give_up(*std::exchange(slot_, std::nullopt));
}

void Ring::fetch() {
  state_ = State::reading;
  sequence_.load(packet_address(), packet_);
  sequence_.then(method<&Ring::on_fetched>(this));
}

void Ring::on_fetched() {
  state_ = State::fetched;
  advance();
}

void Ring::decode() {
  using enum aql::PacketType;
  if (packet_.header.type == kernel_dispatch) return start();
  if (packet_.header.type != barrier_and && packet_.header.type != barrier_or) {
    throw Error("{}: packet {} of queue {} is neither a kernel dispatch nor a barrier", context_.model->key(),
                next_index_, number_);
  }
  state_ = State::reading;
  barrier_ = std::bit_cast<aql::BarrierPacket>(packet_);
  sequence_.then(method<&Ring::read_signals>(this), context_.engines.take_turn(*slot_, context_.barrier_latency));
}

// It reads the packet again too, because the host takes back those of a command that it cancels.
void Ring::read_signals() {
  state_ = State::reading;
  woken_ = false;
  watch(true);
  sequence_.load(packet_address(), barrier_again_);
  for (std::size_t index = 0; index < values_.size(); ++index) {
    const Address signal = barrier_.signals[index];
    if (signal != 0) sequence_.load(signal + offsetof(aql::Signal, value), values_[index]);
  }
  sequence_.then(method<&Ring::check_signals>(this));
}

void Ring::check_signals() {
  std::size_t named = 0;
  std::size_t at_zero = 0;
  for (std::size_t index = 0; index < values_.size(); ++index) {
    if (barrier_again_.signals[index] == 0) continue;
    ++named;
    at_zero += values_[index] == 0 ? 1 : 0;
  }
  if (barrier_.header.type == aql::PacketType::barrier_or ? at_zero > 0 : at_zero == named) {
    watch(false);
    return start();
  }
  if (woken_) return read_signals();
  state_ = State::parked;
  advance();
}

void Ring::watch(bool wanted) {
  at_barrier_ = wanted;
  const auto change = [&](Address address) {
    if (wanted && address != 0) {
      context_.watches.emplace(address, number_);
    } else {
      context_.watches.erase({address, number_});
    }
  };
  change(packet_address());
  std::ranges::for_each(barrier_.signals, change);
}

void Ring::wake() {
  woken_ = true;
  if (state_ != State::parked) return;
  if (slot_) return read_signals();
  state_ = State::without_slot;
  context_.engines.request(method<&Ring::on_slot>(this));
}

void Ring::start() {
  state_ = State::starting;
  has_used_slot_ = true;
  running_.push_back(next_index_);
  if (spare_flights_.empty()) spare_flights_.push_back(&flights_.emplace_back(*this));
  Flight& flight = *spare_flights_.back();
  spare_flights_.pop_back();
  flight.begin();
}

// The next packet is fetched while this one runs.
void Ring::on_started() {
  ++next_index_;
  state_ = State::idle;
  advance();
}

void Ring::on_completed(Flight& flight) {
  spare_flights_.push_back(&flight);
  advance();
}

void Ring::Flight::begin() {
  ProcessorContext& context = ring_.context_;
  launch_ = {};
  launch_.packet = ring_.packet_;
  launch_.packet_address = ring_.packet_address();
  launch_.packet_index = ring_.next_index_;
  launch_.queue_address = ring_.descriptor_;
  launch_.scratch = ring_.registers().scratch;
  launch_.priority = ring_.registers().priority;
  ++context.packets;
  context.barriers += has_kernel() ? 0 : 1;
  // Other queues may be about to run new code too, so each invalidates for itself.
  const bool code_is_stale =
      has_kernel() && std::exchange(ring_.code_version_, context.code_version) != context.code_version;
  execution_.acquire(launch_, code_is_stale, method<&Flight::set_up>(this));
}

void Ring::Flight::set_up() {
  if (!has_kernel()) return run();
  execution_.preload_arguments();
  const Cycle delay = ring_.context_.engines.take_turn(*ring_.slot_, ring_.context_.packet_latency);
  execution_.sequence().then(method<&Flight::run>(this), delay);
}

void Ring::Flight::run() {
  ProcessorContext& context = ring_.context_;
  if (has_kernel()) context.model->simulation().address_space().forget_system_pages();
  execution_.run(method<&Flight::await_children>(this));
  if (has_kernel()) {
    ring_.handlers_.tell_host({ring_.number_, launch_.packet_index, launch_.record.start});
    if (context.scheduler != nullptr) context.scheduler->parent_started(launch_);
  }
  ring_.on_started();
}

void Ring::Flight::await_children() {
  ChildScheduler* scheduler = ring_.context_.scheduler;
  if (scheduler == nullptr || !has_kernel()) return signal();
  GpuMode& mode = ring_.context_.mode;
  mode.enter(mode.now());  // for the family, and the firmware that runs it
  scheduler->parent_ended(launch_, [this, &mode] {
    mode.leave();
    signal();
  });
}

void Ring::Flight::signal() {
  Sequence& sequence = execution_.sequence();
  completed_at_ = ring_.context_.model->now();
  sequence.store(launch_.packet_address, aql::Header{});
  // Kernels read their packets, so the read index does not pass one that is still running.
  std::vector<std::uint64_t>& running = ring_.running_;
  std::erase(running, launch_.packet_index);
  sequence.store(ring_.descriptor_ + offsetof(aql::Queue, read_index),
                 running.empty() ? ring_.next_index_ : running[0]);
  if (const Address signal = launch_.packet.completion_signal; signal != 0) {
    sequence.update(signal + offsetof(aql::Signal, value), sizeof(std::int64_t), *this);
  }
  sequence.then(method<&Flight::end>(this));
}

AtomicUpdate::Effect Ring::Flight::apply(const Message& request, std::byte* line) {
  --reinterpret_cast<aql::Signal*>(line)->value;
  return {request.mask};
}

void Ring::Flight::end() {
  ring_.handlers_.tell_host(
      {ring_.number_, launch_.packet_index, 0, {{launch_.record.end, completed_at_, launch_.failed}}});
  ring_.handlers_.signal_written(launch_.packet.completion_signal);
  ring_.on_completed(*this);
}

}  // namespace triveni
