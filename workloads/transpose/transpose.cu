// transpose: a lesson in bank conflicts. Both kernels turn tiles round in shared memory, so that
// global reads and writes coalesce. In the first a tile's column lies in one bank, and reading it
// takes 32 passes. One word of padding in each row spreads the column over all the banks.
constexpr int kTile = 32;

template <int kPitch>
__device__ void transpose(const float* in, float* out, int side) {
  __shared__ float tile[kTile][kPitch];
  const int x = threadIdx.x;
  for (int y = threadIdx.y; y < kTile; y += blockDim.y)
    tile[y][x] = in[(blockIdx.y * kTile + y) * side + blockIdx.x * kTile + x];
  __syncthreads();
  for (int y = threadIdx.y; y < kTile; y += blockDim.y)
    out[(blockIdx.x * kTile + y) * side + blockIdx.y * kTile + x] = tile[x][y];
}

__global__ void transpose_conflicting(const float* in, float* out, int side) {
  transpose<kTile>(in, out, side);
}

__global__ void transpose_padded(const float* in, float* out, int side) {
  transpose<kTile + 1>(in, out, side);
}
