// The host builds a binary search tree and a kernel looks keys up in it: in place, or in a flattened copy.
#include <algorithm>
#include <array>
#include <memory>

#include "workloads/harness/host.hpp"
#include "workloads/harness/job.hpp"

namespace workload {
namespace {

using Words = std::vector<std::uint32_t>;
constexpr int group = 256;

struct Node {
  std::array<Node*, 2> children;
  std::uint32_t key;
  std::uint32_t value;
};

struct FlatNode {
  std::array<int, 2> children;  // -1 for none
  std::uint32_t key;
  std::uint32_t value;
};

// The tree holds even keys only, so an odd one is not found.
std::uint32_t value_of(std::uint32_t key) { return key % 2 == 0 ? key / 2 + 1 : 0; }

struct Problem {
  Words stored;
  Words sought;
};

Problem make_problem(int nodes, int searches) {
  Random random;
  Problem problem{random.words(nodes), Words(searches)};
  for (std::uint32_t& key : problem.stored) key &= ~1U;
  for (std::uint32_t& key : problem.sought) {
    key = problem.stored[random.below(nodes)];
    if (random.below(4) == 0) ++key;
  }
  return problem;
}

template <typename Allocate>
Node* build_tree(const Words& keys, Allocate allocate) {
  Node* root = nullptr;
  for (const std::uint32_t key : keys) {
    Node** link = &root;
    while (*link != nullptr && (*link)->key != key) link = &(*link)->children[key > (*link)->key ? 1 : 0];
    if (*link != nullptr) continue;
    *link = allocate();
    **link = {{}, key, value_of(key)};
  }
  return root;
}

// A tree as any program would make it, each node from the heap.
struct HeapTree {
  explicit HeapTree(const Words& keys)
      : root(build_tree(keys, [this] { return nodes.emplace_back(std::make_unique<Node>()).get(); })) {}

  std::vector<std::unique_ptr<Node>> nodes;
  Node* root;
};

int flatten(const Node* node, std::vector<FlatNode>& flat) {
  if (node == nullptr) return -1;
  const int index = static_cast<int>(flat.size());
  flat.emplace_back();
  const std::array children{flatten(node->children[0], flat), flatten(node->children[1], flat)};
  flat[index] = {children, node->key, node->value};
  return index;
}

// Each way of searching is timed from when the host has its tree until it has the answers.
Stopwatch begin_search(Device& device) {
  device.begin_region("search");
  return {};
}

void conclude(Job& job, Device& device, const char* test, const Stopwatch& stopwatch, const Problem& problem,
              std::span<const std::uint32_t> values) {
  job.report(test, stopwatch.nanoseconds() / 1000, "us");
  device.end_region("search");
  job.output(test, Words(values.begin(), values.end()));
  for (std::size_t i = 0; i < values.size(); ++i) job.expect(test, i, values[i], value_of(problem.sought[i]));
}

void search_heap(Job& job, Device& device, const Problem& problem) {
  const HeapTree tree(problem.stored);
  const int count = static_cast<int>(problem.sought.size());
  Words values(count);
  const Stopwatch stopwatch = begin_search(device);
  device.launch("search_linked", {count}, {group}, {tree.root, problem.sought.data(), count, values.data()});
  device.finish();
  conclude(job, device, "system", stopwatch, problem, values);
}

void search_shared(Job& job, Device& device, const Problem& problem, const char* test, Sharing sharing) {
  const int count = static_cast<int>(problem.sought.size());
  const auto nodes = device.share<Node>(problem.stored.size(), sharing);
  const auto keys = device.share<std::uint32_t>(count, sharing);
  const auto values = device.share<std::uint32_t>(count, sharing);
  const Node* root = build_tree(problem.stored, [next = nodes.data()]() mutable { return next++; });
  std::ranges::copy(problem.sought, keys.begin());

  const Stopwatch stopwatch = begin_search(device);
  if (sharing == Sharing::coarse) {
    for (const auto bytes : {as_bytes(nodes), as_bytes(keys), as_bytes(values)}) device.unmap(bytes);
  }
  device.launch("search_linked", {count}, {group}, {root, keys.data(), count, values.data()});
  if (sharing == Sharing::coarse) device.map(as_bytes(values));
  device.finish();
  conclude(job, device, test, stopwatch, problem, values);
}

void search_copy(Job& job, Device& device, const Problem& problem) {
  const HeapTree tree(problem.stored);
  const int count = static_cast<int>(problem.sought.size());
  const auto buffer = device.allocate<std::uint32_t>(count);
  const Stopwatch stopwatch = begin_search(device);
  std::vector<FlatNode> flat;
  flat.reserve(tree.nodes.size());
  flatten(tree.root, flat);
  device.launch("search_flat", {count}, {group}, {device.send(flat), device.send(problem.sought), count, buffer});
  conclude(job, device, "copied", stopwatch, problem, device.download(buffer));
}

void run(Job& job) {
  const Problem problem = make_problem(job.size(), job.option("--searches"));
  Device device(kernel_source, opencl_c_2());
  if (job.wants("system", device, Sharing::system)) search_heap(job, device, problem);
  if (job.wants("fine", device, Sharing::fine)) search_shared(job, device, problem, "fine", Sharing::fine);
  if (job.wants("coarse", device, Sharing::coarse)) search_shared(job, device, problem, "coarse", Sharing::coarse);
  if (job.wants("copied")) search_copy(job, device, problem);
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  const workload::Option searches{"--searches", "keys to look up", 8192, 1, 1 << 26};
  return workload::run_workload(
      argc, argv, {"nodes", 1 << 15, 1 << 25, {"system", "fine", "coarse", "copied"}, {searches}}, workload::run);
}
