// The other half of linked_main.cu.
__device__ int counter;
__constant__ int factor = 7;

__device__ int scaled(int value) {
  atomicAdd(&counter, 1);
  return factor * value;
}
