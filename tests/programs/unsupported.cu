// One kernel runs and one cannot load. The program takes no notice, and exits with 0.

__global__ void plain(float* out) { *out = 1; }
__global__ void sample(float* out, cudaTextureObject_t texture) {
  *out = tex1Dfetch<float>(texture, 0);
}

int main() {
  float* out;
  cudaMalloc(&out, sizeof *out);
  plain<<<1, 1>>>(out);
  sample<<<1, 1>>>(out, 0);
}
