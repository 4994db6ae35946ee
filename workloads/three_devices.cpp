// The GPU, the CPU and the FPGA take tasks from one queue in one buffer of shared memory, each as fast as it can.
#include <algorithm>

#include "workloads/harness/host.hpp"
#include "workloads/harness/job.hpp"

namespace workload {
namespace {

constexpr int task_words = 256;
constexpr int rounds = 32;
constexpr int line_words = line_bytes / sizeof(std::uint32_t);
constexpr int groups_for_each_unit = 4;

std::uint32_t scramble(std::uint32_t word) {
  for (int round = 0; round < rounds; ++round) word = (word ^ word >> 15) * 69069;
  return word;
}

void run(Job& job) {
  const int tasks = job.size();
  const auto input = Random().words(tasks * task_words);

  Device devices(kernel_source, opencl_c_2(), Devices::all_with_svm_atomics);
  // The counter has a line to itself. Then come the tasks' words, and for each task the device that took it.
  const auto shared = devices.share<std::uint32_t>(line_words + input.size() + tasks, Sharing::atomics);
  std::uint32_t& next_task = shared.front();
  const auto words = shared.subspan(line_words, input.size());
  const auto takers = shared.last(tasks);

  const auto run_everywhere = [&](int count) {
    next_task = 0;
    for (int device = 0; device < devices.count(); ++device) {
      devices.use_queue(device);
      devices.launch("take_tasks", {devices.groups_beside(0) * groups_for_each_unit * task_words}, {task_words},
                     {&next_task, count, device, takers.data(), words.data()});
    }
    devices.finish();
  };
  run_everywhere(0);  // or the others would be done before the FPGA has loaded its image
  std::ranges::copy(input, words.begin());
  const Stopwatch stopwatch;
  run_everywhere(tasks);
  job.report("time", stopwatch.nanoseconds() / 1000, "us");
  for (int device = 0; device < devices.count(); ++device) {
    job.report(devices.kind(device), 100.0 * static_cast<double>(std::ranges::count(takers, device)) / tasks, "%");
  }
  job.output("words", std::vector(words.begin(), words.end()));

  // A task that was taken twice has been scrambled twice.
  for (std::size_t i = 0; i < input.size(); ++i) job.expect("word", i, words[i], scramble(input[i]));
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  return workload::run_workload(argc, argv, {"tasks of 256 words", 2048, 1 << 20}, workload::run);
}
