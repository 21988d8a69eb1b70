// Reading users' files, and the little path arithmetic that goes with it.
#pragma once

#include <cstdint>
#include <heddle/error.hpp>
#include <span>
#include <string>
#include <string_view>

namespace heddle {

inline constexpr uint64_t kMaxPtxBytes = uint64_t{256} << 20;

/// The bytes of a file. Throws an InputError at `named_at` if the file cannot be read or is
/// longer than `max_bytes`.
std::string read_file(const std::string& path, uint64_t max_bytes,
                      const SourceLocation& named_at = {});

/// Fills `to` from the start of a file, which must be long enough. It throws likewise.
void read_start(const std::string& path, std::span<std::byte> to, const SourceLocation& named_at);

/// As read_file, followed by decode_text.
std::string read_text_file(const std::string& path, uint64_t max_bytes,
                           const SourceLocation& named_at = {});

/// Text as editors save it (with a byte-order mark, as UTF-16, with CR or CRLF line ends) as UTF-8
/// with LF. Throws an InputError that names `file` if the bytes are not text.
std::string decode_text(std::string bytes, const std::string& file);

bool file_exists(const std::string& path);
bool is_directory(const std::string& path);
/// Whether both paths lead to one regular file.
bool same_file(const std::string& a, const std::string& b);
/// `extension` is lower case and has its dot; the path may have it in any case.
bool has_extension(std::string_view path, std::string_view extension);
/// The file's name without folder and extension.
std::string path_stem(const std::string& path);
std::string absolute_path(const std::string& path);
/// `path` as the file `referrer` means it: relative to that file's folder.
std::string path_beside(const std::string& referrer, const std::string& path);

}  // namespace heddle
