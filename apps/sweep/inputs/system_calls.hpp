// The system calls at which a traced run stops, and what each does with its paths.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "apps/sweep/inputs/access_log.hpp"

namespace heddle::sweep {

/// From now on this process and its descendants stop for their tracer at each call that names a
/// file. Other calls run at full speed. Returns false, with errno set, if the host refuses.
bool stop_at_file_calls();

struct SystemCall {
  int thread;
  uint64_t number;
  std::span<const uint64_t, 6> arguments;
};

/// What the stopped call is about to do, without the files' states. The getenv hook's greeting is
/// a variable without a name.
std::vector<Access> decode(const SystemCall& call);

/// Where a link in the thread's folder of /proc leads, such as "exe"; "" if nowhere.
std::string link_of_thread(int thread, const std::string& link);

}  // namespace heddle::sweep
