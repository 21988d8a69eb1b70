// photons: a Monte Carlo walk. At each step a photon is absorbed, scattered or reflected by chance,
// so every warp runs every side of the branch with few lanes, and ever fewer photons are left. The
// arithmetic is on integers, so that the result is exact.
__device__ unsigned next(unsigned& state) { return (state = state * 1664525u + 1013904223u) >> 8; }

__global__ void photons(unsigned* places, int steps) {
  const unsigned photon = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned state = photon * photon * 2654435761u;
  unsigned place = 0;
  for (int step = 0; step < steps; ++step) {
    const unsigned event = next(state) >> 20;
    if (event == 0) break;
    if (event < 10) {
      for (int i = 0; i < 6; ++i) place += next(state) % 1021 * (place % 7 + 1);
    } else {
      for (int i = 0; i < 6; ++i) place ^= (place >> 3) + next(state) / 11;
    }
  }
  places[photon] = place;
}
