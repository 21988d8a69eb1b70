// nvcc's default is to link NVIDIA's runtime into the program, where Heddle cannot replace it.
#pragma once

#include <string>

#include "apps/cudart/shared/elf_file.hpp"

namespace heddle::cudart {

inline bool has_static_runtime(const ElfFile& file) {
  return !file.section(".nvFatBinSegment").empty() && !file.imports("__cudaRegisterFatBinary") &&
         file.section(".heddle_cudart").empty();
}

inline constexpr std::string_view kHowToRebuild =
    "rebuild it with -cudart shared, with 'heddle nvcc' in place of nvcc, or in CMake with "
    "-DCMAKE_CUDA_RUNTIME_LIBRARY=Shared";

inline std::string advice_on_static_runtime() {
  return "NVIDIA's CUDA runtime is linked into it statically and cannot be replaced; " +
         std::string(kHowToRebuild);
}

}  // namespace heddle::cudart
