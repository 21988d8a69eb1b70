// The app.cu of the manual: five launches of `walk`, and then eight of `reduce`.

__global__ void walk(int* data) { data[threadIdx.x] += 1; }
__global__ void reduce(const int* data, int* sum) { atomicAdd(sum, data[threadIdx.x]); }

int main() {
  int* data;
  cudaMalloc(&data, 33 * sizeof(int));
  cudaMemset(data, 0, 33 * sizeof(int));
  for (int i = 0; i < 5; ++i) walk<<<1, 32>>>(data);
  for (int i = 0; i < 8; ++i) reduce<<<1, 32>>>(data, data + 32);
  int sum = 0;
  cudaMemcpy(&sum, data + 32, sizeof sum, cudaMemcpyDeviceToHost);
  return sum == 5 * 32 * 8 ? 0 : 1;
}
