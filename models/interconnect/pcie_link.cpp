// A PCI Express link, as a device's requests to the host see it. Each way, packets take turns on the lanes.
#include <bit>

#include "sim/core/host_link.hpp"
#include "sim/core/model.hpp"

namespace triveni {
namespace {

class PcieLink final : public Model, public HostLink {
public:
  using Model::Model;

  void prepare() override {
    if (!std::has_single_bit<std::uint64_t>(lanes_)) refuse("a link has 1, 2, 4, 8 or 16 lanes", {"lanes"});
    if (!std::has_single_bit<std::uint64_t>(max_payload_)) refuse("it must be a power of two", {"max_payload"});
  }

  std::uint64_t read_rate() const override { return rate_ * max_payload_ / (max_payload_ + completion_overhead); }
  std::uint64_t write_rate() const override { return rate_ * max_payload_ / (max_payload_ + request_overhead); }

private:
  // Framing, sequence number and checksum take 8 bytes. The rest is the header, with a 64-bit address in a request.
  static constexpr std::uint64_t request_overhead = 8 + 16;
  static constexpr std::uint64_t completion_overhead = 8 + 12;

  // Bytes a second. The first two generations send 8 bits as 10, and the later ones 128 as 130.
  std::uint64_t rate_of_a_lane() const {
    constexpr std::uint64_t billion = 1'000'000'000;
    if (generation_ <= 2) return generation_ * billion / 4;
    return (billion << (generation_ - 3)) * 128 / 130;
  }

  // Whole double words, from the first byte that is wanted to the last.
  static std::uint64_t payload_of(const Message& message) {
    if (message.mask == hollow) return line_bytes;
    return round_up(std::bit_width(message.mask), 4) - std::countr_zero(message.mask) / 4 * 4;
  }

  Time time_for(std::uint64_t bytes) const { return ceil_div(bytes * second, rate_); }

  Accepted accept(Message& message) { return waiting_.offer(message, method<&PcieLink::take>(this)); }
  void admit() { waiting_.admit(now(), method<&PcieLink::take>(this)); }
  void on_room(Out& /*socket*/) { admit(); }

  bool take(Message& message) {
    if (out_.backlog() >= queue_) return false;
    if (upstream_free_at_ > now() + lookahead_) {
      schedule(retry_, upstream_free_at_ - lookahead_ / 2);
      return false;
    }
    const std::uint64_t bytes = request_overhead + (message.request_carries_data() ? payload_of(message) : 0);
    ++requests_;
    bytes_to_host_ += bytes;
    const Time start = std::max(upstream_free_at_, message.time);
    queue_time_ += start - message.time;
    message.time = upstream_free_at_ = start + time_for(bytes);
    out_.send(message);
    return true;
  }

  // Writes are posted, so their answers take no room on the lanes.
  void on_response(Message& message) {
    if (message.response_carries_data()) {
      const std::uint64_t bytes = completion_overhead + payload_of(message);
      bytes_to_device_ += bytes;
      message.time = downstream_free_at_ = std::max(downstream_free_at_, message.time) + time_for(bytes);
    }
    respond(message, message.time + clock().time(latency_));
  }

  Param generation_{this, "generation", {Unit::count, 3, 1, 5, "Of PCI Express: 2.5, 5, 8, 16 or 32 GT/s a lane"}};
  Param lanes_{this, "lanes", {Unit::count, 16, 1, 16, "Lanes each way"}};
  Param max_payload_{this, "max_payload", {Unit::bytes, 256, 128, 4096, "Data in one packet of a copy"}};
  Param latency_{
      this, "latency", {Unit::cycles, 700, 0, 100'000, "Time that a round trip takes besides the transfers"}};
  Param queue_{this, "queue", {Unit::count, 32, 1, 1024, "Requests that may wait at each end"}};
  Counter requests_{this, "requests", Unit::count, "Requests that crossed, without the copy engine's"};
  Counter bytes_to_host_{this, "bytes_to_host", Unit::bytes, "Their packets, with headers"};
  Counter bytes_to_device_{this, "bytes_to_device", Unit::bytes, "Their completions, with headers"};
  Counter queue_time_{this, "queue_time", Unit::time, "Picoseconds that requests waited for the lanes, summed"};
  EnergyCost energy_{this, "byte", {80 * picojoule, "A byte on the link"}, {&bytes_to_host_, &bytes_to_device_}};
  StaticPower power_{this, "lane", {100 * milliwatt, "Both ends of an idle lane", 1.0 * lanes_}};

  In in_{this, "in", method<&PcieLink::accept>(this)};
  Out out_{this, "out", {method<&PcieLink::on_response>(this), method<&PcieLink::on_room>(this)}};
  Event retry_{method<&PcieLink::admit>(this)};
  WaitingRoom waiting_{queue_time_};
  std::uint64_t rate_ = lanes_ * rate_of_a_lane();
  Time lookahead_ = queue_ * time_for(request_overhead + line_bytes);
  Time upstream_free_at_ = 0;
  Time downstream_free_at_ = 0;
};

const Registered<Model, PcieLink> pcie_link_type{"pcie_link", "PCI Express between a device and the host"};

}  // namespace
}  // namespace triveni
