#include "arch/lowering/control.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "arch/isa/builtin/builtin.hpp"
#include "arch/lowering/binder.hpp"
#include "arch/lowering/transfers.hpp"

namespace heddle::lowering {
namespace {

using Kind = ptx::Operand::Kind;

/// The front end's decoder is always a Binder.
Binder& start(isa::Decoder& decoder, Control control) {
  decoder.take("uni");
  decoder.operation().pipe = Pipe::control;
  decoder.operation().control = control;
  return static_cast<Binder&>(decoder);
}

const ptx::Label& find_label(Binder& binder, const ptx::Operand& operand, ptx::Label::Kind kind,
                             std::string_view what) {
  const ptx::Label* label = binder.scope().find_label(operand.name, binder.statement().scope);
  if (label == nullptr && operand.kind == Kind::name && !binder.find(operand)) {
    binder.fail_undeclared(operand);
  }
  if (label == nullptr || label->kind != kind || operand.offset != 0) {
    binder.fail_at(operand, fmt::format("expected {}", what));
  }
  return *label;
}

void decode_bra(isa::Decoder& decoder) {
  Binder& binder = start(decoder, Control::branch);
  const ptx::Label& label = find_label(binder, binder.use(0), ptx::Label::Kind::code, "a label");
  binder.node().targets = {label.position};
  binder.mention(label.name, Outline::Mention::Role::label, false, label.position);
}

void decode_brx(isa::Decoder& decoder) {
  Binder& binder = start(decoder, Control::jump);
  binder.operation().handler = jump_by_index;
  binder.source(0, Type::u32);
  const ptx::Label& list = find_label(binder, binder.use(1), ptx::Label::Kind::branch_targets,
                                      "the label of a .branchtargets list");
  for (const std::string_view name : list.targets) {
    const ptx::Label* label = binder.scope().find_label(name, list.scope);
    if (label == nullptr || label->kind != ptx::Label::Kind::code) {
      binder.fail(fmt::format("'{}' in the list '{}' is not a label", name, list.name));
    }
    binder.node().targets.push_back(label->position);
  }
}

void decode_exit(isa::Decoder& decoder) { start(decoder, Control::exit); }

void decode_ret(isa::Decoder& decoder) {
  Binder& binder = start(decoder, Control::ret);
  make_return(binder.node(), binder.routine(), binder.scope());
}

/// How an argument or a result lies in the caller's registers. A vector and a scalar of one size
/// may stand for each other, and a result that is dropped is just so many words.
ptx::Variable shape_of(const ptx::Operand& actual, const std::optional<Entity>& entity,
                       const ptx::Variable& formal) {
  if (formal.is_array) {
    ptx::Variable words;
    words.type = formal.bytes() % sizeof(Word) == 0 ? Type::b32 : Type::b8;
    words.vector = static_cast<unsigned>(formal.bytes() / words.scalar_bytes());
    return words;
  }
  const bool is_whole = entity && entity->kind == Entity::Kind::reg && actual.selector.empty();
  const bool is_recut = is_whole && entity->variable->vector != formal.vector &&
                        entity->variable->bytes() == formal.bytes();
  return is_recut ? *entity->variable : formal;
}

/// One argument or result of a call, checked against the callee's declaration of it.
Slot bind_slot(Binder& binder, const ptx::Operand& actual, const ptx::Variable& formal,
               bool is_result) {
  Slot slot;
  slot.bytes = static_cast<unsigned>(formal.bytes());
  const std::optional<Entity> entity = binder.find(actual);
  if (entity && entity->kind == Entity::Kind::frame &&
      entity->variable->storage == ptx::Storage::param) {
    slot.bytes = static_cast<unsigned>(entity->variable->bytes());
    if (slot.bytes != formal.bytes() && formal.count != 0) {
      binder.fail_at(actual, fmt::format("'{}' has {} bytes, but the function takes {} here",
                                         actual.name, entity->variable->bytes(), formal.bytes()));
    }
    slot.offset = static_cast<unsigned>(entity->address);
    return slot;
  }
  if (formal.is_array && (actual.kind != Kind::sink || formal.bytes() > kMaxParameterBytes)) {
    binder.fail_at(actual, "an array must be passed in a .param variable");
  }
  if (actual.negated) binder.fail_at(actual, "this operand cannot be negated");
  const ptx::Variable shape = shape_of(actual, entity, formal);
  if (is_result) {
    binder.write(actual, shape.type, shape.vector, isa::Fit::exact);
  } else {
    binder.read(actual, shape.type, shape.vector, isa::Fit::exact);
  }
  return register_slot(shape);
}

std::vector<Slot> bind_slots(Binder& binder, const ptx::Operand* list,
                             const std::vector<ptx::Variable>& formals, bool are_results) {
  const size_t count = list == nullptr ? 0 : list->elements.size();
  const bool omits_varargs = count + 1 == formals.size() && formals.back().count == 0;
  if (count != formals.size() && !omits_varargs) {
    binder.fail(fmt::format("the function has {} {}{}, but the call gives {}", formals.size(),
                            are_results ? "result" : "parameter", formals.size() == 1 ? "" : "s",
                            count));
  }
  std::vector<Slot> slots;
  slots.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    slots.push_back(bind_slot(binder, list->elements[i], formals[i], are_results));
  }
  return slots;
}

bool is_of_device_runtime(std::string_view function) {
  return function.starts_with("__cudaCDP") || function.starts_with("__cuda_syscall_cnp");
}

std::string describe_missing(std::string_view function) {
  if (is_of_device_runtime(function)) return fmt::format("'{}' of CUDA's device runtime", function);
  return fmt::format("a call of '{}', which no file of the module defines", function);
}

const ptx::Prototype& bind_direct(Binder& binder, const Symbol& callee, Call& call) {
  const ptx::Function& function = *callee.function;
  if (function.is_kernel) binder.fail(fmt::format("'{}' is a kernel", function.name));
  // NVIDIA's own device runtime may be linked in, but it needs their driver.
  if (function.has_body && !is_of_device_runtime(function.name)) {
    call.callees = {&callee};
    return function.prototype;
  }
  call.site.builtin = isa::Builtin::find(function.name);
  if (call.site.builtin == nullptr) binder.unsupported(describe_missing(function.name));
  if (call.site.builtin->argument_count != function.prototype.parameters.size()) {
    binder.fail(fmt::format("'{}' must be declared with {} parameters", function.name,
                            call.site.builtin->argument_count));
  }
  binder.operation().handler = call_builtin;
  binder.operation().calls_builtin = true;
  binder.operation().control = Control::none;
  binder.operation().pipe = Pipe::integer;
  binder.node().has_effects = true;
  return function.prototype;
}

bool takes_as_much(const ptx::Prototype& callee, const ptx::Prototype& call) {
  return std::equal(callee.parameters.begin(), callee.parameters.end(), call.parameters.begin(),
                    call.parameters.end(),
                    [](const auto& a, const auto& b) { return a.bytes() == b.bytes(); });
}

/// `targets` is a prototype, a list of functions, or a variable that holds their addresses.
const ptx::Prototype& bind_indirect(Binder& binder, const ptx::Operand& targets, Call& call) {
  const Symbols& symbols = binder.scope().symbols();
  call.site.is_indirect = true;
  const ptx::Label* label = binder.scope().find_label(targets.name, binder.statement().scope);
  if (label != nullptr && label->kind == ptx::Label::Kind::call_prototype) {
    for (const Symbol* symbol : symbols.indirect_targets()) {
      if (takes_as_much(symbol->function->prototype, label->prototype)) {
        call.callees.push_back(symbol);
      }
    }
    return label->prototype;
  }
  std::vector<std::string_view> names;
  if (label != nullptr) names.assign(label->targets.begin(), label->targets.end());
  if (const std::optional<Entity> table = binder.find(targets); table && table->variable) {
    for (const ptx::Relocation& entry : table->variable->relocations) names.push_back(entry.symbol);
  }
  for (const std::string_view name : names) {
    const Symbol* symbol = symbols.find(*binder.routine().symbol->file, name);
    if (!symbol || !symbol->function || !symbol->is_defined() || symbol->function->is_kernel) {
      binder.fail_at(targets, fmt::format("'{}' is not a function with a body", name));
    }
    call.callees.push_back(symbol);
  }
  if (names.empty()) binder.fail_at(targets, "expected a .callprototype or a list of functions");
  return call.callees.front()->function->prototype;
}

void decode_call(isa::Decoder& decoder) {
  Binder& binder = start(decoder, Control::call);
  binder.operation().handler = call_function;
  binder.operation().hands_over = true;
  unsigned next = 0;
  const auto take_list = [&]() -> const ptx::Operand* {
    const auto& operands = binder.statement().operands;
    if (next == operands.size() || operands[next].kind != Kind::list) return nullptr;
    return &binder.use(next++);
  };
  const ptx::Operand* results = take_list();
  const ptx::Operand& function = binder.use(next++);
  const ptx::Operand* arguments = take_list();

  Call call;
  const ptx::Prototype* prototype = nullptr;
  const std::optional<Entity> entity = binder.find(function);
  if (entity && entity->kind == Entity::Kind::function) {
    prototype = &bind_direct(binder, *entity->symbol, call);
  } else {
    const bool is_wide = entity && bits(entity->variable->type) == 64;
    binder.read(function, is_wide ? Type::u64 : Type::u32, 1, isa::Fit::exact);
    if (!is_wide) binder.constant(0);
    prototype = &bind_indirect(binder, binder.use(next), call);
  }
  call.site.arguments = bind_slots(binder, arguments, prototype->parameters, false);
  call.site.results = bind_slots(binder, results, prototype->results, true);
  binder.node().call = static_cast<unsigned>(binder.routine().calls.size());
  binder.routine().calls.push_back(std::move(call));
}

const isa::Opcode kBra{"bra", decode_bra, "Control", ".uni"};
const isa::Opcode kBrx{"brx.idx", decode_brx, "Control", ".uni"};
const isa::Opcode kCall{"call", decode_call, "Control", ".uni; direct, indirect and recursive"};
const isa::Opcode kRet{"ret", decode_ret, "Control", ".uni"};
const isa::Opcode kExit{"exit", decode_exit, "Control", "all"};

}  // namespace

void make_return(Node& node, Routine& routine, Scope& scope) {
  node.operation.pipe = Pipe::control;
  node.operation.control = routine.function().is_kernel ? Control::exit : Control::ret;
  if (routine.function().is_kernel) return;
  node.operation.handler = return_to_caller;
  node.operation.hands_over = true;
  node.call = static_cast<unsigned>(routine.calls.size());
  std::vector<Slot>& slots = routine.calls.emplace_back().site.arguments;
  for (const ptx::Variable& result : routine.function().prototype.results) {
    const Entity entity = scope.formal(result);
    const Slot& slot = slots.emplace_back(formal_slot(result, entity));
    for (size_t word = 0; word < slot.rows.size(); ++word) {
      node.sources.push_back(Value::reg(static_cast<Register>(entity.address + word)));
    }
  }
}

}  // namespace heddle::lowering
