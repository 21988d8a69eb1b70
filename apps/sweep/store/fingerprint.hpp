// The 128-bit hashes, in hexadecimal, under which a sweep keeps its results.
#pragma once

#include <string>
#include <vector>

namespace heddle::sweep {

/// What stands for the stamp and the hash of a path that is not a regular file.
inline constexpr const char* kAbsent = "absent";
inline constexpr const char* kFolder = "folder";
inline constexpr const char* kSpecial = "special";

/// A text that changes whenever the file is written or replaced.
std::string file_stamp(const std::string& path);
bool is_stamp_of_file(const std::string& stamp);

std::string hash_texts(const std::vector<std::string>& texts);
/// Of the contents alone, which are read again only under a new stamp. A file that cannot be read
/// hashes unlike any that can.
std::string hash_file(const std::string& path);
std::string hash_files(const std::vector<std::string>& paths);

/// This program and the libraries of Heddle that a run loads.
const std::vector<std::string>& build_files();
const std::string& build_hash();
/// The version and the start of the hash: "1.0.0+5f0c1a9e27b3".
std::string build_name();

}  // namespace heddle::sweep
