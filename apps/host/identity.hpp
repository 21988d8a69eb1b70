// Which program this is, and where it runs.
#pragma once

#include <string>

namespace heddle::host {

const std::string& own_program();
const std::string& host_name();

}  // namespace heddle::host
