// The libraries that programs link, libcudart and libcuda, are fronts that need only the C library.
// So `heddle exec` can put them into every process of a program without changing what else that
// loads. The simulator itself comes in at the first call.
#pragma once

namespace heddle::cudart {

/// A function of libheddle_cuda.so. If that cannot be loaded, the process ends with a message.
[[gnu::visibility("hidden")]] void* find_in_runtime(const char* name);

}  // namespace heddle::cudart
