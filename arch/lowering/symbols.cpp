#include "arch/lowering/symbols.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <heddle/bits.hpp>
#include <heddle/error.hpp>
#include <unordered_set>

#include "arch/state/global_memory.hpp"

namespace heddle::lowering {
namespace {

using ptx::Linkage;
using ptx::Storage;

constexpr Address kFunctionSpacing = 16;
constexpr uint64_t kMaxConstantBytes = uint64_t{1} << 30;
constexpr unsigned kAllocationAlignment = 256;

[[noreturn]] void fail(const ptx::File& file, ptx::Place place, const std::string& cause) {
  throw InputError({file.name, place.line, place.column}, cause);
}

bool is_in_device_space(const ptx::Variable& variable) {
  return variable.storage == Storage::global || variable.storage == Storage::constant;
}

/// Keeps in `known` whichever of two declarations of one name is to stand.
void merge(Symbol& known, const Symbol& other) {
  const auto clash = [&](std::string_view what) {
    fail(*other.file, other.place(),
         fmt::format("'{}' {} at {}:{}", other.name(), what, known.file->name, known.place().line));
  };
  if ((known.function == nullptr) != (other.function == nullptr)) clash("means something else");
  if (!other.is_defined()) return;
  if (known.is_defined()) {
    // Of several .common variables, the largest stands.
    const bool is_larger = known.linkage() == Linkage::weak && known.variable != nullptr &&
                           other.variable->bytes() > known.variable->bytes();
    if (other.linkage() == Linkage::weak && !is_larger) return;
    if (known.linkage() != Linkage::weak) clash("is already defined");
  }
  known = other;
}

}  // namespace

bool Symbol::is_defined() const {
  return function ? function->has_body : variable->linkage != Linkage::external;
}

bool Symbol::is_in_memory() const {
  return variable != nullptr && is_in_device_space(*variable) && is_defined();
}

Symbols::Symbols(std::span<const ptx::File> files, GlobalMemory& memory) {
  for (const ptx::File& file : files) declare_all(file);
  number_functions();
  place(memory);
  for (const Symbol& symbol : symbols_) {
    if (symbol.is_in_memory()) initialize(symbol, memory);
  }
}

void Symbols::declare_all(const ptx::File& file) {
  Names& names = by_file_[&file];
  for (const ptx::Variable& variable : file.variables) declare({&file, &variable});
  for (const ptx::Function& function : file.functions) {
    declare({&file, nullptr, &function});
    for (const ptx::Variable& variable : function.variables) {
      if (!is_in_device_space(variable)) continue;
      in_bodies_[&variable] = &symbols_.emplace_back(Symbol{&file, &variable});
    }
  }
  for (const ptx::Alias& alias : file.aliases) {
    const auto target = names.find(alias.target);
    if (target == names.end() || target->second->function == nullptr) {
      fail(file, alias.place, fmt::format("there is no function '{}'", alias.target));
    }
    // Other files may have declared the alias, so it takes on the target's body where it stands.
    const Symbol body = *target->second;
    Symbol*& known = names[alias.name];
    if (known == nullptr) known = &symbols_.emplace_back();
    *known = body;
  }
}

void Symbols::declare(const Symbol& symbol) {
  Symbol*& known = by_file_[symbol.file][symbol.name()];
  const bool is_shared = symbol.linkage() != Linkage::internal;
  if (known == nullptr && is_shared) known = shared_names_[symbol.name()];
  if (known == nullptr) {
    known = &symbols_.emplace_back(symbol);
  } else {
    merge(*known, symbol);
  }
  if (is_shared && shared_names_[symbol.name()] == nullptr) shared_names_[symbol.name()] = known;
}

void Symbols::number_functions() {
  std::unordered_map<const ptx::Function*, unsigned> numbers;  // An alias shares its target's.
  for (const bool kernels : {true, false}) {
    for (Symbol& symbol : symbols_) {
      if (symbol.function == nullptr || symbol.function->is_kernel != kernels) continue;
      symbol.number = numbers.try_emplace(symbol.function, numbers.size() + 1).first->second;
      symbol.address = symbol.number * kFunctionSpacing;
    }
  }
}

void Symbols::place(GlobalMemory& memory) {
  for (Symbol& symbol : symbols_) {
    if (!symbol.is_in_memory()) continue;
    const ptx::Variable& variable = *symbol.variable;
    const uint64_t bytes = std::max<uint64_t>(variable.bytes(), 1);
    if (variable.storage == Storage::constant) {
      symbol.address = round_up(constant_bytes_, variable.alignment);
      if (symbol.address + bytes > kMaxConstantBytes) {
        fail(*symbol.file, variable.place, "the .const variables take more than 1 GiB");
      }
      constant_bytes_ = static_cast<unsigned>(symbol.address + bytes);
      continue;
    }
    const unsigned slack = variable.alignment > kAllocationAlignment ? variable.alignment : 0;
    try {
      const Address base = memory.allocate(bytes + slack, std::string(variable.name));
      symbol.address = round_up(base, variable.alignment);
    } catch (const InputError& error) {
      fail(*symbol.file, variable.place, error.cause());
    }
  }
  if (constant_bytes_ != 0) constant_base_ = memory.allocate(constant_bytes_, ".const");
}

void Symbols::initialize(const Symbol& symbol, GlobalMemory& memory) const {
  const ptx::Variable& variable = *symbol.variable;
  if (variable.initial.empty()) return;
  std::byte* data = memory.data(global_address(symbol), variable.initial.size());
  std::copy(variable.initial.begin(), variable.initial.end(), data);
  for (const ptx::Relocation& relocation : variable.relocations) {
    const Address value = relocate(symbol, relocation) >> relocation.shift;
    std::memcpy(data + relocation.offset, &value, std::min(variable.scalar_bytes(), 8U));
  }
}

Address Symbols::relocate(const Symbol& owner, const ptx::Relocation& relocation) const {
  const Symbol* target = find(*owner.file, relocation.symbol);
  for (auto other = symbols_.begin(); target == nullptr && other != symbols_.end(); ++other) {
    if (other->file == owner.file && other->name() == relocation.symbol) target = &*other;
  }
  if (target == nullptr || (target->function == nullptr && !target->is_in_memory())) {
    fail(*owner.file, relocation.place,
         fmt::format("'{}' is not a function or a defined .global or .const variable",
                     relocation.symbol));
  }
  // Before PTX 3.1 every address in an initialiser was generic.
  const bool generic = target->variable && (relocation.generic || owner.file->version < 31);
  return (generic ? global_address(*target) : target->address) + relocation.addend;
}

const Symbol* Symbols::find(const ptx::File& file, std::string_view name) const {
  const Names& names = by_file_.at(&file);
  const auto found = names.find(name);
  return found == names.end() ? nullptr : found->second;
}

Address Symbols::global_address(const Symbol& symbol) const {
  return symbol.address + (symbol.variable->storage == Storage::constant ? constant_base_ : 0);
}

const std::vector<const Symbol*>& Symbols::indirect_targets() const {
  if (indirect_targets_) return *indirect_targets_;
  std::unordered_set<const Symbol*> named;
  for (const Symbol& symbol : symbols_) {
    if (symbol.variable != nullptr) {
      for (const ptx::Relocation& relocation : symbol.variable->relocations) {
        named.insert(find(*symbol.file, relocation.symbol));
      }
      continue;
    }
    for (const ptx::Statement& statement : symbol.function->statements) {
      if (statement.opcode == "call") continue;
      for (const ptx::Operand& operand : statement.operands) {
        named.insert(find(*symbol.file, operand.name));
      }
    }
  }
  indirect_targets_.emplace();
  for (const Symbol& symbol : symbols_) {
    const bool callable = symbol.function && symbol.is_defined() && !symbol.function->is_kernel;
    if (callable && named.contains(&symbol)) indirect_targets_->push_back(&symbol);
  }
  return *indirect_targets_;
}

}  // namespace heddle::lowering
