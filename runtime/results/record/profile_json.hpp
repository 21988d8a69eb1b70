// The record's members "profiles", "timeline" and "warp_steps". docs/reports.md describes them.
#pragma once

#include <nlohmann/json_fwd.hpp>

namespace heddle {

struct Record;

void add_profiles(nlohmann::ordered_json& root, const Record& record);

}  // namespace heddle
