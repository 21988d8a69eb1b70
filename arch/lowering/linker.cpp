#include "arch/lowering/linker.hpp"

#include <algorithm>

#include "arch/isa/special_register.hpp"
#include "arch/lowering/counting.hpp"
#include "arch/lowering/fused_handler.hpp"
#include "arch/lowering/joins.hpp"
#include "arch/lowering/register_bounds.hpp"
#include "arch/lowering/row_map.hpp"
#include "arch/lowering/scope.hpp"
#include "arch/program/widths.hpp"
#include "support/config.hpp"

namespace heddle::lowering {
namespace {

const IntegerParameter kStackSize{
    "thread.stack_size",
    32 << 10,
    {0, kMaxFrameBytes},
    "bytes",
    "Stack for a thread's recursive calls, beyond one frame of each function that it can call. "
    "A CUDA program can raise it with cudaDeviceSetLimit"};

/// Covers the alignment of a frame and what CallStack keeps for it.
constexpr unsigned kFrameOverhead = 32;

using Member = CallGraph::Member;

class Linker {
 public:
  Linker(const std::vector<const Compiled*>& functions, Program& program, CallTable& calls,
         Outline& outline)
      : graph_(functions),
        rows_(graph_, program),
        program_(program),
        calls_(calls),
        outline_(outline) {}

  void link(unsigned stride) {
    calls_.frame_pointer = rows_.frame_pointer();
    for (const Member& member : graph_.members()) add_instructions(member.compiled->routine);
    for (const Member& member : graph_.members()) add_function(member);
    // Only now have the rows stopped moving.
    program_.rows.insert(program_.rows.end(), part_rows_.begin(), part_rows_.end());
    const Row* rows = program_.rows.data();
    for (std::vector<Operation>* list : {&program_.operations, &program_.parts}) {
      for (Operation& op : *list) {
        op.rows = rows;
        rows += op.source_count + op.destination_count + op.read_count;
      }
    }
    for (Operation& op : program_.operations) {
      op.summarize(stride, op.handler.for_warp == run_parts
                               ? std::span(program_.parts).subspan(op.offset, op.mode)
                               : std::span<Operation>());
    }
    // What one warp has read at L2 before a barrier, another must not miss after it.
    if (std::ranges::any_of(program_.operations, &Operation::reads_only_at_issue)) {
      for (Operation& op : program_.operations) op.hands_over |= op.is_barrier_or_gate();
    }
  }

 private:
  void add_function(const Member& member) {
    const Routine& routine = member.compiled->routine;
    describe_function(member);
    for (Tally tally : place_tallies(routine, calls_.functions.back().entry)) {
      tally.instruction = instruction_of(routine, tally.instruction);
      program_.tallies.push_back(tally);
    }

    std::vector<Pc> starts;
    Pc next = calls_.functions.back().entry;
    for (const BasicBlock& block : routine.blocks) {
      starts.push_back(next);
      next += static_cast<Pc>(block.nodes.size());
    }
    const Joins joins(routine);
    const Edges early_joins = joins.early();
    for (BlockId block = 0; block < routine.blocks.size(); ++block) {
      for (const Node& node : routine.blocks[block].nodes) add_node(member, node);
      program_.operations[starts[block]].is_leader = true;
      Operation& last = program_.operations.back();
      if (last.control == Control::call) {
        last.join = starts[block + 1];
      } else if (joins.of(block) != kNoBlock && last.control != Control::none) {
        last.join = starts[joins.of(block)];
      }
      for (const BlockId early : early_joins[block])
        program_.early_joins[program_.pc_of(last)].push_back(starts[early]);
      set_targets(last, routine.blocks[block].nodes.back().targets, starts);
    }
  }

  uint32_t instruction_of(const Routine& routine, OccurrenceId id) const {
    const Occurrence& occurrence = routine.occurrences[id];
    return first_instructions_[graph_.index_of(occurrence.function)] + occurrence.instruction;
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
    first_instructions_.push_back(first);
    for (Instruction instruction : routine.instructions) {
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
      for (Row& row : slot.rows) row = rows_.row_of(member, Value::reg(*reg++));
    }
    calls_.one_frame_each += routine.frame_bytes + routine.frame_alignment + kFrameOverhead;
  }

  void add_node(const Member& member, const Node& node) {
    const Routine& routine = member.compiled->routine;
    Operation op = node.operation;
    op.instruction = instruction_of(routine, node.origin);
    if (node.predicated_branch != kNoOccurrence) {
      program_.predicated.push_back({static_cast<Pc>(program_.operations.size()),
                                     instruction_of(routine, node.predicated_branch)});
    }
    if (node.offset_variable != nullptr) op.offset += rows_.address_of(node.offset_variable);
    if (op.handler.for_warp == run_parts) add_parts(member, node, op);
    if (node.call) op.mode = add_call_site(member, node);

    std::vector<Row> reads;
    const auto note_read = [&](Row row) {
      if (row.is_scoreboarded() && !std::count(reads.begin(), reads.end(), row))
        reads.push_back(row);
      return row;
    };
    std::vector<Row>& rows = program_.rows;
    for (const Value& source : node.sources)
      rows.push_back(note_read(rows_.row_of(member, source)));
    if (op.guarded) op.guard = note_read(rows_.row_of(member, node.guard));
    // It is the return that writes a call's results.
    if (op.control != Control::call) {
      for (const Value& destination : node.destinations)
        rows.push_back(rows_.row_of(member, destination));
      op.destination_count = static_cast<uint8_t>(node.destinations.size());
    }
    rows.insert(rows.end(), reads.begin(), reads.end());
    op.source_count = static_cast<uint8_t>(node.sources.size());
    op.read_count = static_cast<uint8_t>(reads.size());
    program_.operations.push_back(op);
  }

  void add_parts(const Member& member, const Node& node, Operation& whole) {
    whole.offset = static_cast<int64_t>(program_.parts.size());
    whole.mode = static_cast<uint32_t>(node.parts.size());
    for (const Node& part : node.parts) {
      const std::vector<Value>& results =
          &part == &node.parts.back() ? node.destinations : part.destinations;
      for (const Value& source : part.sources)
        part_rows_.push_back(rows_.row_of(member, source, node.sources));
      for (const Value& result : results) part_rows_.push_back(rows_.row_of(member, result));
      Operation& op = program_.parts.emplace_back(part.operation);
      op.source_count = static_cast<uint8_t>(part.sources.size());
      op.destination_count = static_cast<uint8_t>(results.size());
      op.instruction = whole.instruction;
    }
  }

  uint32_t add_call_site(const Member& member, const Node& node) {
    const Call& call = member.compiled->routine.calls[*node.call];
    CallSite& site = calls_.sites.emplace_back(call.site);
    if (!call.callees.empty()) site.callee = graph_.index_of(call.callees[0]);
    const auto fill = [&](std::vector<Slot>& slots, auto value) {
      for (Slot& slot : slots) {
        for (Row& row : slot.rows) row = rows_.row_of(member, *value++);
      }
    };
    fill(site.arguments, node.sources.begin() + (site.is_indirect ? 2 : 0));
    fill(site.results, node.destinations.begin());
    const ByFile<std::vector<unsigned>> saved = graph_.saved(member, *node.call);
    for (size_t file = 0; file < saved.size(); ++file) {
      for (const unsigned index : saved[file])
        site.saved.push_back(rows_.physical_row(file, index));
    }
    return static_cast<uint32_t>(calls_.sites.size() - 1);
  }

  CallGraph graph_;
  RowMap rows_;
  Program& program_;
  CallTable& calls_;
  Outline& outline_;
  std::vector<Row> part_rows_;
  std::vector<uint32_t> first_instructions_;  ///< By member.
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
  calls->recursion_bytes = config[kStackSize];
  Linker(functions, *program, *calls, *outline).link(row_stride(config));
  program->has_gates =
      std::ranges::count(program->operations, Control::gate, &Operation::control) != 0;
  program->entry_registers = entry_registers(kernel, config);
  program->calls = calls;
  program->outline = outline;
  return program;
}

}  // namespace heddle::lowering
