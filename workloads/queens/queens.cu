// queens: counts the ways to place n queens that do not attack each other. A thread takes one
// choice for the first three rows and searches the rest by recursion, so the lanes of a warp part
// at every level and many have nothing to do at all.

// The masks are the squares of the next row that are attacked from above, from the left and from
// the right.
__device__ __noinline__ int completions(unsigned board, unsigned above, unsigned left,
                                        unsigned right) {
  if (above == board) return 1;
  int count = 0;
  for (unsigned open = board & ~(above | left | right); open != 0; open &= open - 1) {
    const unsigned queen = open & -open;
    count += completions(board, above | queen, (left | queen) >> 1, (right | queen) << 1);
  }
  return count;
}

__global__ void queens(int n, int* counts) {
  const int choice = blockIdx.x * blockDim.x + threadIdx.x;
  if (choice >= n * n * n) return;
  unsigned above = 0, left = 0, right = 0;
  bool is_legal = true;
  for (int row = 0, rest = choice; row < 3; ++row, rest /= n) {
    const unsigned queen = 1u << rest % n;
    is_legal &= (queen & (above | left | right)) == 0;
    above |= queen;
    left = (left | queen) >> 1;
    right = (right | queen) << 1;
  }
  counts[choice] = is_legal ? completions((1u << n) - 1, above, left, right) : 0;
}
