// Heddle's version, and the namespace of its C++ API. docs/extending.md says what is stable.
#pragma once

#define HEDDLE_VERSION_MAJOR 1
#define HEDDLE_VERSION_MINOR 0
#define HEDDLE_VERSION_PATCH 0
/// Grows whenever a binary that was built with the earlier headers would no longer work.
#define HEDDLE_ABI "5"

#define HEDDLE_DETAIL_TEXT(major, minor, patch) #major "." #minor "." #patch
#define HEDDLE_DETAIL_VERSION(major, minor, patch) HEDDLE_DETAIL_TEXT(major, minor, patch)
#define HEDDLE_VERSION_STRING \
  HEDDLE_DETAIL_VERSION(HEDDLE_VERSION_MAJOR, HEDDLE_VERSION_MINOR, HEDDLE_VERSION_PATCH)

namespace heddle {
namespace v1 {
using namespace heddle;
}

// The simulator's own classes have some of the same names, so code that sees both says v1::.
#ifdef HEDDLE_USES_INTERNALS
#define HEDDLE_DETAIL_INTERFACE "internals"
#else
#define HEDDLE_DETAIL_INTERFACE "api"
using namespace v1;
#endif
}  // namespace heddle

namespace heddle::detail {

/// The loader reads this from a plug-in's file before any of its code runs.
[[gnu::used, gnu::retain]] static const char kStamp[] =
    "heddle-built-against " HEDDLE_VERSION_STRING " " HEDDLE_DETAIL_INTERFACE " " HEDDLE_ABI;

}  // namespace heddle::detail
