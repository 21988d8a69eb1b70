// spmv: y = A*x, CSR, one thread per row. 64K rows of 1..15 entries in random columns.
#include <cstdio>
#include <vector>

__global__ void spmv(const int* row_start, const int* col, const float* val, const float* x,
                     float* y) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int j = row_start[row]; j < row_start[row + 1]; j++) sum += val[j] * x[col[j]];
  y[row] = sum;
}

static unsigned next_random() {
  static unsigned state = 1;
  state = state * 1664525u + 1013904223u;
  return state >> 16;
}

template <class T>
T* to_device(const std::vector<T>& v) {
  T* p;
  cudaMalloc(&p, v.size() * sizeof(T));
  cudaMemcpy(p, v.data(), v.size() * sizeof(T), cudaMemcpyHostToDevice);
  return p;
}

int main() {
  const int n = 1 << 16;
  std::vector<int> row_start(1, 0), col;
  std::vector<float> val, x(n), y(n);
  for (int r = 0; r < n; r++) {
    x[r] = r % 17;  // small integers: exact in float
    for (int k = 1 + next_random() % 15; k > 0; k--) {
      col.push_back(next_random() % n);
      val.push_back(next_random() % 9);
    }
    row_start.push_back(col.size());
  }

  int *drow = to_device(row_start), *dcol = to_device(col);
  float *dval = to_device(val), *dx = to_device(x), *dy = to_device(y);
  spmv<<<n / 256, 256>>>(drow, dcol, dval, dx, dy);
  cudaMemcpy(y.data(), dy, n * sizeof(float), cudaMemcpyDeviceToHost);

  int bad = 0;
  for (int r = 0; r < n; r++) {
    float sum = 0;
    for (int j = row_start[r]; j < row_start[r + 1]; j++) sum += val[j] * x[col[j]];
    bad += y[r] != sum;
  }
  printf("%s (%d mismatches)\n", bad ? "FAIL" : "PASS", bad);
  return bad != 0;
}
