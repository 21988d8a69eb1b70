// Runs every workload's CPU reference: write_references DIRECTORY.
#include "workloads/reference.hpp"

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <utility>

namespace heddle::workloads {
namespace {

auto& references() {
  static std::vector<std::pair<const char*, void (*)(const Folder&)>> all;
  return all;
}

void write_all(const std::filesystem::path& directory) {
  for (const auto& [workload, compute] : references()) {
    const std::filesystem::path path = directory / workload;
    std::filesystem::create_directories(path);
    compute(Folder(path.c_str()));
  }
}

}  // namespace

Reference::Reference(const char* workload, void (*compute)(const Folder&)) {
  references().emplace_back(workload, compute);
}

void Folder::write(const char* file, const void* data, size_t bytes) const {
  const std::filesystem::path path = std::filesystem::path(path_) / file;
  std::ofstream out(path, std::ios::binary);
  out.write(static_cast<const char*>(data), static_cast<std::streamsize>(bytes));
  if (!out.flush()) throw std::runtime_error("cannot write " + path.string());
}

}  // namespace heddle::workloads

int main(int argc, char** argv) {
  try {
    heddle::workloads::write_all(argc > 1 ? argv[1] : ".");
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
