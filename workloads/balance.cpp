// A loop that triveni_online.hpp tunes and splits across all devices. Half-way through, its data changes.
#include <algorithm>
#include <array>
#include <complex>
#include <functional>
#include <numeric>
#include <set>
#include <string>
#include <triveni_online.hpp>

#include "workloads/harness/job.hpp"

namespace workload {
namespace {

namespace online = triveni::online;
using Words = std::vector<std::uint32_t>;

constexpr std::size_t granule = 128;

// At first all items are equal. Then a few are long, and each of those holds up a whole wavefront.
Words hash_input(int size, bool shifted) {
  Random random;
  Words words = random.words(size);
  for (std::uint32_t& word : words) {
    const std::uint32_t uneven = random.below(32) == 0 ? 96 : 3;
    word = (word & ~255U) | (shifted ? uneven : 12);
  }
  return words;
}

std::uint32_t hash_of(std::uint32_t word) {
  for (std::uint32_t rounds = 16 * (word & 255); rounds > 0; --rounds) word = (word ^ word >> 15) * 0x2c1b3c6d;
  return word;
}

// Rows of 128 points, whose cost varies along the range. The view moves from the whole set to its upper edge.
Words orbit_input(int size, bool shifted) {
  const std::complex<double> corner = shifted ? std::complex(-0.6, 0.4) : std::complex(-1.8, -1.2);
  const double side = shifted ? 0.8 : 2.4;
  const auto fixed_point = [](double value) { return static_cast<std::uint32_t>((value + 2) * 0x1p14); };
  Words words(size);
  for (int i = 0; i < size; ++i) {
    words[i] = fixed_point(corner.real() + side * (i % 128) / 128) | fixed_point(corner.imag() + side * i / size) << 16;
  }
  return words;
}

std::uint32_t orbit_of(std::uint32_t word) {
  const std::complex<double> c((word & 0xffff) * 0x1p-14 - 2, (word >> 16) * 0x1p-14 - 2);
  std::complex<double> z;
  std::uint32_t steps = 0;
  for (; steps < 64 && z.real() * z.real() + z.imag() * z.imag() <= 4; ++steps) z = z * z + c;
  return steps;
}

struct Problem {
  const char* kernel;
  Words (*input)(int size, bool shifted);
  std::uint32_t (*result_of)(std::uint32_t word);
};

constexpr std::array<Problem, 2> problems{{{"hashes", hash_input, hash_of}, {"orbits", orbit_input, orbit_of}}};

// The yardstick: it times fixed splits of whole granules, and uses nothing of the library's policy.
class Survey {
public:
  using Timer = std::function<double(const online::Split&)>;

  Survey(std::size_t devices, std::size_t range, Timer timer)
      : devices_(devices), range_(range), granules_((range + granule - 1) / granule), timer_(std::move(timer)) {}

  // Tries every way to deal out `parts` equal parts. Returns the best time so far.
  double try_grid(std::size_t parts) {
    deal({}, parts);
    return best_seconds_;
  }

  // Moves ever fewer granules from one device to another, for as long as that helps.
  double refine(std::size_t parts) {
    for (std::size_t step = granules_ / parts; step > 1;) {
      step = (step + 1) / 2;
      while (try_moves(step)) {
      }
    }
    return best_seconds_;
  }

private:
  // `edges` says at which part each slice so far ends.
  void deal(std::vector<std::size_t> edges, std::size_t parts) {
    const std::size_t first = edges.empty() ? 0 : edges.back();
    edges.push_back(parts);
    if (edges.size() < devices_) {
      for (edges.back() = first; edges.back() <= parts; ++edges.back()) deal(edges, parts);
      return;
    }
    for (std::size_t& edge : edges) edge = edge * granules_ / parts;
    std::adjacent_difference(edges.begin(), edges.end(), edges.begin());
    improves(edges);
  }

  bool try_moves(std::size_t step) {
    bool moved = false;
    for (std::size_t from = 0; from < devices_; ++from) {
      for (std::size_t to = 0; to < devices_; ++to) {
        online::Split next = best_;
        const std::size_t taken = std::min(step, next[from]);
        next[from] -= taken;
        next[to] += taken;
        moved |= improves(next);
      }
    }
    return moved;
  }

  bool improves(const online::Split& granules) {
    if (!tried_.insert(granules).second) return false;
    online::Split split;
    std::size_t left = range_;
    for (const std::size_t count : granules) left -= split.emplace_back(std::min(left, count * granule));
    const double seconds = timer_(split);
    if (!best_.empty() && seconds >= best_seconds_) return false;
    best_ = granules;
    best_seconds_ = seconds;
    return true;
  }

  std::size_t devices_;
  std::size_t range_;
  std::size_t granules_;
  Timer timer_;
  std::set<online::Split> tried_;
  online::Split best_;
  double best_seconds_ = 0;
};

void compare_with_fixed_splits(Job& job, const online::Loop& loop, const online::Loop::Body& body, online::Plan plan) {
  const std::size_t parts = job.option("--survey");
  if (parts == 0) return;
  Survey survey(plan.split.size(), job.size(),
                [&](const online::Split& split) { return loop.run_fixed({split, plan.settings}, body).seconds(); });
  job.report("best device", 1e6 * survey.try_grid(1), "us");
  survey.try_grid(parts);
  job.report("best split", 1e6 * survey.refine(parts), "us");
}

void solve(Job& job, Device& devices, const Problem& problem) {
  // OpenCL lets only one device at a time write to a buffer, so each has its own for results.
  std::vector<online::Device> team;
  std::vector<Buffer<std::uint32_t>> outputs;
  for (int device = 0; device < devices.count(); ++device) {
    devices.use_queue(device);
    team.push_back({devices.queue(), granule});
    outputs.push_back(devices.allocate<std::uint32_t>(job.size()));
  }
  online::Loop loop(team);
  const auto group = loop.parameter<int>({128, 64, 16});

  for (const bool shifted : {false, true}) {
    const Words words = problem.input(job.size(), shifted);
    const auto input = devices.upload(words);
    Words results(words.size());
    const online::Loop::Body body = [&](const online::Slice& slice) {
      const int count = static_cast<int>(slice.count);
      devices.use_queue(slice.device);
      devices.launch(problem.kernel, {count}, {group(slice)},
                     {input, outputs[slice.device], static_cast<int>(slice.begin), count});
      devices.fetch(outputs[slice.device], std::span(results).subspan(slice.begin, slice.count));
    };

    online::Iteration latest;
    for (int left = job.option("--iterations"); left > 0; --left) {
      if (left == 1) std::ranges::fill(results, ~0U);  // so that the check sees this iteration's work alone
      latest = loop.run(words.size(), body);
    }
    for (std::size_t i = 0; i < words.size(); ++i) job.expect("result", i, results[i], problem.result_of(words[i]));
    job.output((problem.kernel + std::string(shifted ? "_shifted" : "")).c_str(), results);

    job.report(shifted ? "shifted" : problem.kernel, 1e6 * latest.seconds(), "us");
    for (int device = 0; device < devices.count(); ++device) {
      job.report(devices.kind(device), 100.0 * static_cast<double>(latest.plan.split[device]) / job.size(), "%");
    }
    compare_with_fixed_splits(job, loop, body, latest.plan);
  }
}

void run(Job& job) {
  Device devices(kernel_source, "", Devices::all);
  for (const Problem& problem : problems) {
    if (job.wants(problem.kernel)) solve(job, devices, problem);
  }
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  return workload::run_workload(argc, argv,
                                {"items",
                                 32768,
                                 1 << 24,
                                 {"hashes", "orbits"},
                                 {{"--iterations", "iterations before the data changes, and after", 20, 1, 1 << 20},
                                  {"--survey", "parts in the grid of fixed splits to compare with", 0, 0, 100}}},
                                workload::run);
}
