#include "tests/harness/workspace.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <ostream>

#include "support/file.hpp"
#include "support/output_file.hpp"
#include "tests/harness/paths.hpp"

namespace heddle::test {
namespace {

namespace fs = std::filesystem;

/// Tests run side by side, so each keeps to one thread unless it asks for more.
constexpr const char* kPrelude = R"(
export HEDDLE_THREADS=1
exec </dev/null >../out 2>../err
await() { for _ in $(seq 6000); do eval "$1" && return; sleep 0.01; done; echo "never: $1" >&2; return 1; }
)";

}  // namespace

std::ostream& operator<<(std::ostream& stream, const ShellResult& result) {
  return stream << "status " << result.status << "\n" << result.out << result.err;
}

Workspace::Workspace() {
  std::string pattern = fs::temp_directory_path() / "heddle-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  folder_ = pattern + "/work";
  fs::create_directory(folder_);
}

Workspace::~Workspace() {
  std::error_code ignored;
  fs::remove_all(fs::path(folder_).parent_path(), ignored);
}

std::string Workspace::write(const std::string& file, const std::string& bytes) const {
  fs::create_directories(fs::path(path(file)).parent_path());
  write_file(path(file), bytes);
  return path(file);
}

std::string Workspace::read(const std::string& file) const {
  return has(file) ? read_file(path(file), UINT32_MAX) : "";
}

bool Workspace::has(const std::string& file) const { return file_exists(path(file)); }

ShellResult Workspace::shell(const std::string& command) const {
  write("../command",
        fmt::format("PATH='{}/bin':$PATH{}{}\n", build_directory(), kPrelude, command));
  const pid_t child = fork();
  if (child == 0) {
    if (chdir(folder_.c_str()) == 0) execlp("bash", "bash", "../command", nullptr);
    _exit(127);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) throw std::runtime_error("cannot run bash");
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read("../out"),
          read("../err")};
}

std::string input_error(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace heddle::test
