// tensor_gemm: C = A B on tensor cores, from halves to floats. A block of four warps stages slices
// of A and B in shared memory, and each warp keeps a 32 x 32 part of C in four fragments.
#include <cuda_fp16.h>
#include <mma.h>

namespace wmma = nvcuda::wmma;

constexpr int kTile = 64;
constexpr int kSlice = 32;
constexpr int kPitch = kSlice + 8;  // The padding spreads a fragment's rows over the banks.

// A is stored by rows and B by columns, so both are copied in the same way.
__device__ void stage(half (*slice)[kPitch], const half* first, int side) {
  for (int i = threadIdx.x; i < kTile * kSlice / 8; i += blockDim.x) {
    const int line = i / (kSlice / 8);
    const int along = i % (kSlice / 8) * 8;
    *reinterpret_cast<int4*>(&slice[line][along]) =
        *reinterpret_cast<const int4*>(first + line * side + along);
  }
}

__global__ void tensor_gemm(const half* a, const half* b, float* c, int side) {
  __shared__ __align__(32) half a_slice[kTile][kPitch];
  __shared__ __align__(32) half b_slice[kTile][kPitch];
  const int top = threadIdx.x / 64 * 32;
  const int left = threadIdx.x / 32 % 2 * 32;

  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[4];
  for (auto& sum : sums) wmma::fill_fragment(sum, 0);
  for (int start = 0; start < side; start += kSlice) {
    stage(a_slice, a + blockIdx.y * kTile * side + start, side);
    stage(b_slice, b + blockIdx.x * kTile * side + start, side);
    __syncthreads();
    for (int k = 0; k < kSlice; k += 16) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> rows[2];
      wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> columns[2];
      for (int i = 0; i < 2; ++i) {
        wmma::load_matrix_sync(rows[i], &a_slice[top + 16 * i][k], kPitch);
        wmma::load_matrix_sync(columns[i], &b_slice[left + 16 * i][k], kPitch);
      }
      for (int i = 0; i < 4; ++i) wmma::mma_sync(sums[i], rows[i / 2], columns[i % 2], sums[i]);
    }
    __syncthreads();
  }

  float* corner = c + (blockIdx.y * kTile + top) * side + blockIdx.x * kTile + left;
  for (int i = 0; i < 4; ++i)
    wmma::store_matrix_sync(corner + i / 2 * 16 * side + i % 2 * 16, sums[i], side,
                            wmma::mem_row_major);
}
