#include "sim/driver/trace/replay.hpp"

#include <typeinfo>

#include "sim/driver/trace/player.hpp"
#include "sim/driver/trace/waits.hpp"

namespace triveni::driver {
namespace {

class Replayer {
public:
  Replayer(const std::filesystem::path& path, Driver& driver, const ReplayOptions& options)
      : name_(path.string()),
        file_(path),
        driver_(driver),
        calls_(driver),
        verdict_(name_, driver, options),
        is_sampled_(options.sampled) {
    if (file_.version() > 1) player_.emplace(file_, driver, calls_, verdict_, options.setup);
  }

  Replayed play_all() {
    Replayed result;
    try {
      const trace::End end = player_ ? player_->play_all() : play_version_1();
      result.cut_short = !end.cut_short_by.empty();
      if (result.cut_short) verdict_.warn("end", "the recording was cut short: " + end.cut_short_by);
    } catch (const Error& error) {
      // Other kinds of error tell the caller how the run ended.
      if (typeid(error) != typeid(Error) || std::string_view(error.what()).starts_with(name_ + ":")) throw;
      throw Error("{}: record {}: {}", name_, player_ ? player_->place() : version_1_records_, error.what());
    }
    if (const auto warning = calls_.warning(); warning && !is_sampled_) verdict_.warn("reads", *warning);
    verdict_.conclude(result);
    return result;
  }

  void on_finished(const Notice& notice) {
    calls_.on_finished(notice);
    if (player_) player_->on_finished(notice);
  }

private:
  trace::End play_version_1() {
    trace::WaitPlayer waits(driver_);
    const auto play = [&]<typename Type>(Type& record) {
      if constexpr (trace::CallRecord<Type>) {
        calls_.play(record, file_);
      } else if constexpr (trace::OneOf<Type, trace::Wait, trace::Resume>) {
        waits.play(record);
      } else if constexpr (trace::OneOf<Type, trace::ReadDigest>) {
        calls_.compare(record.read, record.digest);
      } else {
        throw Error("unknown kind of record or command");
      }
    };
    while (true) {
      ++version_1_records_;
      trace::Record record = trace::read_version_1_record(file_);
      if (const auto* end = std::get_if<trace::End>(&record)) {
        file_.expect_end();
        // On this machine, more may be left at the program's exit than in the recording.
        if (end->cut_short_by.empty()) calls_.in_flight().drain(driver_);
        return *end;
      }
      std::visit(play, record);
    }
  }

  std::string name_;
  trace::FileReader file_;
  Driver& driver_;
  trace::CallPlayer calls_;
  trace::Verdict verdict_;
  bool is_sampled_;
  std::optional<trace::Player> player_;
  std::uint64_t version_1_records_ = 0;
};

}  // namespace

Replayed replay(const std::filesystem::path& path, Driver& driver, const ReplayOptions& options) {
  // The listener keeps the data, streams and pages alive for as long as the driver could want them.
  const auto replayer = std::make_shared<Replayer>(path, driver, options);
  driver.listen([replayer](const Notice& notice) {
    if (notice.kind != Notice::Kind::started) replayer->on_finished(notice);
  });
  return replayer->play_all();
}

}  // namespace triveni::driver
