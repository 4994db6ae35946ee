// Any input to any output. Addresses are dealt out among the outputs, and each port moves `width` bytes a cycle.
// If `coherent` is bound, requests for memory that the CPU shares turn off there before they reach any port.
#include "sim/core/model.hpp"
#include "sim/core/port.hpp"

namespace triveni {
namespace {

class Crossbar final : public Model {
public:
  using Model::Model;

  void prepare() override {
    if (out_.size() == 0) throw Error("'{}' is not bound to anything", key_of("out"));
    if (interleave_ % line_bytes != 0) refuse("the interleave must be whole lines of 64 B", {"interleave"});
    if (coherent_.size() > 1) throw Error("'{}' can have only one target", key_of("coherent"));
    interleaving_ = Interleaving(interleave_ / line_bytes, out_.size());
    for (std::size_t index = 0; index < out_.size(); ++index) {
      outputs_.push_back(std::make_unique<Output>(*this, out_[index]));
      out_[index].target()->receive_share_of(interleaving_);
    }
    input_free_at_.resize(in_.initiators());
  }

private:
  // One output's queue. Inputs that find it full are served in the order they came.
  class Output {
  public:
    Output(Crossbar& crossbar, Out& socket)
        : crossbar_(crossbar), socket_(socket), port_(crossbar, crossbar.queue_, retry_) {}

    Accepted offer(Message& message) { return waiting_.offer(message, method<&Output::take>(this)); }
    void admit() { waiting_.admit(crossbar_.now(), method<&Output::take>(this)); }

  private:
    bool take(Message& message) {
      if (socket_.backlog() >= crossbar_.queue_) return false;
      const Time start = port_.first_free(message.time);
      if (start == never) return false;
      const Cycle beats = crossbar_.carry(message.request_carries_data());
      port_.book(beats);
      ++crossbar_.requests_;
      crossbar_.queue_time_ += start - message.time;
      message.time = start + crossbar_.clock().time(beats);
      socket_.send(message);
      return true;
    }

    Crossbar& crossbar_;
    Out& socket_;
    Event retry_{method<&Output::admit>(this)};
    Port port_;
    WaitingRoom waiting_{crossbar_.queue_time_};
  };

  Accepted accept(Message& message) {
    if (message.memory_type != MemoryType::cached && coherent_.size() > 0) [[unlikely]] {
      return turning_off_.offer(message, method<&Crossbar::turn_off>(this));
    }
    return outputs_[interleaving_.part(message.line() / line_bytes)]->offer(message);
  }

  bool turn_off(Message& message) {
    if (coherent_[0].backlog() >= queue_) return false;
    coherent_[0].send(message);
    return true;
  }

  void on_coherent_room(Out& /*socket*/) { turning_off_.admit(now(), method<&Crossbar::turn_off>(this)); }
  void on_coherent_response(Message& message) { respond(message, message.time); }

  void on_room(Out& socket) { outputs_[socket.index()]->admit(); }

  void on_response(Message& message) {
    Time& free_at = input_free_at_[message.sender().port()];
    free_at = std::max(free_at, message.time) + clock().time(carry(message.response_carries_data()));
    respond(message, free_at + clock().time(latency_));
  }

  // Counts a message, and returns the cycles for which it holds a port.
  Cycle carry(bool has_data) {
    if (!has_data) return 1;
    bytes_ += line_bytes;
    return line_beats_;
  }

  Param width_{this, "width", {Unit::bytes, 64, 4, 64, "Data that each port moves in a cycle, each way"}};
  Param latency_{this, "latency", {Unit::cycles, 10, 0, 100'000, "Time that a round trip takes besides the transfers"}};
  Param queue_{this, "queue", {Unit::count, 16, 1, Port::deepest, "Requests that may wait for each output"}};
  Param interleave_{this, "interleave", {Unit::bytes, 256, 64, mebibyte, "Addresses that go to one output in a row"}};
  Counter requests_{this, "requests", Unit::count, "Requests that crossed"};
  Counter bytes_{this, "bytes", Unit::bytes, "Data that crossed, both ways"};
  Counter queue_time_{this, "queue_time", Unit::time, "Picoseconds that requests waited for their output, summed"};
  EnergyCost request_energy_{this, "request", {40 * picojoule, "A request's and its answer's headers"}, {&requests_}};
  EnergyCost byte_energy_{this, "byte", {4 * picojoule, "A byte of data"}, {&bytes_}};

  In in_{this, "in", method<&Crossbar::accept>(this)};
  FanOut out_{this, "out", {method<&Crossbar::on_response>(this), method<&Crossbar::on_room>(this)}};
  FanOut coherent_{
      this, "coherent", {method<&Crossbar::on_coherent_response>(this), method<&Crossbar::on_coherent_room>(this)}};
  WaitingRoom turning_off_{queue_time_};
  Cycle line_beats_ = ceil_div(line_bytes, width_);
  Interleaving interleaving_{1, 1};
  std::vector<std::unique_ptr<Output>> outputs_;
  std::vector<Time> input_free_at_;
};

const Registered<Model, Crossbar> crossbar_type{"crossbar", "Joins any number of requesters to interleaved targets"};

}  // namespace
}  // namespace triveni
