// Numbers as people write them. Each function takes the whole text or nothing: "8O" is not 8.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace heddle {

/// Decimal (010 is ten), 0x20, 0b101, 0o17, 1_000, and exact reals such as 1e6 and 8.0.
std::optional<uint64_t> parse_unsigned(std::string_view text);

/// As parse_unsigned, or with a suffix: B, K, KB, KiB, and the same for M, G and T. As on hardware
/// data sheets, all are powers of 1024.
std::optional<uint64_t> parse_size(std::string_view text);

std::optional<double> parse_real(std::string_view text);

/// true, yes, on or 1, and their opposites, in any case.
std::optional<bool> parse_flag(std::string_view text);

}  // namespace heddle
