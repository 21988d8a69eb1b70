// The program behind capture/. One of its buffers holds a text of numbers, and one a pointer.
#include <cstring>

__constant__ int base = 10;

struct Job {
  const char* text;
  int* values;
};

__global__ void parse(const Job* job) {
  const char* digits = job->text + 3 * threadIdx.x;
  job->values[threadIdx.x] = (digits[0] - '0') * base + digits[1] - '0';
}

int main() {
  char* text = nullptr;
  int* values = nullptr;
  Job* job = nullptr;
  cudaMallocManaged(&text, 12);
  cudaMallocManaged(&values, 16);
  cudaMallocManaged(&job, sizeof(Job));
  std::memcpy(text, "12 34 56 78\n", 12);
  *job = {text, values};
  parse<<<1, 4>>>(job);
  cudaDeviceSynchronize();
  return values[3] == 78 ? 0 : 1;
}
