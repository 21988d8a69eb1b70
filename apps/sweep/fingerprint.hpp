// The 128-bit hashes, in hexadecimal, under which a sweep keeps its results.
#pragma once

#include <string>
#include <vector>

namespace heddle::sweep {

std::string hash_texts(const std::vector<std::string>& texts);
/// Of the contents alone. A file that cannot be read hashes unlike any that can.
std::string hash_files(const std::vector<std::string>& paths);

/// This program and the libraries of Heddle that a run loads.
const std::vector<std::string>& build_files();
const std::string& build_hash();

}  // namespace heddle::sweep
