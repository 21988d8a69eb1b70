// Preloaded into a sweep's runs, to tell the tracer which variables they ask for. It uses only the
// C library, so that it brings no other library into a program.
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "apps/sweep/hook/protocol.hpp"

namespace {

void tell(const char* name) {
  const int error = errno;
  syscall(SYS_faccessat, heddle::sweep::kHookDescriptor, name, F_OK);
  errno = error;
}

/// Telling stops the process, which a getenv in a loop could not afford. The hash is FNV-1a.
bool was_told_lately(const char* name) {
  static std::array<std::atomic<uint64_t>, 1024> told;
  uint64_t hash = 0xcbf29ce484222325;
  for (; *name != 0; ++name) hash = (hash ^ static_cast<unsigned char>(*name)) * 0x100000001b3;
  return told[hash % told.size()].exchange(hash) == hash;
}

char* look_up(const char* name) {
  if (*name == 0 || environ == nullptr) return nullptr;
  if (!was_told_lately(name)) tell(name);
  const size_t length = std::strlen(name);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (std::strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
      return *entry + length + 1;
  }
  return nullptr;
}

[[gnu::constructor]] void announce() { tell(""); }

}  // namespace

extern "C" char* getenv(const char* name) noexcept { return look_up(name); }

extern "C" char* secure_getenv(const char* name) noexcept {
  return getauxval(AT_SECURE) != 0 ? nullptr : look_up(name);
}
