// The names that a module declares outside its functions, linked across its files, and the places
// of its .global and .const variables.
#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "arch/ptx/syntax.hpp"

namespace heddle {
class GlobalMemory;
}

namespace heddle::lowering {

/// A variable or a function: its definition, or else its first declaration.
struct Symbol {
  const ptx::File* file = nullptr;
  const ptx::Variable* variable = nullptr;
  const ptx::Function* function = nullptr;
  Address address = 0;  ///< Within its own space.
  unsigned number = 0;  ///< Of a function, as in Outline::Entry.

  bool is_defined() const;
  /// Whether it is a .global or .const variable that the module defines.
  bool is_in_memory() const;
  ptx::Linkage linkage() const { return function ? function->linkage : variable->linkage; }
  ptx::Place place() const { return function ? function->place : variable->place; }
  std::string_view name() const { return function ? function->name : variable->name; }
};

class Symbols {
 public:
  /// Allocates and initialises the variables. Throws an InputError for a bad declaration.
  Symbols(std::span<const ptx::File> files, GlobalMemory& memory);

  /// What `name` means in `file`, or null.
  const Symbol* find(const ptx::File& file, std::string_view name) const;
  /// A .global or .const variable that is declared inside a function.
  const Symbol& of(const ptx::Variable& variable) const { return *in_bodies_.at(&variable); }
  const std::deque<Symbol>& all() const { return symbols_; }

  /// The defined functions whose address the module takes anywhere.
  const std::vector<const Symbol*>& indirect_targets() const;

  /// Where a .global or .const variable lies in global memory.
  Address global_address(const Symbol& symbol) const;
  Address constant_base() const { return constant_base_; }
  unsigned constant_bytes() const { return constant_bytes_; }

 private:
  using Names = std::unordered_map<std::string_view, Symbol*>;

  void declare_all(const ptx::File& file);
  void declare(const Symbol& symbol);
  void number_functions();
  void place(GlobalMemory& memory);
  void initialize(const Symbol& symbol, GlobalMemory& memory) const;
  Address relocate(const Symbol& owner, const ptx::Relocation& relocation) const;

  std::deque<Symbol> symbols_;
  std::unordered_map<const ptx::File*, Names> by_file_;
  Names shared_names_;
  std::unordered_map<const ptx::Variable*, Symbol*> in_bodies_;
  Address constant_base_ = 0;
  unsigned constant_bytes_ = 0;
  mutable std::optional<std::vector<const Symbol*>> indirect_targets_;
};

}  // namespace heddle::lowering
