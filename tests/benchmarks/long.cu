// Programs of over 100 million warp instructions, for scripts/benchmark-sampling. The first
// argument chooses one, and `large` after it makes that four to ten times as long. Each prints a
// hash of its results.
#include <cstdint>
#include <cstdio>
#include <map>
#include <string>

__device__ unsigned scramble(unsigned x) {
  x = (x ^ x >> 16) * 0x45d9f3bU;
  x = (x ^ x >> 16) * 0x45d9f3bU;
  return x ^ x >> 16;
}

__device__ unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <class T>
T* allocate(size_t count) {
  T* data = nullptr;
  cudaMallocManaged(&data, count * sizeof(T));
  for (size_t i = 0; i < count; ++i) data[i] = static_cast<T>(i * 2654435761U % 1000003 % 251);
  return data;
}

void print_hash(const void* data, size_t bytes) {
  cudaDeviceSynchronize();
  uint64_t hash = 0;
  for (size_t i = 0; i < bytes / 4; ++i) hash = hash * 31 + static_cast<const uint32_t*>(data)[i];
  std::printf("%016lx\n", hash);
}

// Regular: one launch of like blocks.

__global__ void multiply(const float* a, const float* b, float* c, int inner, int columns) {
  __shared__ float left[16][16];
  __shared__ float right[16][16];
  const int row = blockIdx.y * 16 + threadIdx.y;
  const int column = blockIdx.x * 16 + threadIdx.x;
  float sum = 0;
  for (int tile = 0; tile < inner; tile += 16) {
    left[threadIdx.y][threadIdx.x] = a[row * inner + tile + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(tile + threadIdx.y) * columns + column];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
  c[row * columns + column] = sum;
}

void matmul(bool is_large) {
  const int side = is_large ? 1600 : 1024;
  float* c = allocate<float>(side * side);
  multiply<<<dim3(side / 16, side / 16), dim3(16, 16)>>>(
      allocate<float>(side * side), allocate<float>(side * side), c, side, side);
  print_hash(c, side * side * 4);
}

// Irregular: blocks whose lengths differ a hundredfold.

__global__ void escape(int* steps, int side, int limit) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const float2 c = {column * 2.5f / side - 2, row * 2.5f / side - 1.25f};
  float2 z = {0, 0};
  int step = 0;
  for (; step < limit && z.x * z.x + z.y * z.y <= 4; ++step)
    z = {z.x * z.x - z.y * z.y + c.x, 2 * z.x * z.y + c.y};
  steps[row * side + column] = step;
}

void mandelbrot(bool is_large) {
  const int side = is_large ? 8192 : 2560;
  int* steps = allocate<int>(side * side);
  escape<<<dim3(side / 16, side / 16), dim3(16, 16)>>>(steps, side, 160);
  print_hash(steps, side * side * 4);
}

// Irregular: rounds over a graph with skewed degrees, most of whose edges are short.

__global__ void gather(const float* ranks, float* next, unsigned nodes) {
  const unsigned node = thread_index();
  const unsigned degree = 2 + 64 / (1 + scramble(node / 4) % 32);
  float sum = 0;
  for (unsigned edge = 0; edge < degree; ++edge) {
    const unsigned random = scramble(node * 67 + edge);
    sum += ranks[(node + (random % 16 == 0 ? random / 16 : random % 200)) % nodes];
  }
  next[node] = 0.15f + 0.85f * sum / degree;
}

void pagerank(bool is_large) {
  const unsigned nodes = is_large ? 1 << 18 : 1 << 17;
  float* ranks[] = {allocate<float>(nodes), allocate<float>(nodes)};
  for (int round = 0; round < (is_large ? 200 : 50); ++round)
    gather<<<nodes / 256, 256>>>(ranks[round % 2], ranks[1 - round % 2], nodes);
  print_hash(ranks[0], nodes * 4);
}

// Phased: the blocks of one launch compute, then stream, then count with atomics.

__global__ void change(const unsigned* in, unsigned* out, unsigned* bins, unsigned words) {
  const unsigned thread = thread_index();
  unsigned value = thread;
  if (blockIdx.x < gridDim.x / 2) {
    for (int i = 0; i < 100; ++i) value = scramble(value) + i;
  } else if (blockIdx.x < gridDim.x / 6 * 5) {
    for (int i = 0; i < 12; ++i) value = scramble(value + in[(thread + i * 1500032) % words]);
  } else {
    __shared__ unsigned counts[256];
    counts[threadIdx.x] = 0;
    __syncthreads();
    for (int i = 0; i < 30; ++i) atomicAdd(&counts[(value = scramble(value)) % 256], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
  }
  out[thread] = value;
}

void phases(bool is_large) {
  const unsigned blocks = is_large ? 96000 : 24000;
  constexpr unsigned kWords = 1 << 23;
  unsigned* out = allocate<unsigned>(blocks * 256);
  unsigned* bins = allocate<unsigned>(256);
  change<<<blocks, 256>>>(allocate<unsigned>(kWords), out, bins, kWords);
  print_hash(out, blocks * 256 * 4);
  print_hash(bins, 256 * 4);
}

// Many launches: the layers and updates of a small network.

__global__ void activate(float* values) { values[thread_index()] = tanhf(values[thread_index()]); }

__global__ void update(float* weights, const float* outputs, unsigned count) {
  weights[thread_index()] -= 0.01f * outputs[thread_index() % count];
}

void training(bool is_large) {
  constexpr int kBatch = 32;
  constexpr int kWidths[] = {128, 256, 64, 16};
  float* values[4];
  float* weights[3];
  for (int i = 0; i < 4; ++i) values[i] = allocate<float>(kBatch * kWidths[i]);
  for (int i = 0; i < 3; ++i) weights[i] = allocate<float>(kWidths[i] * kWidths[i + 1]);
  for (int step = 0; step < (is_large ? 2000 : 500); ++step) {
    for (int i = 0; i < 3; ++i) {
      const int outputs = kWidths[i + 1];
      multiply<<<dim3(outputs / 16, kBatch / 16), dim3(16, 16)>>>(
          values[i], weights[i], values[i + 1], kWidths[i], outputs);
      activate<<<kBatch * outputs / 128, 128>>>(values[i + 1]);
      update<<<kWidths[i] * outputs / 256, 256>>>(weights[i], values[i + 1], kBatch * outputs);
    }
  }
  print_hash(values[3], kBatch * kWidths[3] * 4);
}

// Many launches: one kernel, whose traffic changes with its stride and with the data.

__global__ void exchange(unsigned* keys, unsigned stride, unsigned run) {
  const unsigned pair = thread_index();
  const unsigned low = 2 * pair - (pair & (stride - 1));
  const unsigned a = keys[low];
  const unsigned b = keys[low + stride];
  if (a == b || (a < b) == ((low & run) == 0)) return;
  keys[low] = b;
  keys[low + stride] = a;
}

void sort(bool is_large) {
  const unsigned count = is_large ? 1 << 22 : 1 << 20;
  unsigned* keys = allocate<unsigned>(count);
  for (unsigned run = 2; run <= count; run *= 2) {
    for (unsigned stride = run / 2; stride > 0; stride /= 2)
      exchange<<<count / 512, 256>>>(keys, stride, run);
  }
  print_hash(keys, count * 4);
}

int main(int count, char** arguments) {
  const std::map<std::string, void (*)(bool)> programs = {
      {"matmul", matmul}, {"mandelbrot", mandelbrot}, {"pagerank", pagerank},
      {"phases", phases}, {"training", training},     {"sort", sort}};
  const bool is_large = count > 2 && arguments[2] == std::string("large");
  if (count > 1) return programs.at(arguments[1])(is_large), 0;
  for (const auto& [name, program] : programs) std::puts(name.c_str());
}
