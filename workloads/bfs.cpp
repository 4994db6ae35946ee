// Breadth-first search of a random directed graph. The host launches each level and reads back the frontier's size.
#include "workloads/harness/job.hpp"

namespace workload {
namespace {

constexpr int unreached = -1;

struct Graph {
  std::vector<int> edge_starts{0};
  std::vector<int> targets;
};

Graph random_graph(int vertices) {
  Random random;
  Graph graph;
  for (int vertex = 0; vertex < vertices; ++vertex) {
    for (int degree = 2 + random.below(9); degree > 0; --degree) graph.targets.push_back(random.below(vertices));
    graph.edge_starts.push_back(static_cast<int>(graph.targets.size()));
  }
  return graph;
}

void search_on_host(const Graph& graph, std::vector<int>& levels) {
  std::vector<int> queue{0};
  for (std::size_t head = 0; head < queue.size(); ++head) {
    const int vertex = queue[head];
    for (int edge = graph.edge_starts[vertex]; edge < graph.edge_starts[vertex + 1]; ++edge) {
      const int target = graph.targets[edge];
      if (levels[target] != unreached) continue;
      levels[target] = levels[vertex] + 1;
      queue.push_back(target);
    }
  }
}

void run(Job& job) {
  const int vertices = job.size();
  const Graph graph = random_graph(vertices);
  std::vector<int> expected(vertices, unreached);
  expected[0] = 0;

  Device device(kernel_source);
  const auto edge_starts = device.upload(graph.edge_starts);
  const auto targets = device.upload(graph.targets);
  const auto buffer = device.upload(expected);
  const auto queue = device.upload(std::vector<int>(vertices));  // starts with vertex 0
  const auto queue_length = device.upload(std::vector<int>{1});
  for (int head = 0, tail = 1, level = 1; head < tail && tail <= vertices; ++level) {
    device.launch("expand", {tail - head}, {256},
                  {edge_starts, targets, buffer, queue, queue_length, head, tail, level});
    head = tail;
    tail = device.download(queue_length)[0];
  }
  const auto levels = device.download(buffer);
  job.output("levels", levels);

  search_on_host(graph, expected);
  for (int i = 0; i < vertices; ++i) job.expect("the level of vertex", i, levels[i], expected[i]);
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  return workload::run_workload(argc, argv, {"vertices", 1 << 17, 1 << 24}, workload::run);
}
