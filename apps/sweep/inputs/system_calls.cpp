#include "apps/sweep/inputs/system_calls.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstddef>
#include <filesystem>
#include <optional>

#include "apps/sweep/hook/protocol.hpp"

namespace heddle::sweep {
namespace {

namespace fs = std::filesystem;

enum class Action : uint8_t { open, open_how, probe, run, read, modify, replace, list, escape };

/// One path of a call. Its flags, if it opens, are the argument after it.
struct Operand {
  uint32_t call;
  Action action;
  uint8_t path = 0;       ///< Which argument it is.
  bool has_base = false;  ///< The argument before it is the folder that it is relative to.
};

constexpr Operand kOperands[] = {
    {SYS_openat, Action::open, 1, true},
    {SYS_openat2, Action::open_how, 1, true},
    {SYS_newfstatat, Action::probe, 1, true},
    {SYS_statx, Action::probe, 1, true},
    {SYS_faccessat, Action::probe, 1, true},
    {SYS_faccessat2, Action::probe, 1, true},
    {SYS_readlinkat, Action::probe, 1, true},
    {SYS_chdir, Action::probe},
    {SYS_execve, Action::run},
    {SYS_execveat, Action::run, 1, true},
    {SYS_truncate, Action::modify},
    {SYS_mkdirat, Action::replace, 1, true},
    {SYS_mknodat, Action::replace, 1, true},
    {SYS_unlinkat, Action::replace, 1, true},
    {SYS_symlinkat, Action::replace, 2, true},
    {SYS_linkat, Action::read, 1, true},
    {SYS_linkat, Action::replace, 3, true},
    {SYS_renameat, Action::read, 1, true},
    {SYS_renameat, Action::replace, 1, true},
    {SYS_renameat, Action::replace, 3, true},
    {SYS_renameat2, Action::read, 1, true},
    {SYS_renameat2, Action::replace, 1, true},
    {SYS_renameat2, Action::replace, 3, true},
    {SYS_getdents64, Action::list},
    // A process has one tracer, and after the others its paths would not be the tracer's.
    {SYS_ptrace, Action::escape},
    {SYS_chroot, Action::escape},
    {SYS_pivot_root, Action::escape},
    {SYS_mount, Action::escape},
    {SYS_setns, Action::escape},
#ifdef SYS_open  // Newer processors have only the calls above.
    {SYS_open, Action::open},
    {SYS_creat, Action::replace},
    {SYS_stat, Action::probe},
    {SYS_lstat, Action::probe},
    {SYS_access, Action::probe},
    {SYS_readlink, Action::probe},
    {SYS_mkdir, Action::replace},
    {SYS_rmdir, Action::replace},
    {SYS_mknod, Action::replace},
    {SYS_unlink, Action::replace},
    {SYS_symlink, Action::replace, 1},
    {SYS_link, Action::read},
    {SYS_link, Action::replace, 1},
    {SYS_rename, Action::read},
    {SYS_rename, Action::replace},
    {SYS_rename, Action::replace, 1},
    {SYS_getdents, Action::list},
#endif
};

/// Up to the end of the page, since the next may not be mapped. Empty, with errno set, on failure.
std::string read_memory(int thread, uint64_t address) {
  constexpr uint64_t kSmallestPage = 4096;
  std::string bytes(kSmallestPage - address % kSmallestPage, '\0');
  const iovec here{bytes.data(), bytes.size()};
  const iovec there{reinterpret_cast<void*>(address), bytes.size()};  // NOLINT(*-int-to-ptr)
  return process_vm_readv(thread, &here, 1, &there, 1, 0) > 0 ? bytes : "";
}

/// Nothing if the process hides its memory. A bad address gives "", as the call will only fail.
std::optional<std::string> read_text(int thread, uint64_t address) {
  std::string text;
  while (text.find('\0') == std::string::npos && text.size() <= PATH_MAX) {
    const std::string more = read_memory(thread, address + text.size());
    if (more.empty()) return errno == EFAULT || errno == ESRCH ? std::optional("") : std::nullopt;
    text += more;
  }
  return text.substr(0, text.find('\0'));
}

/// Keeps "..", whose meaning depends on links.
std::string without_dots(const fs::path& path) {
  fs::path plain;
  for (const fs::path& part : path) {
    if (!part.empty() && part != ".") plain /= part;
  }
  return plain;
}

std::string resolve(const fs::path& path, bool follows_last_link) {
  std::error_code error;
  if (follows_last_link) {
    if (fs::path whole = fs::canonical(path, error); !error) return whole;
  }
  const fs::path folder = fs::canonical(path.parent_path(), error);
  return error ? path : folder / path.filename();
}

std::string folder_of(int thread, int descriptor) {
  return link_of_thread(thread, descriptor == AT_FDCWD ? "cwd" : fmt::format("fd/{}", descriptor));
}

std::vector<Use> uses_of_opening(uint64_t flags) {
  if ((flags & (O_PATH | O_DIRECTORY)) != 0) return {Use::probe};
  const uint64_t mode = flags & O_ACCMODE;
  std::vector<Use> uses;
  if ((flags & (O_TRUNC | O_EXCL)) != 0) return {Use::replace};
  if (mode != O_WRONLY) uses.push_back(Use::read);
  if (mode != O_RDONLY || (flags & O_CREAT) != 0) uses.push_back(Use::modify);
  return uses;
}

std::vector<Use> uses_of(const SystemCall& call, const Operand& operand) {
  const uint64_t next = call.arguments[operand.path + 1];
  switch (operand.action) {
    case Action::open:
      return uses_of_opening(next);
    case Action::open_how: {
      uint64_t flags = 0;  // The first member of struct open_how.
      read_memory(call.thread, next).copy(reinterpret_cast<char*>(&flags), sizeof flags);
      return uses_of_opening(flags);
    }
    case Action::run:
      return {Use::run};
    case Action::read:
      return {Use::read};
    case Action::modify:
      return {Use::modify};
    case Action::replace:
      return {Use::replace};
    default:
      return {Use::probe};
  }
}

Access give_up(const SystemCall& call, const char* deed) {
  const std::string program = fs::path(link_of_thread(call.thread, "exe")).filename();
  return {Use::give_up, fmt::format("{} {}", program.empty() ? "a process" : program, deed)};
}

Access listing(const SystemCall& call) {
  const std::string folder = folder_of(call.thread, static_cast<int>(call.arguments[0]));
  const std::string program = fs::path(link_of_thread(call.thread, "exe")).filename();
  return {program.starts_with("python") ? Use::import : Use::list, folder, folder};
}

bool gains_privileges(const std::string& program) {
  struct stat status{};
  return stat(program.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         (((status.st_mode & S_ISUID) != 0 && status.st_uid != geteuid()) ||
          ((status.st_mode & S_ISGID) != 0 && status.st_gid != getegid()));
}

std::vector<Access> decode_operand(const SystemCall& call, const Operand& operand) {
  if (operand.action == Action::escape) return {give_up(call, "uses a debugger or a container")};
  if (operand.action == Action::list) return {listing(call)};
  const std::optional<std::string> text = read_text(call.thread, call.arguments[operand.path]);
  if (!text) return {give_up(call, "hides its memory")};
  const int base = operand.has_base ? static_cast<int>(call.arguments[operand.path - 1]) : AT_FDCWD;
  if (base == kHookDescriptor) return {{Use::variable, *text}};
  if (text->empty()) return {};

  const std::string path = without_dots(
      text->starts_with('/') ? fs::path(*text) : fs::path(folder_of(call.thread, base)) / *text);
  if (operand.action == Action::run && gains_privileges(path))
    return {give_up(call, "starts a set-user-ID program")};
  std::vector<Access> accesses;
  for (const Use use : uses_of(call, operand))
    accesses.push_back({use, path, resolve(path, operand.action != Action::replace)});
  return accesses;
}

}  // namespace

bool stop_at_file_calls() {
  std::vector<sock_filter> filter = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  const auto answer = [&](uint32_t call, uint32_t action) {
    filter.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1));
    filter.push_back(BPF_STMT(BPF_RET | BPF_K, action));
  };
  for (const Operand& operand : kOperands) answer(operand.call, SECCOMP_RET_TRACE);
  // A ring opens files without a system call. Programs do without one, as on an older kernel.
  answer(SYS_io_uring_setup, SECCOMP_RET_ERRNO | ENOSYS);
  filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));

  const sock_fprog program{static_cast<unsigned short>(filter.size()), filter.data()};
  // This is no sandbox, so it need not pay for the defences against speculation.
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) ==
             0;
}

std::vector<Access> decode(const SystemCall& call) {
  std::vector<Access> accesses;
  for (const Operand& operand : kOperands) {
    if (operand.call != call.number) continue;
    for (Access& access : decode_operand(call, operand)) accesses.push_back(std::move(access));
  }
  return accesses;
}

std::string link_of_thread(int thread, const std::string& link) {
  std::error_code gone;
  return fs::read_symlink(fmt::format("/proc/{}/{}", thread, link), gone);
}

}  // namespace heddle::sweep
