#include "arch/sanitizer/undefined_use.hpp"

#include <fmt/format.h>

#include <array>

#include "arch/program/outline.hpp"
#include "arch/sanitizer/report.hpp"

namespace heddle::sanitizer {
namespace {

constexpr std::array kUses = {"a store",   "a branch",      "a guard",        "an address",
                              "an atomic", "a member mask", "a library call", "an operand"};

/// The PTX name of a source row, or of the guard after them. An outline lists registers and not
/// their words, so the name is known only where the words divide evenly among them.
std::string register_name(const Program& program, const Operation& op, unsigned source) {
  using Role = Outline::Mention::Role;
  const bool is_guard = source == op.source_count;
  std::vector<const std::string*> names;
  for (const Outline::Mention& mention : program.outline->entries[op.instruction].mentions) {
    if (mention.role == (is_guard ? Role::guard : Role::source)) names.push_back(&mention.name);
  }
  if (names.size() == 1) return *names[0];
  size_t words = 0;
  size_t position = 0;
  for (unsigned row = 0; row < op.source_count; ++row) {
    const bool is_high_address = row == 1 && op.access != AccessKind::none;
    if (!op.rows[row].is_scoreboarded() || is_high_address) continue;
    if (row <= source) position = words;
    ++words;
  }
  const bool divides = !names.empty() && words != 0 && words % names.size() == 0;
  if (!divides || op.control == Control::call || op.control == Control::ret) return "a register";
  return *names[position * names.size() / words];
}

std::string explain(const Program& program, const Origin& origin) {
  const Operation& op = program.operations[origin.pc];
  const std::string place = cite(program, op);
  switch (origin.cause) {
    case Cause::absent_source:
      return fmt::format(
          "made at {}\n  where lane {} read lane {}, which was inactive, exited or outside the "
          "member mask",
          place, origin.lane, origin.source);
    case Cause::outside_mask:
      return fmt::format("made at {}\n  where lane {} was outside its own member mask", place,
                         origin.lane);
    case Cause::below_offset:
      return fmt::format(
          "made at {}\n  where lane {} was below the offset: PTX lets it keep its value, but "
          "Mojo's shuffle_up does not",
          place, origin.lane);
    case Cause::unwritten_register:
      return fmt::format("nothing had written {} when it was read at {}",
                         register_name(program, op, origin.source), place);
    default:
      return "nothing had written the shared memory that was read at " + place;
  }
}

}  // namespace

void UndefinedUse::describe() const {
  const Origin& origin = value_.origin;
  const char* kind = "undefined_shuffle_value";
  const char* what = "an undefined value from a shuffle";
  if (origin.cause == Cause::unwritten_register) {
    kind = "uninitialized_register";
    what = "the value of an uninitialised register";
  } else if (origin.cause == Cause::unwritten_shared) {
    kind = "uninitialized_shared_memory";
    what = "a value from uninitialised shared memory";
  }
  if (!is_new(block_.grid, kind, operation_)) return;
  sanitizer::report(block_, kind, operation_,
                    fmt::format("{} reaches {} in {}", what, kUses.at(static_cast<size_t>(use_)),
                                name_threads(block_.grid, first_thread_, lanes_)),
                    explain(block_.grid.program, origin));
}

}  // namespace heddle::sanitizer
