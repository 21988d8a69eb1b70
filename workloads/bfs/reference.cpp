#include "workloads/reference.hpp"

#include <queue>

namespace heddle::workloads {
namespace {

constexpr int kVertices = 16384;

/// Each vertex joins three earlier ones, and prefers the earliest, so that a few become hubs.
std::vector<std::vector<int>> make_graph() {
  std::vector<std::vector<int>> graph(kVertices);
  Random random;
  for (int vertex = 1; vertex < kVertices; ++vertex) {
    for (int edge = 0; edge < 3; ++edge) {
      const int limit = 1 + static_cast<int>((random.next() >> 8) % vertex);
      const int other = static_cast<int>((random.next() >> 8) % limit);
      graph[vertex].push_back(other);
      graph[other].push_back(vertex);
    }
  }
  return graph;
}

void compute(const Folder& folder) {
  const auto graph = make_graph();
  std::vector<int> first_edge{0};
  std::vector<int> neighbours;
  for (const std::vector<int>& row : graph) {
    neighbours.insert(neighbours.end(), row.begin(), row.end());
    first_edge.push_back(static_cast<int>(neighbours.size()));
  }
  folder.write("first_edge.bin", first_edge);
  folder.write("neighbours.bin", neighbours);

  std::vector<int> depth(kVertices, -1);
  depth.back() = 0;
  folder.write("start.bin", depth);
  for (std::queue<int> queue({kVertices - 1}); !queue.empty(); queue.pop()) {
    for (const int other : graph[queue.front()]) {
      if (depth[other] >= 0) continue;
      depth[other] = depth[queue.front()] + 1;
      queue.push(other);
    }
  }
  folder.write("depth.bin", depth);
}

const Reference kReference{"bfs", compute};

}  // namespace
}  // namespace heddle::workloads
