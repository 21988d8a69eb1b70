// The configs, workloads and studies that come with Heddle. They lie in share/heddle beside the
// library's folder, in a build tree as in an installation.
#pragma once

#include <cstdint>
#include <heddle/error.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

enum class Bundle : uint8_t { config, workload, study };

std::string library_path();
std::string data_directory();
const char* version();

/// Sorted.
std::vector<std::string> bundled_names(Bundle bundle);
std::string bundled_path(Bundle bundle, const std::string& name);

/// For "bundled:NAME/FILE", that file of a bundled workload.
std::optional<std::string> bundled_file(std::string_view name);

/// The file that `name` means: a bundled one, or else a path relative to the file `referrer`, or to
/// the working directory if that is empty. Throws an InputError at `named_at` if there is neither.
std::string find_input(Bundle bundle, const std::string& name, const std::string& referrer = "",
                       const SourceLocation& named_at = {});

}  // namespace heddle
