// Sends a memory trace's accesses to any input, in order. Its messages are hollow and its addresses are no program's.
#include <boost/algorithm/string/predicate.hpp>

#include "models/memory/text_trace.hpp"
#include "sim/core/model.hpp"
#include "sim/core/traffic_source.hpp"

namespace triveni {
namespace {

class TextTracePlayer final : public Model, public TrafficSource {
public:
  using Model::Model;

  void prepare() override {
    if (out_.size() == 0) throw Error("'{}' is not bound to anything", key_of("out"));
    if (target_copy_ >= out_.size()) refuse(fmt::format("its port has only {} copies", out_.size()), {"copy"});
    for (Address address = line_bytes; address < window_bytes; address *= 2) {
      is_sliced_ |= out_[0].target()->sibling_for(address) != 0;
    }
    if (is_sliced_ && target_copy_ != 0) refuse("at this port each address has its own copy", {"copy"});
  }

  void check(const std::filesystem::path& file) const override {
    if (is_other(file) && passes_left_ > 1) refuse("a pipe can be read only once", {"repeat"});
    if (is_other(file)) return;
    for (TextTrace trace(file, clock()); trace.next();) {
    }
  }

  void start(const std::filesystem::path& file, Address window, Time time) override {
    file_ = file;
    window_ = window;
    last_issue_ = slot_at_ = time;
    begin_pass();
    take_access();
    schedule(step_, time);
  }

  bool is_endless() const override { return boost::iequals(*repeat_, "forever"); }
  std::optional<Time> end() const override { return end_; }

private:
  // One of the latest accesses, which a later one may need.
  struct Recent {
    std::uint64_t number = 0;
    std::uint64_t unanswered = 0;
    Time answered_at = 0;
  };

  std::uint64_t count_passes() const {
    if (is_endless()) return never;
    try {
      if (const std::uint64_t passes = parse_quantity(*repeat_, Unit::count); passes > 0) return passes;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the message below says more
    }
    refuse("expected a number of passes from 1, or 'forever'", {"repeat"});
  }

  void begin_pass() {
    --passes_left_;
    trace_.emplace(file_, clock());
    pass_start_ = last_issue_;
  }

  void take_access() {
    access_ = trace_->next();
    if (!access_ && passes_left_ > 0) {
      begin_pass();
      access_ = trace_->next();
    }
    if (!access_) return;
    lines_sent_ = 0;
    lines_ = ceil_div(access_->address % line_bytes + access_->bytes, line_bytes);
    ++number_;
    recent(number_) = {number_, lines_};
  }

  Recent& recent(std::uint64_t number) { return recent_[number % recent_.size()]; }

  // `never` while it waits for an answer.
  Time next_line_at() {
    if (lines_sent_ > 0) return slot_at_;
    Time after = last_issue_;
    if (access_->needs != 0 && access_->needs < number_) {
      const Recent& needed = recent(number_ - access_->needs);
      if (needed.unanswered > 0) return never;
      after = std::max(after, needed.answered_at);
    }
    return std::max({slot_at_, after + access_->gap, pass_start_ + access_->at});
  }

  void step() {
    constexpr Time end_of_time = Time{1} << 62;
    while (access_ && unanswered_ < outstanding_ && (last_used_ == nullptr || last_used_->backlog() == 0)) {
      const Time time = next_line_at();
      if (time == never) return;
      if (time > end_of_time) throw Error("{}: simulated time cannot pass 53 days", file_.string());
      const Time edge = clock().time(clock().cycle_at(std::max(time, now())));
      if (edge > now()) return schedule(step_, edge);
      send_line();
    }
  }

  void send_line() {
    const Address line = window_ + (line_of(access_->address) + lines_sent_ * line_bytes) % window_bytes;
    Message& message = messages().make(access_->writes ? Request::write : Request::read, line, now());
    message.mask = hollow;
    message.memory_type = memory_type_;
    message.tag = number_;
    ++(access_->writes ? writes_ : reads_);
    ++unanswered_;
    last_issue_ = now();
    slot_at_ = now() + clock().time(interval_);
    last_used_ = &out_[is_sliced_ ? out_[0].target()->sibling_for(line) % out_.size() : target_copy_];
    last_used_->send(message);
    if (++lines_sent_ == lines_) take_access();
  }

  void on_response(Message& message) { answers_.push(message); }
  void on_room(Out& /*socket*/) { schedule(step_, now()); }

  void take_answer(Message& message) {
    if (Recent& access = recent(message.tag); access.number == message.tag) {
      access = {access.number, access.unanswered - 1, now()};
    }
    if (message.request == Request::read) read_time_ += now() - message.issued;
    messages().recycle(message);
    if (--unanswered_ > 0 || access_) return schedule(step_, now());
    end_ = now();
    core().stop();
  }

  Param target_copy_{this, "copy", {Unit::count, 0, 0, 1023, "Which copy of its port, unless the address decides"}};
  Param outstanding_{this, "outstanding", {Unit::count, 64, 1, 4096, "Lines that may wait for their answers"}};
  Param interval_{this, "interval", {Unit::cycles, 1, 0, 1'000'000, "Least time from one line to the next"}};
  TextParam repeat_{this, "repeat", {"1", {}, "Passes over the file, or 'forever': until all other workloads end"}};
  TextParam memory_{this, "memory", {"cached", {"cached", "snooped", "uncached"}, "The type of its memory"}};
  Counter reads_{this, "reads", Unit::count, "Lines that the trace read"};
  Counter writes_{this, "writes", Unit::count, "Lines that the trace wrote"};
  Counter read_time_{this, "read_time", Unit::time, "Picoseconds that its reads took, summed"};

  FanOut out_{this, "out", {method<&TextTracePlayer::on_response>(this), method<&TextTracePlayer::on_room>(this)}};
  Event step_{method<&TextTracePlayer::step>(this)};
  DelayQueue answers_{this, method<&TextTracePlayer::take_answer>(this)};
  MemoryType memory_type_ = *memory_ == "cached"    ? MemoryType::cached
                            : *memory_ == "snooped" ? MemoryType::snooped
                                                    : MemoryType::uncached;
  bool is_sliced_ = false;
  Out* last_used_ = nullptr;

  std::filesystem::path file_;
  Address window_ = 0;
  std::optional<TextTrace> trace_;
  std::uint64_t passes_left_ = count_passes();
  std::optional<TextTrace::Access> access_;  // the one that is being sent
  std::uint64_t number_ = 0;                 // its own, from 1
  std::uint64_t lines_ = 0;
  std::uint64_t lines_sent_ = 0;
  std::vector<Recent> recent_ = std::vector<Recent>(2 * TextTrace::farthest_need);
  std::uint64_t unanswered_ = 0;
  Time pass_start_ = 0;
  Time last_issue_ = 0;
  Time slot_at_ = 0;  // the earliest that the interval allows
  std::optional<Time> end_;
};

const Registered<Model, TextTracePlayer> text_trace_type{"memory_trace", "Plays a memory trace of a workload's mix"};

}  // namespace
}  // namespace triveni
