// How many threads a run takes when its command line does not say.
#pragma once

namespace heddle::host {

/// $HEDDLE_THREADS, or else the usable cores. It is 1 with plug-ins, whose policies may share
/// variables between SMs. Throws an InputError for a bad value.
unsigned default_threads(bool has_plugins);

}  // namespace heddle::host
