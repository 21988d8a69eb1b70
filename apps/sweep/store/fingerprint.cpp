#include "apps/sweep/store/fingerprint.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <map>
#include <memory>

#include "apps/cudart/shared/cuda_program.hpp"
#include "apps/host/identity.hpp"
#include "runtime/bundled.hpp"

namespace heddle::sweep {
namespace {

std::string hash(const void* data, size_t bytes) {
  const XXH128_hash_t value = XXH3_128bits(data, bytes);
  return fmt::format("{:016x}{:016x}", value.high64, value.low64);
}

std::string hash_contents(const std::string& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) return "unreadable";
  std::string hashes;
  char chunk[1 << 16];
  while (const size_t count = std::fread(chunk, 1, sizeof chunk, file.get()))
    hashes += hash(chunk, count);
  return hash(hashes.data(), hashes.size());
}

std::vector<std::string> find_build_files() {
  std::vector<std::string> files;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(cudart::cudart_folder(), ignored)) {
    if (entry.path().filename().string().find(".so") != std::string::npos)
      files.push_back(entry.path());
  }
  std::sort(files.begin(), files.end());
  files.insert(files.end(), {host::own_program(), library_path()});
  return files;
}

}  // namespace

std::string file_stamp(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return kAbsent;
  if (!S_ISREG(status.st_mode)) return S_ISDIR(status.st_mode) ? kFolder : kSpecial;
  return fmt::format("{} {} {} {}.{}", status.st_dev, status.st_ino, status.st_size,
                     status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

bool is_stamp_of_file(const std::string& stamp) {
  return stamp != kAbsent && stamp != kFolder && stamp != kSpecial;
}

std::string hash_texts(const std::vector<std::string>& texts) {
  std::string all;
  for (const std::string& text : texts) all += fmt::format("{}:{}", text.size(), text);
  return hash(all.data(), all.size());
}

std::string hash_file(const std::string& path) {
  static std::map<std::string, std::string> by_stamp;
  std::string stamp = file_stamp(path);
  if (!is_stamp_of_file(stamp)) return stamp;
  const auto [known, is_new] = by_stamp.try_emplace(stamp);
  if (is_new) known->second = hash_contents(path);
  return known->second;
}

std::string hash_files(const std::vector<std::string>& paths) {
  std::vector<std::string> hashes;
  hashes.reserve(paths.size());
  for (const std::string& path : paths) hashes.push_back(hash_file(path));
  return hash_texts(hashes);
}

const std::vector<std::string>& build_files() {
  static const std::vector<std::string> files = find_build_files();
  return files;
}

const std::string& build_hash() {
  static const std::string value = hash_files(build_files());
  return value;
}

std::string build_name() { return fmt::format("{}+{}", version(), build_hash().substr(0, 12)); }

}  // namespace heddle::sweep
