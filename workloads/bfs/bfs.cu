// bfs: one level of a breadth-first search over a graph in compressed rows. Each unreached vertex
// looks for a neighbour in the last level, so lanes loop for very different times and gather from
// all over memory. Reading one array and writing another keeps the search free of races.
__global__ void bfs_level(const int* first_edge, const int* neighbours, const int* depth,
                          int* next_depth, int level) {
  const int vertex = blockIdx.x * blockDim.x + threadIdx.x;
  int mine = depth[vertex];
  for (int edge = first_edge[vertex]; mine < 0 && edge < first_edge[vertex + 1]; ++edge) {
    if (depth[neighbours[edge]] == level - 1) mine = level;
  }
  next_depth[vertex] = mine;
}
