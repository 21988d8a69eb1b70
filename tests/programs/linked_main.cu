// With linked_part.cu, a program whose device code is linked from two files (-rdc).
#include "check.cuh"

extern __device__ int counter;
extern __device__ int scaled(int value);

__global__ void use_part(int* out) { out[threadIdx.x] = scaled(threadIdx.x); }

int main() {
  int* out = upload(std::vector<int>(3));
  int calls = 0;
  use_part<<<1, 3>>>(out);
  OK(cudaMemcpyFromSymbol(&calls, counter, sizeof calls));
  CHECK(download(out, 3) == std::vector<int>({0, 7, 14}) && calls == 3);
  return verdict();
}
