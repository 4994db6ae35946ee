#include "sim/cli/batch_options.hpp"

#include <unistd.h>

#include "sim/driver/readable.hpp"
#include "sim/study/batch/process.hpp"
#include "sim/study/sweep/tables.hpp"
#include "sim/study/sweep/values.hpp"
#include "sim/system/choice.hpp"

namespace triveni::cli {

ProgressLine::ProgressLine(bool quiet)
    : quiet_(quiet), on_terminal_(isatty(STDERR_FILENO) != 0), next_(study::seconds_now() + (on_terminal_ ? 0.5 : 3)) {}

void ProgressLine::show(const std::string& text) {
  if (quiet_ || study::seconds_now() < next_) return;
  next_ = study::seconds_now() + (on_terminal_ ? 0.2 : 10);
  clear();
  fmt::print(stderr, "{}{}", text, on_terminal_ ? "" : "\n");
  is_shown_ = on_terminal_;
}

void ProgressLine::show(const study::BatchProgress& progress) {
  const std::size_t left = progress.total - progress.reused - progress.ended;
  if (progress.ended == 0 && first_ == 0) first_ = study::seconds_now();
  const double elapsed = study::seconds_now() - first_;
  std::string text =
      fmt::format("{} of {} points after {}", progress.total - left, progress.total, driver::readable_time(elapsed));
  if (progress.failed != 0) text += fmt::format(", {} failed", progress.failed);
  if (progress.ended != 0) {
    text += fmt::format(", about {} left", driver::readable_time(elapsed * static_cast<double>(left) /
                                                                 static_cast<double>(progress.ended)));
  }
  if (left != 0) show(text);
}

void ProgressLine::say(const std::string& text) {
  clear();
  fmt::print(stderr, "triveni: {}\n", study::printable(text));
}

void ProgressLine::clear() {
  if (std::exchange(is_shown_, false)) std::fputs("\r\33[K", stderr);
}

void add_placement_options(CommandLine& line) {
  line.option("jobs,j", "N", "Points that run at once (default: one for each processor; on Slurm, no limit)");
  line.option("on", "PLACE", "local (the default), or slurm: as job arrays");
  line.repeated_option("sbatch", "NAME=VALUE", "An option for sbatch, whatever the file says; may be repeated");
}

study::Placement read_placement(const CommandLine& line) {
  study::Placement placement{.jobs = line.count("jobs", 0, 1, study::most_points)};
  if (choose("place", line.value("on", "local"), {"local", "slurm"}) == 1) placement.slurm.emplace();
  for (const std::string& option : line.values("sbatch")) {
    if (!placement.slurm) line.refuse("'--sbatch' needs '--on slurm'");
    study::check_sbatch_option(
        placement.slurm->sbatch.emplace_back("--" + option.substr(option.starts_with("--") ? 2 : 0)));
  }
  return placement;
}

std::optional<double> read_timeout(const CommandLine& line) {
  const std::string limit = line.value("timeout");
  if (limit.empty()) return std::nullopt;
  return at_place("--timeout", [&] { return study::parse_seconds(limit); });
}

int batch_exit_status(bool succeeded, int signal) {
  if (signal == 0) return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
  std::fflush(stdout);
  std::raise(signal);  // A shell ends its loop or script at Ctrl-C only if the command dies of it.
  return 128 + signal;
}

}  // namespace triveni::cli
