#include "runtime/results/record/source_text.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "support/file.hpp"
#include "support/text.hpp"

namespace heddle {
namespace {

constexpr uint64_t kMostBytes = 8 << 20;

/// PTX may name any file, and records get passed around, so only source code is quoted.
bool is_source_code(const std::string& path) {
  static constexpr std::array kExtensions = {".cu",  ".cuh", ".c",  ".cc",  ".cpp", ".cxx", ".h",
                                             ".hh",  ".hpp", ".cl", ".inl", ".inc", ".hip", ".py",
                                             ".f90", ".cuf", ".rs", ".jl",  ".mojo"};
  struct stat status{};
  return std::any_of(kExtensions.begin(), kExtensions.end(),
                     [&](const char* extension) { return has_extension(path, extension); }) &&
         stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

std::vector<std::string> read_lines(const std::string& ptx_file, const std::string& named) {
  for (const std::string& path :
       {path_beside(ptx_file, named), named, path_beside(ptx_file, base_name(named))}) {
    if (!is_source_code(path)) continue;
    try {
      return split(read_text_file(path, kMostBytes), '\n');
    } catch (const InputError&) {
      continue;  // Without the text a profile still has its line numbers.
    }
  }
  return {};
}

}  // namespace

SourceText::SourceText(const Program& program) {
  files_.reserve(program.source_files.size());
  for (const std::string& named : program.source_files) {
    files_.push_back(read_lines(program.file, named));
  }
}

std::string_view SourceText::line(unsigned file, unsigned number) const {
  if (number == 0 || number > line_count(file)) return {};
  return files_[file][number - 1];
}

std::string base_name(std::string_view path) {
  return std::string(path.substr(path.find_last_of("/\\") + 1));
}

}  // namespace heddle
