// Kinds of path that count differently as a run's inputs.
#pragma once

#include <string>
#include <string_view>

namespace heddle::sweep {

/// Whether `path` is in `folder` or below it.
bool is_beneath(std::string_view path, std::string_view folder);
/// Of a path that changes by itself, and says nothing of the work: /proc, devices, accounts.
bool is_host_state(std::string_view path);
/// Of a path that each host of a cluster has for itself, such as /usr/lib.
bool is_system_file(std::string_view path);

/// The folder's names in order, each followed by a slash.
std::string listing_of(const std::string& folder);

}  // namespace heddle::sweep
