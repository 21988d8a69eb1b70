// Which traces a run writes, and which part of the run they cover.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace heddle {

struct Warp;

/// Each member is an option's value as the user wrote it, and is empty without the option.
struct TraceOptions {
  struct Field {
    const char* option;
    const char* value;  ///< What --help calls it.
    const char* help;
    std::string TraceOptions::* member;
  };

  static std::span<const Field> files();
  static std::span<const Field> limits();

  bool has_files() const;
  bool has_limits() const;

  std::string chrome;
  std::string konata;
  std::string vcd;

  std::string launches;
  std::string sms;
  std::string blocks;
  std::string warps;
  std::string cycles;
};

/// Whole numbers, written as "3", "0,2", "4-7" or "1000-".
class RangeSet {
 public:
  /// Empty text means every number. Throws an InputError that names the option.
  RangeSet(const std::string& text, const char* option);

  bool contains(uint64_t number) const;
  /// Whether it has a number below `count`.
  bool starts_below(uint64_t count) const;

 private:
  struct Range {
    uint64_t first;
    uint64_t last;
  };

  std::vector<Range> ranges_;
};

struct TraceLimits {
  /// Throws an InputError for a value that is not a list of ranges.
  explicit TraceLimits(const TraceOptions& options);

  /// Whether the warp, at its present cycle, is within every limit.
  bool admit(const Warp& warp) const;

  RangeSet launches;
  RangeSet sms;
  RangeSet blocks;
  RangeSet warps;
  RangeSet cycles;
};

}  // namespace heddle
