// The JSON record in parts, so that its launches need never be in memory all at once.
#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string_view>

namespace heddle {

struct Record;

inline constexpr int kRecordFormat = 1;

/// The record with no entry in "kernels" or "copies".
nlohmann::ordered_json json_outline(const Record& record);
/// The entries that the outline leaves out of its member `list`, if any.
void for_each_entry(const Record& record, std::string_view list,
                    const std::function<void(const nlohmann::ordered_json&)>& visit);

}  // namespace heddle
