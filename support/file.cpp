#include "support/file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "support/encoding.hpp"
#include "support/huge_pages.hpp"
#include "support/suggest.hpp"
#include "support/text.hpp"

namespace heddle {
namespace {

namespace fs = std::filesystem;

void unify_line_ends(std::string& text) {
  if (text.find('\r') == std::string::npos) return;
  // In a file that has line feeds, a run of carriage returns before one is part of the line end.
  size_t kept = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\r') {
      text[kept++] = text[i];
      continue;
    }
    const size_t end = std::min(text.find_first_not_of('\r', i), text.size());
    const bool before_line_feed = end < text.size() && text[end] == '\n';
    for (size_t n = before_line_feed ? 0 : end - i; n > 0; --n) text[kept++] = '\n';
    i = end - 1;
  }
  text.resize(kept);
}

/// A device such as /dev/zero never ends.
constexpr uint64_t kMaxPipeBytes = uint64_t{256} << 20;

InputError unreadable(const std::string& path, std::string_view cause,
                      const SourceLocation& named_at) {
  return {named_at, fmt::format("cannot read '{}': {}", path, cause)};
}

std::unique_ptr<FILE, int (*)(FILE*)> open_to_read(const std::string& path,
                                                   const SourceLocation& named_at) {
  FILE* const file = std::fopen(path.c_str(), "rbe");
  if (file == nullptr) throw unreadable(path, std::strerror(errno), named_at);
  return {file, std::fclose};
}

}  // namespace

void read_start(const std::string& path, std::span<std::byte> to, const SourceLocation& named_at) {
  const auto file = open_to_read(path, named_at);
  if (std::fread(to.data(), 1, to.size(), file.get()) == to.size()) return;
  const bool has_failed = std::ferror(file.get()) != 0;
  throw unreadable(path, has_failed ? std::strerror(errno) : "it has become shorter", named_at);
}

std::string read_file(const std::string& path, uint64_t max_bytes, const SourceLocation& named_at) {
  const auto refuse = [&](std::string_view cause) { return unreadable(path, cause, named_at); };
  const std::string too_long = "it is longer than the limit of " + format_bytes(max_bytes);
  const auto file = open_to_read(path, named_at);

  std::string bytes;
  std::error_code no_size;  // A pipe has none, and is read up to the limit.
  if (const uint64_t size = fs::file_size(path, no_size); !no_size) {
    if (size > max_bytes) throw refuse(too_long);
    bytes.reserve(size);
    advise_huge_pages(bytes.data(), size);
    populate_pages(bytes.data(), size);
  } else {
    max_bytes = std::min(max_bytes, kMaxPipeBytes);
  }
  char chunk[1 << 16];
  while (const size_t count = std::fread(chunk, 1, sizeof chunk, file.get())) {
    if (bytes.size() + count > max_bytes) {
      throw refuse("it has not ended after " + format_bytes(max_bytes));
    }
    bytes.append(chunk, count);
  }
  if (std::ferror(file.get()) != 0) throw refuse(std::strerror(errno));
  return bytes;
}

std::string read_text_file(const std::string& path, uint64_t max_bytes,
                           const SourceLocation& named_at) {
  return decode_text(read_file(path, max_bytes, named_at), path);
}

std::string decode_text(std::string bytes, const std::string& file) {
  std::optional<std::string> decoded = to_utf8(std::move(bytes));
  if (!decoded) throw InputError({file}, "this is not UTF-8 or UTF-16 text: a character is broken");
  std::string text = std::move(*decoded);
  // Compilers end PTX with a zero byte, and DOS ended text with Ctrl-Z.
  while (text.ends_with('\0') || text.ends_with('\x1a')) text.pop_back();
  unify_line_ends(text);
  if (const size_t zero = text.find('\0'); zero != std::string::npos) {
    const auto line = static_cast<unsigned>(std::count(&text[0], &text[zero], '\n') + 1);
    throw InputError({file, line}, "this is not UTF-8 or UTF-16 text: it holds a zero byte");
  }
  return text;
}

bool file_exists(const std::string& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

bool is_directory(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool same_file(const std::string& a, const std::string& b) {
  std::error_code ignored;
  return fs::is_regular_file(a, ignored) && fs::equivalent(a, b, ignored);
}

bool has_extension(std::string_view path, std::string_view extension) {
  return to_lower(path).ends_with(extension);
}

std::string path_stem(const std::string& path) { return fs::path(path).stem(); }

std::string absolute_path(const std::string& path) { return fs::absolute(path); }

std::string path_beside(const std::string& referrer, const std::string& path) {
  return fs::path(referrer).parent_path() / path;
}

}  // namespace heddle
