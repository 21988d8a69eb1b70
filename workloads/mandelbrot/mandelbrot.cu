// mandelbrot: the steps that each point takes to escape. Neighbours agree far from the set's edge
// and differ wildly on it, so a warp runs as long as its slowest lane. Every rounding is spelled
// out, because one different last bit can change a count.
__global__ void mandelbrot(int* steps, int side, int limit) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const float pitch = 2.5f / side;
  const float cx = fmaf(column, pitch, -2.0f);
  const float cy = fmaf(row, pitch, -1.25f);
  float x = 0;
  float y = 0;
  int step = 0;
  for (; step < limit && fmaf(x, x, y * y) <= 4; ++step) {
    const float next_x = fmaf(x, x, fmaf(-y, y, cx));
    y = fmaf(2 * x, y, cy);
    x = next_x;
  }
  steps[row * side + column] = step;
}
