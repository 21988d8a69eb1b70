// The host's code for an operation.
#pragma once

#include <cstddef>
#include <span>

namespace heddle {

struct Context;
struct GangMember;

struct Handler {
  using ForWarp = void (*)(Context&);
  /// Serves members from the first on, and returns how many. The context comes as that of one of
  /// them, and may leave as that of another.
  using ForGang = size_t (*)(Context&, std::span<const GangMember>);

  // NOLINTNEXTLINE(*-explicit-*): most handlers are a plain function.
  constexpr Handler(ForWarp warp = nullptr, ForGang gang = nullptr)
      : for_warp(warp), for_gang(gang) {}

  void operator()(Context& context) const { for_warp(context); }
  explicit operator bool() const { return for_warp != nullptr; }
  bool operator==(const Handler&) const = default;

  ForWarp for_warp;
  /// A shorter way to do the same for several warps, or null. It never faults, but stops before a
  /// warp that might.
  ForGang for_gang;
};

}  // namespace heddle
