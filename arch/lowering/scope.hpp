// What the names inside one function mean, and the layout of its parameters and its frame.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "arch/lowering/routine.hpp"

namespace heddle::lowering {

/// As on hardware, where it is the most local memory that a thread can have.
inline constexpr unsigned kMaxFrameBytes = 512 << 10;
inline constexpr unsigned kMaxParameterBytes = 1 << 20;

/// Lays out a kernel's parameters. Throws an InputError if they cannot be passed.
Signature signature_of(const Symbol& kernel);

struct Entity {
  enum class Kind : uint8_t {
    reg,               ///< `address` is its first virtual register.
    kernel_parameter,  ///< `address` counts from the first parameter.
    frame,             ///< A .local variable or a parameter of a call, at an offset in the frame.
    shared,
    global,
    constant,
    function,
  };

  Kind kind = Kind::reg;
  const ptx::Variable* variable = nullptr;
  Address address = 0;
  const Symbol* symbol = nullptr;
};

class Scope {
 public:
  /// Fills in the routine's frame and parameters, and adds a diagnostic for each bad declaration.
  Scope(Routine& routine, const Symbols& symbols);

  /// What `name` means in `statement`. Virtual registers are made on first use, so registers that
  /// are only declared cost nothing. Throws a DecodeError for a variable that cannot be used.
  std::optional<Entity> find(std::string_view name, const ptx::Statement& statement);
  const ptx::Label* find_label(std::string_view name, unsigned scope) const;
  /// For suggestions.
  std::vector<std::string> visible_names(unsigned scope) const;

  /// One of the function's own parameters or results.
  Entity formal(const ptx::Variable& variable) { return entity_of(variable, 0); }
  Register carry();
  const Symbols& symbols() const { return symbols_; }

 private:
  struct Level {
    std::unordered_map<std::string_view, const ptx::Variable*> variables;
    std::unordered_map<std::string_view, const ptx::Variable*> ranges;
    std::unordered_map<std::string_view, const ptx::Label*> labels;
  };

  void complain(ptx::Place place, const std::string& cause);
  void declare(Level& level, const ptx::Variable& variable);
  void lay_out_frame();
  uint64_t place(const ptx::Variable& variable, uint64_t end);
  void describe_parameters();
  std::optional<Entity> find_in(const Level& level, std::string_view name, size_t position);
  Entity entity_of(const ptx::Variable& variable, unsigned index);
  Entity entity_of(const Symbol& symbol);

  Routine& routine_;
  const Symbols& symbols_;
  const ptx::Function& function_;
  Level formals_;
  std::vector<Level> levels_;
  std::unordered_map<const ptx::Variable*, Entity> placed_;
  std::map<std::pair<const ptx::Variable*, unsigned>, Register> registers_;
  std::optional<Register> carry_;
};

/// The virtual registers that one declared register takes.
inline unsigned register_words(const ptx::Variable& variable) {
  return words(variable.type) * variable.vector;
}

/// The slot of a value that travels in a register, with its rows still to be filled in.
inline Slot register_slot(const ptx::Variable& variable) {
  return {.bytes = static_cast<unsigned>(variable.bytes()),
          .rows = std::vector<Row>(register_words(variable)),
          .bytes_per_row = std::min<unsigned>(variable.scalar_bytes(), sizeof(Word))};
}

/// Where a function's own parameter or result lies. In the frame it has no rows.
inline Slot formal_slot(const ptx::Variable& variable, const Entity& entity) {
  if (entity.kind != Entity::Kind::frame) return register_slot(variable);
  Slot slot;
  slot.bytes = static_cast<unsigned>(variable.bytes());
  slot.offset = static_cast<unsigned>(entity.address);
  return slot;
}

}  // namespace heddle::lowering
