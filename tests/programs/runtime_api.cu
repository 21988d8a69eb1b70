// The runtime's calls, checked against what CUDA documents. It expects gpu.sm_count=3.
#include <algorithm>
#include <cstring>
#include <numeric>
#include <thread>

#include "check.cuh"

using Ints = std::vector<int>;

__constant__ int factors[4] = {1, 2, 3, 4};
__device__ int total = 100;
__managed__ int visits = 5;

__global__ void add(int* data, int amount) { data[threadIdx.x] += amount; }

__global__ void use_symbols() {
  atomicAdd(&total, factors[threadIdx.x]);
  atomicAdd(&visits, 1);
}

__global__ void __launch_bounds__(128) reverse(int* data, int count) {
  extern __shared__ int tile[];
  for (int i = threadIdx.x; i < count; i += blockDim.x) tile[i] = data[i];
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += blockDim.x) data[i] = tile[count - 1 - i];
}

__global__ void spin(long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) __nanosleep(20);
}

struct Mixed {
  char small;
  double wide;
  short three[3];
};

__global__ void take_mixed(char first, Mixed mixed, double* out) {
  *out = first + mixed.small + mixed.wide + mixed.three[threadIdx.x + 2];
}

void host_memory() {
  int* pinned = nullptr;
  int* managed = nullptr;
  int* mapped = nullptr;
  int registered[2] = {30, 31};
  OK(cudaHostAlloc(&pinned, 8, cudaHostAllocMapped));
  OK(cudaMallocManaged(&managed, 8));
  OK(cudaHostRegister(registered, 8, cudaHostRegisterMapped));
  CHECK(cudaHostRegister(registered, 8, 0) == cudaErrorHostMemoryAlreadyRegistered);
  pinned[1] = 10;
  managed[1] = 20;
  for (int* host : {pinned, registered}) {
    OK(cudaHostGetDevicePointer(&mapped, host, 0));
    add<<<1, 2>>>(mapped, 1);
  }
  add<<<1, 2>>>(managed, 2);
  OK(cudaDeviceSynchronize());
  CHECK(pinned[1] == 11 && managed[1] == 22 && registered[1] == 32);

  const auto type_of = [](void* pointer) {
    cudaPointerAttributes attributes;
    OK(cudaPointerGetAttributes(&attributes, pointer));
    return attributes.type;
  };
  CHECK(type_of(pinned + 1) == cudaMemoryTypeHost && type_of(managed) == cudaMemoryTypeManaged);
  CHECK(type_of(upload(Ints{1})) == cudaMemoryTypeDevice);
  CHECK(cudaFree(pinned) == cudaErrorInvalidValue);
  OK(cudaFreeHost(pinned));
  OK(cudaFree(managed));
  OK(cudaHostUnregister(registered));
  CHECK(type_of(registered) == cudaMemoryTypeUnregistered);
}

void pitched_copies() {
  char* rows = nullptr;
  size_t pitch = 0;
  char text[] = "............";
  OK(cudaMallocPitch(&rows, &pitch, 3, 3));
  OK(cudaMemcpy2D(rows, pitch, "abc-def-ghi", 4, 3, 3, cudaMemcpyHostToDevice));
  OK(cudaMemset2D(rows + pitch + 1, pitch, 'x', 1, 2));
  OK(cudaMemcpy2D(text, 4, rows, pitch, 3, 3, cudaMemcpyDefault));
  CHECK(pitch % 256 == 0 && std::strcmp(text, "abc.dxf.gxi.") == 0);
  CHECK(cudaMemcpy2D(text, 2, rows, pitch, 3, 3, cudaMemcpyDefault) == cudaErrorInvalidPitchValue);

  cudaPitchedPtr box;
  OK(cudaMalloc3D(&box, make_cudaExtent(4, 3, 3)));
  OK(cudaMemset3D(box, '-', make_cudaExtent(4, 3, 3)));
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(text, 2, 2, 2);
  copy.dstPtr = box;
  copy.dstPos = make_cudaPos(1, 1, 1);
  copy.extent = make_cudaExtent(2, 2, 2);
  copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&copy));
  const auto last_row = download(static_cast<char*>(box.ptr) + 8 * box.pitch, 4);
  CHECK(std::memcmp(last_row.data(), "-f.-", 4) == 0);
}

void symbols_and_arguments() {
  const int ten = 10;
  int sum = 0;
  size_t bytes = 0;
  visits += 2;
  OK(cudaMemcpyToSymbol(factors, &ten, 4, 12));
  use_symbols<<<1, 4>>>();
  OK(cudaMemcpyFromSymbol(&sum, total, 4));
  OK(cudaGetSymbolSize(&bytes, factors));
  CHECK(sum == 116 && visits == 11 && bytes == 16);
  OK(cudaMemcpyFromSymbol(&sum, visits, 4));
  CHECK(sum == 11);
  CHECK(cudaMemcpyToSymbol(factors, &ten, 4, 16) == cudaErrorInvalidValue);
  CHECK(cudaMemcpyToSymbol(sum, &ten, 4) == cudaErrorInvalidSymbol);

  double* out = upload(std::vector<double>{0});
  take_mixed<<<1, 1>>>(1, Mixed{2, 0.5, {0, 0, 40}}, out);
  CHECK(download(out, 1)[0] == 43.5);
}

int attribute(cudaDeviceAttr which) {
  int value = -1;
  OK(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

void streams_and_events() {
  cudaStream_t stream;
  cudaEvent_t start, end;
  float milliseconds = 0;
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&end));
  CHECK(cudaEventElapsedTime(&milliseconds, start, end) == cudaErrorInvalidResourceHandle);
  const auto cycles_of = [&](long long wanted) {
    OK(cudaEventRecord(start, stream));
    spin<<<1, 1, 0, stream>>>(wanted);
    OK(cudaEventRecord(end, stream));
    OK(cudaStreamWaitEvent(cudaStreamPerThread, end));
    OK(cudaEventSynchronize(end));
    OK(cudaEventElapsedTime(&milliseconds, start, end));
    return milliseconds * attribute(cudaDevAttrClockRate);
  };
  cycles_of(1000);
  const float more = cycles_of(101000) - cycles_of(1000);
  CHECK(more > 99000 && more < 101000);

  cudaMemPool_t pool;
  int* pooled = nullptr;
  OK(cudaDeviceGetDefaultMemPool(&pool, 0));
  OK(cudaMallocFromPoolAsync(&pooled, 4, pool, stream));
  OK(cudaMemsetAsync(pooled, 1, 4, stream));
  CHECK(download(pooled, 1)[0] == 0x01010101);
  OK(cudaFreeAsync(pooled, stream));

  int called = 0;
  OK(cudaLaunchHostFunc(stream, [](void* flag) { ++*static_cast<int*>(flag); }, &called));
  OK(cudaStreamSynchronize(stream));
  CHECK(called == 1);
  OK(cudaStreamDestroy(stream));
  CHECK(cudaStreamSynchronize(stream) == cudaErrorInvalidResourceHandle);
}

void properties_and_occupancy() {
  struct {
    cudaDeviceProp p;
    int fence = 7;
  } guarded;
  const cudaDeviceProp& p = guarded.p;
  OK(cudaGetDeviceProperties(&guarded.p, 0));
  CHECK(guarded.fence == 7 && p.multiProcessorCount == 3 && p.warpSize == 32 && p.major == 7);
  CHECK(p.maxGridSize[1] == 65535 && p.sharedMemPerBlock == 49152 && p.totalConstMem == 65536);
  CHECK(p.l2CacheSize == attribute(cudaDevAttrL2CacheSize) && p.memoryBusWidth == 4096);
  CHECK(p.maxThreadsPerMultiProcessor == 2048 && p.regsPerMultiprocessor == 65536);
  CHECK(p.sharedMemPerBlockOptin == 98304 && p.maxBlocksPerMultiProcessor == 32);
  CHECK(p.managedMemory && p.cooperativeLaunch && p.memoryPoolsSupported && !p.clusterLaunch);
  CHECK(attribute(cudaDevAttrMultiProcessorCount) == 3);

  cudaFuncAttributes function;
  int blocks = 0;
  OK(cudaFuncGetAttributes(&function, reverse));
  CHECK(function.maxThreadsPerBlock == 128 && function.ptxVersion == 75 && function.numRegs > 0);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, reverse, 128, 20000));
  CHECK(blocks == 4);

  Ints values(15000);
  std::iota(values.begin(), values.end(), 0);
  int* data = upload(values);
  reverse<<<1, 128, 60000>>>(data, 15000);
  CHECK(cudaGetLastError() == cudaErrorInvalidValue);
  OK(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000));
  reverse<<<1, 128, 60000>>>(data, 15000);
  std::reverse(values.begin(), values.end());
  CHECK(download(data, 15000) == values);
}

void errors() {
  int* data = upload(Ints{1, 2});
  int host[3];
  void* huge = nullptr;
  add<<<1, 2000>>>(data, 1);
  CHECK(cudaPeekAtLastError() == cudaErrorInvalidConfiguration);
  CHECK(cudaGetLastError() == cudaErrorInvalidConfiguration && cudaGetLastError() == cudaSuccess);
  CHECK(cudaMemcpy(host, data, 12, cudaMemcpyDeviceToHost) == cudaErrorInvalidValue);
  CHECK(cudaMemcpy(host, data, 4, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
  CHECK(cudaMalloc(&huge, size_t{1} << 50) == cudaErrorMemoryAllocation);
  CHECK(cudaSetDevice(1) == cudaErrorInvalidDevice);
  OK(cudaFree(data));
  CHECK(cudaFree(data) == cudaErrorInvalidValue && cudaMemset(data, 0, 4) == cudaErrorInvalidValue);
  cudaIpcMemHandle_t handle;
  for (int i = 0; i < 2; ++i) CHECK(cudaIpcGetMemHandle(&handle, data) == cudaErrorNotSupported);
  CHECK(std::strcmp(cudaGetErrorName(cudaGetLastError()), "cudaErrorNotSupported") == 0);
}

void threads() {
  std::vector<std::thread> workers;
  int* data = upload(Ints(4));
  for (int i = 0; i < 4; ++i) {
    workers.emplace_back([=] {
      for (int round = 0; round < 5; ++round) add<<<1, 1, 0, cudaStreamPerThread>>>(data + i, i);
      cudaStreamSynchronize(cudaStreamPerThread);
      cudaSetDevice(9);  // An error belongs to its own thread.
    });
  }
  for (std::thread& worker : workers) worker.join();
  CHECK(download(data, 4) == Ints({0, 5, 10, 15}) && cudaGetLastError() == cudaSuccess);
}

int main() {
  for (auto part : {host_memory, pitched_copies, symbols_and_arguments, streams_and_events,
                    properties_and_occupancy, errors, threads}) {
    part();
    cudaGetLastError();
  }
  return verdict();
}
