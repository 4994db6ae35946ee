// Breadth-first search of a directed graph: a random one, or that of a file.
#include <algorithm>
#include <bit>
#include <string>

#include "workloads/harness/failure.hpp"
#include "workloads/harness/job.hpp"

namespace workload {
namespace {

constexpr int unreached = -1;
constexpr int not_given = -1;

SparseMatrix random_graph(int vertices) {
  Random random;
  SparseMatrix graph{.column_count = vertices};
  for (int vertex = 0; vertex < vertices; ++vertex) {
    for (int degree = 2 + random.below(9); degree > 0; --degree) graph.columns.push_back(random.below(vertices));
    graph.row_starts.push_back(graph.entries());
  }
  return graph;
}

int choose_source(const SparseMatrix& graph, int given) {
  if (given == not_given) {
    const auto first_with_edges = std::ranges::upper_bound(graph.row_starts, 0) - graph.row_starts.begin() - 1;
    return static_cast<int>(first_with_edges % graph.rows());
  }
  const int last = graph.first_index + graph.rows() - 1;
  if (given < graph.first_index || given > last) {
    fail("--source is %d, but the vertices go from %d to %d", given, graph.first_index, last);
  }
  return given - graph.first_index;
}

void search_on_host(const SparseMatrix& graph, int source, std::vector<int>& levels) {
  std::vector<int> queue{source};
  for (std::size_t head = 0; head < queue.size(); ++head) {
    const int vertex = queue[head];
    for (int edge = graph.row_starts[vertex]; edge < graph.row_starts[vertex + 1]; ++edge) {
      const int target = graph.columns[edge];
      if (levels[target] != unreached) continue;
      levels[target] = levels[vertex] + 1;
      queue.push_back(target);
    }
  }
}

std::vector<int> search_on_device(const Job& job, const SparseMatrix& graph, int source,
                                  const std::vector<int>& start) {
  const int vertices = graph.rows();
  // Only the rungs that keep the vertices on the chip are built anew for a larger graph.
  const bool sized = std::string_view(job.source()).find("MOST_VERTICES") != std::string_view::npos;
  const std::string options = "-DMOST_VERTICES=" + std::to_string(std::bit_ceil(std::max<unsigned>(vertices, 4096)));
  Device device(job.source(), sized ? options.c_str() : "");
  const auto edge_starts = device.upload(graph.row_starts);
  const auto targets = device.upload(graph.columns);
  const auto levels = device.upload(start);
  const auto queue = device.upload(std::vector<int>(vertices, source));
  if (!device.has_kernel("expand")) {
    device.launch_tasks({{"edge_starts", edge_starts},
                         {"targets", targets},
                         {"levels", levels},
                         {"queue", queue},
                         {"vertices", vertices},
                         {"source", source}});
    return device.download(levels);
  }
  // The host launches each level, and reads back the frontier's size.
  const auto queue_length = device.upload(std::vector<int>{1});
  for (int head = 0, tail = 1, level = 1; head < tail && tail <= vertices; ++level) {
    device.launch("expand", {tail - head}, {256},
                  {edge_starts, targets, levels, queue, queue_length, head, tail, level});
    head = tail;
    tail = device.download(queue_length)[0];
  }
  return device.download(levels);
}

void run(Job& job) {
  std::optional<SparseMatrix> input = job.load_input();
  const SparseMatrix graph = input ? std::move(*input) : random_graph(job.size());
  const int vertices = graph.rows();
  if (graph.column_count != vertices) {
    fail("the matrix has %d rows and %d columns, but that of a graph is square", vertices, graph.column_count);
  }
  const int source = choose_source(graph, job.option("--source"));
  std::vector<int> expected(vertices, unreached);
  expected[source] = 0;

  const auto levels = search_on_device(job, graph, source, expected);
  job.output("levels", levels);
  if (input) {
    job.report_count("edges", graph.entries());
    job.report_count("reached", vertices - std::ranges::count(levels, unreached));
  }

  search_on_host(graph, source, expected);
  for (int i = 0; i < vertices; ++i) job.expect("the level of vertex", graph.first_index + i, levels[i], expected[i]);
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  using namespace workload;
  const Option source{"--source", "the vertex to start from", not_given, 0, most_rows, "the first with an edge"};
  return run_workload(argc, argv, {"vertices", 1 << 17, most_rows, {}, {source}, ladder, true}, run);
}
