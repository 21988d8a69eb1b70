#include "tests/apps/cudart/toolkit.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>

#include "support/file.hpp"
#include "support/output_file.hpp"
#include "tests/harness/paths.hpp"

namespace heddle::test {
namespace {

constexpr uint64_t kMaxBytes = 1 << 28;

std::string cache_folder() {
  if (const char* cache = std::getenv("XDG_CACHE_HOME")) return cache + std::string("/heddle");
  const char* home = std::getenv("HOME");
  return (home != nullptr ? home : testing::TempDir()) + "/.cache/heddle";
}

}  // namespace

std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

void CudaTest::SetUp() {
  folder_ = testing::TempDir() + "heddle-cuda-XXXXXX";
  ASSERT_NE(mkdtemp(folder_.data()), nullptr);
  std::filesystem::create_directory(folder_ + "/work");
  const std::string installed = fmt::format("{}/nvcc{}/bin/nvcc", cache_folder(), major_version());
  for (const char* nvcc : {"nvcc", "/usr/local/cuda/bin/nvcc", installed.c_str()}) {
    nvcc_ = nvcc;
    version_ = shell("\"$NVCC\" --version").out;
    if (version_.find(fmt::format("release {}.", major_version())) != std::string::npos) return;
  }
  ASSERT_EQ(std::getenv("HEDDLE_REQUIRE_NVCC"), nullptr) << "there is no nvcc " << major_version();
  GTEST_SKIP() << "there is no nvcc " << major_version();
}

void CudaTest::TearDown() { std::filesystem::remove_all(folder_); }

std::string CudaTest::compiled(const std::vector<std::string>& sources, const std::string& flags) {
  const auto source = [](const std::string& path) { return source_directory() + "/" + path; };
  std::string key = version_ + flags + read_file(source("tests/programs/check.cuh"), kMaxBytes);
  std::string words;
  for (const std::string& path : sources) {
    key += read_file(source(path), kMaxBytes);
    words += " " + shell_word(source(path));
  }
  const std::string folder =
      fmt::format("{}/programs/{:016x}", cache_folder(), std::hash<std::string>()(key));
  const std::string program = folder + "/" + path_stem(sources[0]);
  if (!file_exists(program)) {
    const Ran ran = shell(fmt::format(
        R"(mkdir -p {0} && "$NVCC" -std=c++17 -arch=sm_75 {1}{2} -o {3}.$$ && mv {3}.$$ {3})",
        shell_word(folder), flags, words, shell_word(program)));
    EXPECT_EQ(ran.status, 0) << ran.err;
  }
  return shell_word(program);
}

Ran CudaTest::shell(const std::string& command) const {
  const std::string script = fmt::format(
      R"(cd {}/work; export NVCC={} SOURCE={} BUILD={}; export HEDDLE_NVCC="$NVCC" PATH="$BUILD/bin:$PATH"
         ulimit -c 0; ({}) >../out 2>../err)",
      shell_word(folder_), shell_word(nvcc_), shell_word(source_directory()),
      shell_word(build_directory()), command);
  const int status = std::system(script.c_str());
  return {WEXITSTATUS(status), contents("../out"), contents("../err")};
}

Ran CudaTest::exec(const std::string& options, const std::string& program) const {
  return shell(
      fmt::format("heddle exec --set gpu.sm_count=3 --json out.json {} -- {}", options, program));
}

std::string CudaTest::contents(const std::string& file) const {
  return read_file(folder_ + "/work/" + file, kMaxBytes);
}

void CudaTest::write(const std::string& file, const std::string& bytes) const {
  write_file(folder_ + "/work/" + file, bytes);
}

}  // namespace heddle::test
