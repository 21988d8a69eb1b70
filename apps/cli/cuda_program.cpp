#include "apps/cli/cuda_program.hpp"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "apps/cudart/shared/fat_binary.hpp"
#include "runtime/bundled.hpp"
#include "support/file.hpp"

namespace heddle::cli {
namespace {

using cudart::FatBinary;
using cudart::read_at;

constexpr uint64_t kMaxProgramBytes = uint64_t{16} << 30;
constexpr std::string_view kAdvice =
    "rebuild it with -cudart shared, or use 'heddle nvcc' in place of nvcc";

std::string_view string_at(std::string_view table, uint64_t offset) {
  table.remove_prefix(std::min<uint64_t>(offset, table.size()));
  return table.substr(0, table.find('\0'));
}

/// The sections of a 64-bit ELF file by name.
class Sections {
 public:
  explicit Sections(std::string_view file) {
    const auto header = read_at<Elf64_Ehdr>(file, 0);
    const auto section = [&](unsigned index) {
      return read_at<Elf64_Shdr>(file, header.e_shoff + index * sizeof(Elf64_Shdr));
    };
    const auto contents = [&](const Elf64_Shdr& entry) {
      return file.substr(std::min<uint64_t>(entry.sh_offset, file.size()), entry.sh_size);
    };
    for (unsigned index = 0; index < header.e_shnum; ++index) {
      const std::string_view name =
          string_at(contents(section(header.e_shstrndx)), section(index).sh_name);
      by_name_[name] = contents(section(index));
    }
  }

  std::string_view operator[](std::string_view name) const {
    const auto found = by_name_.find(name);
    return found != by_name_.end() ? found->second : std::string_view();
  }

  /// The needed library whose name starts so, or "".
  std::string needed(std::string_view prefix) const {
    const std::string_view entries = (*this)[".dynamic"];
    for (size_t at = 0; at + sizeof(Elf64_Dyn) <= entries.size(); at += sizeof(Elf64_Dyn)) {
      const auto entry = read_at<Elf64_Dyn>(entries, at);
      const std::string_view name = string_at((*this)[".dynstr"], entry.d_un.d_val);
      if (entry.d_tag == DT_NEEDED && name.starts_with(prefix)) return std::string(name);
    }
    return "";
  }

 private:
  std::map<std::string_view, std::string_view> by_name_;
};

/// The target of the program's kernels if none of them has PTX, and otherwise 0.
unsigned target_without_ptx(const Sections& sections) {
  unsigned target = 0;
  bool has_ptx = false;
  for (std::string_view rest : {sections[".nv_fatbin"], sections["__nv_relfatbin"]}) {
    while (rest.find_first_not_of('\0') != std::string_view::npos) {
      rest.remove_prefix(rest.find_first_not_of('\0'));
      const FatBinary binary(rest);
      rest.remove_prefix(binary.size);
      if (binary.ptx_for(0) != nullptr) {
        has_ptx |= !binary.ptx_for(0)->contents().empty();
        continue;
      }
      // Linking with nvcc adds machine code with no function in it.
      for (const FatBinary::Entry& entry : binary.entries) {
        if (target == 0 && entry.contents().find(".text.") != std::string::npos)
          target = entry.target;
      }
    }
  }
  return has_ptx ? 0 : target;
}

}  // namespace

std::string cudart_folder() { return path_beside(library_path(), "heddle"); }

CudaProgram::CudaProgram(const std::string& path) {
  const std::string file = read_file(path, kMaxProgramBytes);
  if (!file.starts_with(ELFMAG "\x02")) return;
  const auto refuse = [&](const std::string& cause) { throw InputError({path}, cause); };
  const auto reading = [&](std::string_view what, const auto& read) {
    try {
      return read();
    } catch (const InputError& error) {
      throw InputError({path}, fmt::format("{} is damaged: {}", what, error.what()));
    }
  };
  const Sections sections = reading("the file", [&] { return Sections(file); });

  allows_preloading = sections.needed("libasan").empty();
  const std::string runtime = sections.needed("libcudart.so");
  if (!sections[".heddle_cudart"].empty() && runtime.empty()) {
    runtimes = {runtimes.front()};
  } else if (std::ranges::count(runtimes, runtime) > 0) {
    runtimes = {runtime};
  } else if (!runtime.empty()) {
    refuse(fmt::format(
        "it needs {}, and Heddle has the runtimes of CUDA 12 and 13; with one of those, {}",
        runtime, kAdvice));
  } else if (!sections[".nv_fatbin"].empty() &&
             sections[".dynstr"].find("__cudaRegisterFatBinary") == std::string_view::npos) {
    refuse(fmt::format(
        "NVIDIA's CUDA runtime is linked into it statically and cannot be replaced; {}", kAdvice));
  }
  if (const unsigned target =
          reading("a fat binary in it", [&] { return target_without_ptx(sections); })) {
    refuse("it has machine code but no PTX. " + cudart::advice_on_missing_ptx(target));
  }
}

}  // namespace heddle::cli
