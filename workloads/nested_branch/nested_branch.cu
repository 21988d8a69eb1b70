// nested_branch: a lesson in divergence. One warp splits in halves, each half splits again, and the
// four quarters meet at the end. Watch it with:
//   heddle run nested_branch --config minimal --trace masks
#include <cstdio>

// Marks that this thread came by. The assembly keeps the compiler from merging the marks of two
// sides into one store, which would leave no branch to watch.
template <int Place>
__device__ void visit(int* mine) {
  asm volatile("st.u32 [%0+%1], 1;" ::"l"(mine), "n"(Place * 32 * 4) : "memory");
}

__global__ void nested_branch(int* visits) {
  unsigned thread = threadIdx.x;
  int* mine = visits + thread;
  visit<0>(mine);
  if (thread < 16) {
    visit<1>(mine);
    if (thread < 8) {
      visit<2>(mine);
    } else {
      visit<3>(mine);
    }
  } else {
    visit<4>(mine);
    if (thread < 24) {
      visit<5>(mine);
    } else {
      visit<6>(mine);
    }
  }
  visit<7>(mine);
}

int main() {
  const unsigned want[8] = {0xffffffff, 0x0000ffff, 0x000000ff, 0x0000ff00,
                            0xffff0000, 0x00ff0000, 0xff000000, 0xffffffff};
  int got[8][32], *visits;
  cudaMalloc(&visits, sizeof got);
  cudaMemset(visits, 0, sizeof got);
  nested_branch<<<1, 32>>>(visits);
  cudaMemcpy(got, visits, sizeof got, cudaMemcpyDeviceToHost);

  int bad = 0;
  for (int place = 0; place < 8; place++)
    for (int thread = 0; thread < 32; thread++)
      bad += got[place][thread] != int(want[place] >> thread & 1);
  printf("%s (%d mismatches)\n", bad ? "FAIL" : "PASS", bad);
  return bad != 0;
}
