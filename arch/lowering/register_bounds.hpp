// The registers that a thread of a kernel may have, reserved ones included.
#pragma once

#include <optional>

#include "arch/lowering/routine.hpp"
#include "support/config.hpp"

namespace heddle::lowering {

/// The threads of a block, if the kernel's launch bounds give them.
std::optional<uint64_t> block_bound(const ptx::Function& function);

/// What each of so many threads gets of `registers`, in ptxas's steps.
uint64_t share_of(uint64_t registers, uint64_t threads);

/// The most that the machine, the launch bounds and any setmaxnreg allow.
uint64_t most_registers(const Routine& routine, const Config& config);

/// As Program::entry_registers.
std::optional<unsigned> entry_registers(const Routine& kernel, const Config& config);

/// What ptxas assumes. They are not the config's, so that a sweep of these runs the same code,
/// but for a kernel with launch bounds, which share out sm.registers.
inline constexpr uint64_t kUsualRegistersPerSm = 65536;
inline constexpr uint64_t kRegisterStep = 8;
inline constexpr uint64_t kThreadStep = 128;  ///< A warp for each scheduler.

}  // namespace heddle::lowering
