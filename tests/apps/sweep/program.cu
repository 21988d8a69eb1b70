// A program for sweeps. Most modes launch a kernel of one instruction, so that a row's
// warp_instructions is the number that the program got from its input. It checks no status.
#include <dirent.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

__global__ void nothing() {}

__global__ void needs_40_kib(float* out) {
  __shared__ float words[10240];
  words[threadIdx.x * 320] = 1;
  __syncthreads();
  out[threadIdx.x] = words[threadIdx.x];
}

__global__ void store(float* out, int offset) { out[threadIdx.x + offset] = 1; }
__global__ void load(float* out, int offset) { out[threadIdx.x] = out[threadIdx.x + offset]; }

void launch(int times) {
  for (int i = 0; i < times; ++i) nothing<<<1, 32>>>();
  cudaDeviceSynchronize();
}

int number_in(const char* path, const char* mode) {
  int number = 1;
  if (FILE* file = fopen(path, mode)) fscanf(file, "%d", &number);
  return number;
}

int files_in(const char* path) {
  int files = 0;
  DIR* folder = opendir(path);
  while (const dirent* entry = readdir(folder)) files += entry->d_name[0] != '.';
  return files;
}

int main(int, char** argv) {
  const std::string mode = argv[1];
  if (mode.rfind("--input=", 0) == 0) launch(number_in(argv[1] + 8, "r"));
  if (mode == "times") launch(atoi(argv[2]));
  if (mode == "settings") launch(number_in("settings.txt", "r+"));
  if (mode == "folder") launch(files_in(argv[2]));
  if (mode == "library") launch(((int (*)())dlsym(dlopen(argv[2], RTLD_NOW), "number"))());
  if (mode == "variable") {
    const std::string name = {'C', 'O', 'U', 'N', char(*argv[2])};  // No text of the run has it.
    launch(getenv(name.c_str()) ? atoi(getenv(name.c_str())) : 1);
  }
  if (mode == "workers") {
    for (int times : {10, 100}) {
      if (fork() == 0) return launch(times), 0;
    }
    while (wait(nullptr) > 0) continue;
  }
  if (mode != "large" && mode != "store" && mode != "load") return 0;
  float* buffer;
  cudaMalloc(&buffer, 128);
  launch(1);
  if (mode == "large") needs_40_kib<<<1, 32>>>(buffer);
  if (mode == "store") store<<<1, 32>>>(buffer, 32);
  if (mode == "load") load<<<1, 32>>>(buffer, 32);
  cudaDeviceSynchronize();
}
