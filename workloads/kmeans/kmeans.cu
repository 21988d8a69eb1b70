// kmeans: the nearest centre of each point. A thread walks along its own point once for each
// centre, so a warp needs 32 lines of L1 for as long as it runs, and warps evict each other's.
__global__ void kmeans(const float* points, const float* centres, int* nearest, int features,
                       int clusters) {
  const int point = blockIdx.x * blockDim.x + threadIdx.x;
  float least = 1e30f;
  int best = 0;
  for (int cluster = 0; cluster < clusters; ++cluster) {
    float distance = 0;
#pragma unroll 1
    for (int i = 0; i < features; ++i) {
      const float difference = points[point * features + i] - centres[cluster * features + i];
      distance += difference * difference;
    }
    if (distance < least) {
      least = distance;
      best = cluster;
    }
  }
  nearest[point] = best;
}
