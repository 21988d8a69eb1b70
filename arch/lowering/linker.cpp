#include "arch/lowering/linker.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "arch/isa/special_register.hpp"
#include "arch/lowering/flow_graph.hpp"
#include "arch/lowering/scope.hpp"
#include "support/bits.hpp"
#include "support/config.hpp"

namespace heddle::lowering {
namespace {

const IntegerParameter kStackSize{
    "thread.stack_size",
    32 << 10,
    {0, kMaxFrameBytes},
    "bytes",
    "Stack for a thread's recursive calls, beyond one frame of each function that it can call"};

constexpr uint64_t kMaxSharedBytes = uint64_t{1} << 30;
constexpr unsigned kDynamicSharedAlignment = 16;
/// Covers the alignment of a frame and what CallStack keeps for it.
constexpr unsigned kFrameOverhead = 32;

using Member = CallGraph::Member;

class Linker {
 public:
  Linker(const std::vector<const Compiled*>& functions, Program& program, CallTable& calls,
         Outline& outline)
      : graph_(functions),
        counts_(graph_.counts()),
        program_(program),
        calls_(calls),
        outline_(outline) {}

  void link() {
    program_.registers = counts_[0];
    program_.warp_rows = counts_[0] + counts_[1];
    sink_ = new_special_row();
    calls_.frame_pointer = new_special_row();
    lay_out_shared();
    for (const Member& member : graph_.members()) add_function(member);
    // Only now have the rows stopped moving.
    const Row* rows = program_.rows.data();
    for (Operation& op : program_.operations) {
      op.rows = rows;
      rows += op.source_count + op.destination_count + op.read_count;
    }
  }

 private:
  /// Static variables in the order of their declarations, then the dynamic ones, all in one place.
  void lay_out_shared() {
    std::vector<const ptx::Variable*> variables;
    for (const Member& member : graph_.members()) {
      for (const ptx::Variable* variable : member.compiled->routine.shared_variables) {
        if (shared_.try_emplace(variable).second) variables.push_back(variable);
      }
    }
    const auto order = [](const ptx::Variable* v) {
      return std::tuple(v->count == 0, v->place.line, v->place.column);
    };
    std::stable_sort(variables.begin(), variables.end(),
                     [&](auto* a, auto* b) { return order(a) < order(b); });
    uint64_t end = 0;
    for (const ptx::Variable* variable : variables) {
      const unsigned least = variable->count == 0 ? kDynamicSharedAlignment : 1;
      end = round_up(end, std::max(variable->alignment, least));
      shared_[variable] = static_cast<Word>(end);
      end += variable->bytes();
      if (end > kMaxSharedBytes) {
        throw InputError({program_.file, variable->place.line, variable->place.column},
                         "the kernel's .shared variables take more than 1 GiB");
      }
    }
    program_.static_shared_bytes = static_cast<unsigned>(end);
    for (const ptx::Variable* variable : variables) {
      if (variable->count == 0) shared_[variable] = program_.static_shared_bytes;
    }
  }

  Row new_special_row() { return {Row::Kind::special, program_.warp_rows++}; }

  Row physical_row(size_t file, unsigned index) const {
    return file == 0 ? Row(Row::Kind::general, index)
                     : Row(Row::Kind::predicate, counts_[0] + index);
  }

  Row constant_row(Constant::Kind kind, Word value) {
    const auto [known, is_new] = constants_.try_emplace({kind, value}, program_.constants.size());
    if (is_new) program_.constants.push_back({kind, value});
    return {Row::Kind::constant, static_cast<uint32_t>(known->second)};
  }

  Row special_row(const isa::SpecialRegister* special, unsigned word) {
    const bool is_clock = special->varies == isa::SpecialRegister::Varies::with_time;
    std::vector<SpecialRow>& rows = is_clock ? program_.clocks : program_.specials;
    for (const SpecialRow& row : rows) {
      if (row.source == special && row.word == word) return {Row::Kind::special, row.row};
    }
    const Row row = new_special_row();
    rows.push_back({row.index(), special, word});
    return row;
  }

  Row row_of(const Member& member, const Value& value) {
    switch (value.kind) {
      case Value::Kind::reg: {
        const size_t file = member.compiled->routine.is_predicate[value.word] ? 1 : 0;
        const unsigned index = member.compiled->allocation.physical[value.word];
        return physical_row(file, member.base[file] + index);
      }
      case Value::Kind::literal:
        return constant_row(Constant::Kind::literal, value.word);
      case Value::Kind::parameter:
        return constant_row(Constant::Kind::parameter, value.word);
      case Value::Kind::shared:
        return constant_row(Constant::Kind::literal, shared_.at(value.variable) + value.word);
      case Value::Kind::special:
        return special_row(value.special, value.word);
      case Value::Kind::frame_pointer:
        return calls_.frame_pointer;
      case Value::Kind::sink:
        break;
    }
    return sink_;
  }

  void add_function(const Member& member) {
    const Routine& routine = member.compiled->routine;
    const auto first_instruction = static_cast<uint32_t>(program_.instructions.size());
    add_instructions(routine);
    describe_function(member);

    std::vector<Pc> starts;
    Pc next = calls_.functions.back().entry;
    for (const BasicBlock& block : routine.blocks) {
      starts.push_back(next);
      next += static_cast<Pc>(block.nodes.size());
    }
    const std::vector<BlockId> joins = immediate_post_dominators(routine);
    for (size_t block = 0; block < routine.blocks.size(); ++block) {
      for (const Node& node : routine.blocks[block].nodes)
        add_node(member, node, first_instruction);
      program_.operations[starts[block]].is_leader = true;
      Operation& last = program_.operations.back();
      if (last.control == Control::call) {
        last.join = starts[block + 1];
      } else if (joins[block] != kNoBlock && last.control != Control::none) {
        last.join = starts[joins[block]];
      }
      set_targets(last, routine.blocks[block].nodes.back().targets, starts);
    }
  }

  void set_targets(Operation& op, const std::vector<BlockId>& targets,
                   const std::vector<Pc>& starts) {
    if (op.control == Control::branch) op.target = starts[targets[0]];
    if (op.control != Control::jump) return;
    op.offset = static_cast<int64_t>(program_.jump_targets.size());
    op.mode = static_cast<uint32_t>(targets.size());
    for (const BlockId target : targets) program_.jump_targets.push_back(starts[target]);
  }

  void add_instructions(const Routine& routine) {
    const auto first = static_cast<uint32_t>(program_.instructions.size());
    for (Instruction instruction : routine.instructions) {
      instruction.counted_at = kNoPc;
      number_source_file(instruction, *routine.symbol->file);
      program_.instructions.push_back(std::move(instruction));
    }
    for (Outline::Entry entry : routine.outline) {
      entry.function = routine.symbol->number;
      if (entry.join != Outline::kNone) entry.join += first;
      outline_.entries.push_back(std::move(entry));
    }
  }

  /// Turns the number of a .file directive into an index into Program::source_files.
  void number_source_file(Instruction& instruction, const ptx::File& file) {
    const auto path = file.source_files.find(instruction.source_file);
    if (instruction.source_line == 0 || path == file.source_files.end()) {
      instruction.source_file = instruction.source_line = 0;
      return;
    }
    std::vector<std::string>& paths = program_.source_files;
    const auto known = std::find(paths.begin(), paths.end(), path->second);
    instruction.source_file = static_cast<unsigned>(known - paths.begin());
    if (known == paths.end()) paths.push_back(path->second);
  }

  void describe_function(const Member& member) {
    const Routine& routine = member.compiled->routine;
    calls_.functions.push_back({std::string(routine.function().name), routine.symbol->address,
                                static_cast<Pc>(program_.operations.size()),
                                member.is_indirect_target, routine.frame_bytes,
                                routine.frame_alignment, routine.parameters});
    auto reg = routine.parameter_registers.begin();
    for (Slot& slot : calls_.functions.back().parameters) {
      for (Row& row : slot.rows) row = row_of(member, Value::reg(*reg++));
    }
    calls_.stack_limit += routine.frame_bytes + routine.frame_alignment + kFrameOverhead;
  }

  void add_node(const Member& member, const Node& node, uint32_t first_instruction) {
    Operation op = node.operation;
    op.instruction += first_instruction;
    for (const uint32_t instruction : node.counts) {
      program_.instructions[first_instruction + instruction].counted_at =
          static_cast<Pc>(program_.operations.size());
    }
    if (node.call) op.mode = add_call_site(member, node);

    std::vector<Row> reads;
    const auto note_read = [&](Row row) {
      if (row.is_scoreboarded() && !std::count(reads.begin(), reads.end(), row))
        reads.push_back(row);
      return row;
    };
    std::vector<Row>& rows = program_.rows;
    for (const Value& source : node.sources) rows.push_back(note_read(row_of(member, source)));
    if (op.guarded) op.guard = note_read(row_of(member, node.guard));
    // It is the return that writes a call's results.
    if (op.control != Control::call) {
      for (const Value& destination : node.destinations)
        rows.push_back(row_of(member, destination));
      op.destination_count = static_cast<uint8_t>(node.destinations.size());
    }
    rows.insert(rows.end(), reads.begin(), reads.end());
    op.source_count = static_cast<uint8_t>(node.sources.size());
    op.read_count = static_cast<uint8_t>(reads.size());
    program_.operations.push_back(op);
  }

  uint32_t add_call_site(const Member& member, const Node& node) {
    const Call& call = member.compiled->routine.calls[*node.call];
    CallSite& site = calls_.sites.emplace_back(call.site);
    if (!call.callees.empty()) site.callee = graph_.index_of(call.callees[0]);
    const auto fill = [&](std::vector<Slot>& slots, auto value) {
      for (Slot& slot : slots) {
        for (Row& row : slot.rows) row = row_of(member, *value++);
      }
    };
    fill(site.arguments, node.sources.begin() + (site.is_indirect ? 2 : 0));
    fill(site.results, node.destinations.begin());
    const ByFile<std::vector<unsigned>> saved = graph_.saved(member, *node.call);
    for (size_t file = 0; file < saved.size(); ++file) {
      for (const unsigned index : saved[file]) site.saved.push_back(physical_row(file, index));
    }
    return static_cast<uint32_t>(calls_.sites.size() - 1);
  }

  CallGraph graph_;
  ByFile<unsigned> counts_;
  Program& program_;
  CallTable& calls_;
  Outline& outline_;
  Row sink_;
  std::map<const ptx::Variable*, Word> shared_;
  std::map<std::pair<Constant::Kind, Word>, size_t> constants_;
};

}  // namespace

std::shared_ptr<const Program> link(const std::vector<const Compiled*>& functions,
                                    const Symbols& symbols, const Config& config) {
  const Routine& kernel = functions.front()->routine;
  const ptx::File& file = *kernel.symbol->file;
  const auto program = std::make_shared<Program>();
  program->signature = signature_of(*kernel.symbol);
  program->file = file.name;
  program->address_bits = file.address_bits;
  program->target = file.target;
  program->frame_bytes = kernel.frame_bytes;
  program->constant_base = symbols.constant_base();
  program->constant_bytes = symbols.constant_bytes();

  const auto calls = std::make_shared<CallTable>();
  const auto outline = std::make_shared<Outline>();
  calls->stack_limit = config[kStackSize];
  Linker(functions, *program, *calls, *outline).link();
  program->calls = calls;
  program->outline = outline;
  return program;
}

}  // namespace heddle::lowering
