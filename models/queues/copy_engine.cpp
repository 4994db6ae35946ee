// A DMA engine, as a set-up time and a rate. Its traffic does not pass through the interconnect or the DRAM.
#include <deque>

#include "sim/core/host_link.hpp"
#include "sim/core/model.hpp"
#include "sim/isa/devices.hpp"

namespace triveni {
namespace {

class RateLimitedCopyEngine final : public Model, public CopyEngine {
public:
  using Model::Model;

  void prepare() override {
    const HostLink* link = simulation().find<HostLink>();
    if (link == nullptr) return;
    // The engine is on the device, so it reads what comes and writes what goes.
    rate_for(Direction::to_device) = std::min<std::uint64_t>(to_device_, link->read_rate());
    rate_for(Direction::to_host) = std::min<std::uint64_t>(to_host_, link->write_rate());
  }

  bool device_has_own_memory() const override { return *memory_ == "separate"; }

  void transfer(Direction direction, std::uint64_t bytes, Callback<void()> done) override {
    const auto duration = static_cast<Time>(__uint128_t{bytes} * second / rate_for(direction));
    ++transfers_;
    bytes_ += bytes;
    constexpr std::array labels{"to the device", "to the host", "within the device"};
    const Time start = jobs_.empty() ? now() : jobs_.back().span.end;
    jobs_.push_back({{.track = "copy engine",
                      .index = copy(),
                      .label = labels.at(static_cast<std::size_t>(direction)),
                      .start = start,
                      .end = start + clock().time(setup_) + duration,
                      .bytes = bytes},
                     done});
    schedule(finish_, jobs_.front().span.end);
  }

private:
  struct Job {
    SpanRecord span;
    Callback<void()> done;
  };

  static constexpr std::uint64_t megabyte = 1'000'000;
  static NumberSpec rate(std::uint64_t initial, std::string_view doc) {
    return {Unit::bandwidth, initial, megabyte, 10'000'000 * megabyte, doc};
  }

  std::uint64_t& rate_for(Direction direction) { return rates_.at(static_cast<std::size_t>(direction)); }

  void finish() {
    const Job job = jobs_.front();
    jobs_.pop_front();
    if (!jobs_.empty()) schedule(finish_, jobs_.front().span.end);
    for (Observer* observer : simulation().observers().of_spans) observer->span_ended(job.span);
    job.done();
  }

  Param setup_{this, "setup", {Unit::cycles, 1440, 0, 10'000'000, "Time before a transfer's first byte"}};
  Param to_device_{this, "to_device", rate(8420 * megabyte, "Rate from the program's memory into a buffer")};
  Param to_host_{this, "to_host", rate(5400 * megabyte, "Rate from a buffer into the program's memory")};
  Param within_device_{this, "within_device", rate(12'200 * megabyte, "Rate of copying or filling a buffer")};
  TextParam memory_{this, "buffers", {"unified", {"unified", "separate"}, "If separate, mapping a buffer copies it"}};
  Counter transfers_{this, "transfers", Unit::count, "Reads, writes, copies and fills of buffers"};
  Counter bytes_{this, "bytes", Unit::bytes, "Data that they moved"};
  EnergyCost energy_{this, "byte", {250 * picojoule, "A byte, with its read and its write in DRAM"}, {&bytes_}};

  std::array<std::uint64_t, 3> rates_{to_device_, to_host_, within_device_};
  std::deque<Job> jobs_;  // the first is under way
  Event finish_{method<&RateLimitedCopyEngine::finish>(this)};
};

const Registered<Model, RateLimitedCopyEngine> copy_engine_type{"copy_engine",
                                                                "Reads, writes, copies and fills buffers"};

}  // namespace
}  // namespace triveni
