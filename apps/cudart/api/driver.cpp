// A call has reached the driver, which is not simulated. What the user can do about it depends on
// who called: the program itself, one of NVIDIA's libraries, or a copy of NVIDIA's runtime.
#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <filesystem>

#include "apps/cudart/runtime.hpp"
#include "apps/cudart/shared/elf_file.hpp"
#include "apps/cudart/shared/static_runtime.hpp"
#include "support/mapped_file.hpp"

namespace heddle::cudart {
namespace {

struct ClosedLibrary {
  std::string_view file;  ///< How its name starts.
  std::string_view name;
};

constexpr auto kClosedLibraries = std::to_array<ClosedLibrary>({{"libcublas", "cuBLAS"},
                                                                {"libcudnn", "cuDNN"},
                                                                {"libcufft", "cuFFT"},
                                                                {"libcufile", "cuFile"},
                                                                {"libcupti", "CUPTI"},
                                                                {"libcurand", "cuRAND"},
                                                                {"libcusolver", "cuSOLVER"},
                                                                {"libcusparse", "cuSPARSE"},
                                                                {"libcutensor", "cuTENSOR"},
                                                                {"libnccl", "NCCL"},
                                                                {"libnpp", "NPP"},
                                                                {"libnvjpeg", "nvJPEG"}});

/// The library that holds the code at `address`, or "" for the program.
std::string library_at(const void* address) {
  Dl_info unused{};
  link_map* object = nullptr;
  dladdr1(address, &unused, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  return object != nullptr ? object->l_name : "";
}

struct Diagnosis {
  std::string message;
  bool is_static_runtime = false;
};

Diagnosis diagnose(const std::string& path, std::string_view function) {
  const std::string file = std::filesystem::path(path).filename();
  for (const auto& [start, name] : kClosedLibraries) {
    if (file.starts_with(start))
      return {
          fmt::format("{} is not simulated, as it needs NVIDIA's driver; its calls fail", name)};
  }
  if (file.starts_with("libcudart")) {
    return {
        fmt::format("the program has loaded NVIDIA's own {}; Heddle stands in only for "
                    "libcudart.so.12 and libcudart.so.13, where they are loaded by those names",
                    file)};
  }
  const MappedFile mapping(path);
  const ElfFile code(mapping.bytes());
  if (!code.imports(function) && has_static_runtime(code))
    return {fmt::format("{}: {}", file, advice_on_static_runtime()), true};
  return {fmt::format("{} calls the driver API, which is not simulated; those calls fail", file)};
}

}  // namespace

CUDA_API void heddleRefuseDriverCall(const char* function, const void* caller) {
  // Before the runtime's lock: a library's constructor may hold the loader's and wait for that one.
  const std::string library = library_at(caller);
  bool is_hopeless = false;
  call(Reach::host, [&](Runtime& runtime) {
    const Diagnosis diagnosis = diagnose(
        library.empty() ? std::filesystem::read_symlink("/proc/self/exe").string() : library,
        function);
    runtime.reporter().reject(InputError(diagnosis.message));
    is_hopeless = library.empty() && diagnosis.is_static_runtime;
  });
  // None of such a program's kernels can run, so it stops as if `heddle exec` had looked into it.
  if (is_hopeless) end_process(kExitBadInput);
}

}  // namespace heddle::cudart
