// stencil: a step of heat diffusion on a square plate. A block stages its tile and a one-cell rim
// in shared memory, so each cell is read from global memory about once rather than five times.
constexpr int kTile = 16;

__global__ void diffuse(const float* heat, float* next, int side) {
  __shared__ float tile[kTile + 2][kTile + 2];
  for (int i = threadIdx.y * kTile + threadIdx.x; i < (kTile + 2) * (kTile + 2);
       i += kTile * kTile) {
    const int row = i / (kTile + 2);
    const int column = i % (kTile + 2);
    // The edges are insulated: a cell outside the plate is as warm as the nearest one inside.
    const int y = min(max(int(blockIdx.y) * kTile + row - 1, 0), side - 1);
    const int x = min(max(int(blockIdx.x) * kTile + column - 1, 0), side - 1);
    tile[row][column] = heat[y * side + x];
  }
  __syncthreads();

  const int y = threadIdx.y + 1;
  const int x = threadIdx.x + 1;
  const float around = tile[y - 1][x] + tile[y + 1][x] + tile[y][x - 1] + tile[y][x + 1];
  next[(blockIdx.y * kTile + threadIdx.y) * side + blockIdx.x * kTile + threadIdx.x] =
      0.5f * tile[y][x] + 0.125f * around;
}
