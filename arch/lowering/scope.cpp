#include "arch/lowering/scope.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <heddle/bits.hpp>

#include "arch/isa/decoder.hpp"

namespace heddle::lowering {

using ptx::Storage;

Signature signature_of(const Symbol& kernel) {
  const ptx::Function& function = *kernel.function;
  Signature signature;
  signature.name = function.name;
  signature.line = function.place.line;
  signature.required_block = function.required_block;
  signature.max_block = function.max_block;
  signature.max_registers = function.max_registers;
  signature.required_cluster = function.required_cluster;
  signature.max_cluster = function.max_cluster;
  signature.needs_cluster = function.is_explicit_cluster;
  for (const ptx::Variable& parameter : function.prototype.parameters) {
    const uint64_t offset = round_up(signature.parameter_bytes, parameter.alignment);
    const SourceLocation where{kernel.file->name, parameter.place.line, parameter.place.column};
    if (parameter.storage != Storage::param) {
      throw InputError(where, "a kernel's parameters must be in .param");
    }
    if (offset + parameter.bytes() > kMaxParameterBytes) {
      throw InputError(where, "a kernel's parameters take at most 1 MiB");
    }
    signature.parameters.push_back({std::string(parameter.name), parameter.type,
                                    static_cast<unsigned>(offset),
                                    static_cast<unsigned>(parameter.bytes())});
    signature.parameter_bytes = static_cast<unsigned>(offset + parameter.bytes());
  }
  return signature;
}

Scope::Scope(Routine& routine, const Symbols& symbols)
    : routine_(routine),
      symbols_(symbols),
      function_(routine.function()),
      levels_(function_.scopes.size()) {
  for (const ptx::Variable& result : function_.prototype.results) declare(formals_, result);
  for (const ptx::Variable& formal : function_.prototype.parameters) declare(formals_, formal);
  for (const ptx::Variable& local : function_.variables) declare(levels_[local.scope], local);
  for (const ptx::Label& label : function_.labels) {
    const auto [known, is_new] = levels_[label.scope].labels.try_emplace(label.name, &label);
    if (is_new) continue;
    complain(label.place, fmt::format("the label '{}' is already on line {}", label.name,
                                      known->second->place.line));
  }
  lay_out_frame();
  describe_parameters();
}

void Scope::complain(ptx::Place place, const std::string& cause) {
  routine_.diagnostics.push_back(
      {Diagnostic::Kind::error, {routine_.symbol->file->name, place.line, place.column}, cause});
}

void Scope::declare(Level& level, const ptx::Variable& variable) {
  const auto [known, is_new] =
      (variable.range ? level.ranges : level.variables).try_emplace(variable.name, &variable);
  if (is_new) return;
  complain(variable.place, fmt::format("'{}' is already declared on line {}", variable.name,
                                       known->second->place.line));
}

uint64_t Scope::place(const ptx::Variable& variable, uint64_t end) {
  const uint64_t offset = round_up(end, variable.alignment);
  placed_[&variable] = {Entity::Kind::frame, &variable, offset};
  if (offset + variable.bytes() > kMaxFrameBytes) {
    complain(variable.place, "a function has at most 512 KiB of local memory");
    return end;
  }
  end = offset + variable.bytes();
  routine_.frame_alignment = std::max(routine_.frame_alignment, variable.alignment);
  routine_.frame_bytes = std::max(routine_.frame_bytes, static_cast<unsigned>(end));
  return end;
}

void Scope::lay_out_frame() {
  const std::vector<ptx::Variable>& parameters = function_.prototype.parameters;
  const bool is_variadic =
      !function_.is_kernel && !parameters.empty() && parameters.back().count == 0;
  const ptx::Variable* varargs = is_variadic ? &parameters.back() : nullptr;
  uint64_t end = 0;
  std::vector<std::vector<const ptx::Variable*>> call_parameters(levels_.size());
  for (const ptx::Variable& variable : function_.variables) {
    if (variable.storage == Storage::local) end = place(variable, end);
    if (variable.storage == Storage::param) call_parameters[variable.scope].push_back(&variable);
  }
  if (!function_.is_kernel) {
    for (const auto* formals : {&function_.prototype.results, &function_.prototype.parameters}) {
      for (const ptx::Variable& formal : *formals) {
        if (formal.storage == Storage::param && &formal != varargs) end = place(formal, end);
      }
    }
  }
  // Each call has a scope of its own, so the calls of a function share one area.
  std::vector<uint64_t> ends(levels_.size(), end);
  for (size_t scope = 0; scope < levels_.size(); ++scope) {
    ends[scope] = ends[function_.scopes[scope]];
    for (const ptx::Variable* each : call_parameters[scope])
      ends[scope] = place(*each, ends[scope]);
  }
  // These come last, so that each call can lengthen the frame by as many as it passes.
  if (is_variadic) place(*varargs, routine_.frame_bytes);
}

void Scope::describe_parameters() {
  const std::vector<ptx::Variable>& formals = function_.prototype.parameters;
  if (function_.is_kernel) {
    const Signature signature = signature_of(*routine_.symbol);
    for (size_t i = 0; i < formals.size(); ++i) {
      placed_[&formals[i]] = {Entity::Kind::kernel_parameter, &formals[i],
                              signature.parameters[i].offset};
    }
    return;
  }
  for (const ptx::Variable& variable : formals) {
    const Entity entity = formal(variable);
    const Slot& slot = routine_.parameters.emplace_back(formal_slot(variable, entity));
    for (size_t word = 0; word < slot.rows.size(); ++word) {
      routine_.parameter_registers.push_back(static_cast<Register>(entity.address + word));
    }
  }
}

std::optional<Entity> Scope::find(std::string_view name, const ptx::Statement& statement) {
  const size_t position = &statement - function_.statements.data();
  for (unsigned scope = statement.scope;; scope = function_.scopes[scope]) {
    if (const auto entity = find_in(levels_[scope], name, position)) return entity;
    if (scope == 0) break;
  }
  if (const auto entity = find_in(formals_, name, position)) return entity;
  const Symbol* symbol = symbols_.find(*routine_.symbol->file, name);
  return symbol != nullptr ? std::optional(entity_of(*symbol)) : std::nullopt;
}

std::optional<Entity> Scope::find_in(const Level& level, std::string_view name, size_t position) {
  if (const auto plain = level.variables.find(name);
      plain != level.variables.end() && plain->second->position <= position) {
    return entity_of(*plain->second, 0);
  }
  // %r12 may belong to %r<N> or to %r1<N>.
  for (size_t split = name.find_last_not_of("0123456789") + 1; split < name.size(); ++split) {
    const auto range = level.ranges.find(name.substr(0, split));
    if (range == level.ranges.end() || range->second->position > position) continue;
    unsigned index = ~0U;
    std::from_chars(name.data() + split, name.data() + name.size(), index);
    if (index < *range->second->range) return entity_of(*range->second, index);
  }
  return std::nullopt;
}

Entity Scope::entity_of(const ptx::Variable& variable, unsigned index) {
  if (variable.storage == Storage::reg) {
    const auto first = static_cast<Register>(routine_.register_count());
    const auto [known, is_new] = registers_.try_emplace({&variable, index}, first);
    std::vector<Register> tuple;
    while (is_new && tuple.size() < register_words(variable)) {
      tuple.push_back(routine_.new_register(variable.type == Type::pred ? RegisterFile::predicate
                                                                        : RegisterFile::general));
    }
    if (tuple.size() > 1 && variable.type != Type::pred) routine_.tuples.push_back(tuple);
    return {Entity::Kind::reg, &variable, known->second};
  }
  if (variable.storage == Storage::global || variable.storage == Storage::constant) {
    const Symbol* outer = symbols_.find(*routine_.symbol->file, variable.name);
    const bool is_outer = outer != nullptr && variable.linkage == ptx::Linkage::external;
    return entity_of(is_outer ? *outer : symbols_.of(variable));
  }
  if (const auto placed = placed_.find(&variable); placed != placed_.end()) return placed->second;
  return entity_of(Symbol{routine_.symbol->file, &variable});
}

Entity Scope::entity_of(const Symbol& symbol) {
  if (symbol.function != nullptr) return {Entity::Kind::function, nullptr, symbol.address, &symbol};
  const ptx::Variable& variable = *symbol.variable;
  const auto refuse = [&](std::string_view why) {
    throw isa::DecodeError(fmt::format("'{}' {}", variable.name, why), true);
  };
  if (variable.storage == Storage::shared) {
    std::vector<const ptx::Variable*>& used = routine_.shared_variables;
    if (std::find(used.begin(), used.end(), &variable) == used.end()) used.push_back(&variable);
    return {Entity::Kind::shared, &variable};
  }
  if (variable.storage == Storage::opaque) refuse("is a texture or a sampler with initial values");
  if (variable.storage != Storage::global && variable.storage != Storage::constant) {
    refuse("belongs to a thread but is declared outside any function");
  }
  if (!symbol.is_defined()) refuse("is declared .extern, and no file of the module defines it");
  const bool is_global = variable.storage == Storage::global;
  return {is_global ? Entity::Kind::global : Entity::Kind::constant, &variable, symbol.address};
}

const ptx::Label* Scope::find_label(std::string_view name, unsigned scope) const {
  for (;; scope = function_.scopes[scope]) {
    const auto found = levels_[scope].labels.find(name);
    if (found != levels_[scope].labels.end()) return found->second;
    if (scope == 0) return nullptr;
  }
}

std::vector<std::string> Scope::visible_names(unsigned scope) const {
  std::vector<std::string> names;
  const auto add = [&](const Level& level) {
    for (const auto& [name, variable] : level.variables) names.emplace_back(name);
    for (const auto& [name, label] : level.labels) names.emplace_back(name);
  };
  for (; scope != 0; scope = function_.scopes[scope]) add(levels_[scope]);
  add(levels_[0]);
  add(formals_);
  const ptx::File& file = *routine_.symbol->file;
  for (const ptx::Variable& variable : file.variables) names.emplace_back(variable.name);
  for (const ptx::Function& function : file.functions) names.emplace_back(function.name);
  std::sort(names.begin(), names.end());
  return names;
}

Register Scope::carry() {
  if (!carry_) carry_ = routine_.new_register(RegisterFile::predicate);
  return *carry_;
}

}  // namespace heddle::lowering
