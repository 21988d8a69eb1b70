#include "arch/isa/context.hpp"

#include <fmt/format.h>

#include "arch/state/block.hpp"
#include "arch/state/grid.hpp"
#include "support/demangle.hpp"

namespace heddle {

void Context::extend_results() const {
  const unsigned first_high = operation->destination_count - operation->extension_count;
  const Word fill = operation->extends_sign ? ~Word{0} : 0;
  for (unsigned k = 0; k < operation->extension_count; ++k) {
    const Word* low = destination(k);
    Word* high = destination(first_high + k);
    for (const unsigned lane : lanes) high[lane] = low[lane] >> 31 != 0 ? fill : 0;
  }
}

void Context::fault(FaultKind kind, unsigned lane, const std::string& cause) const {
  const Grid& grid = *warp->grid;
  const Program& program = grid.program;
  const Instruction& instruction = program.origin(*operation);
  std::string message = fmt::format(
      "{}:{}: {}\n  in kernel {}, block {}, thread {}\n  at {}", program.file, instruction.line,
      cause, short_name(program.signature.name), to_string(warp->block->index),
      to_string(grid.launch.block.point(first_thread + lane)), instruction.text);
  if (instruction.source_line != 0 && instruction.source_file < program.source_files.size()) {
    message += fmt::format("\n  from {}:{}", program.source_files[instruction.source_file],
                           instruction.source_line);
  }
  throw Fault(kind, instruction.line, message);
}

size_t one_by_one(Context& context, std::span<const GangMember> gang) {
  for (const auto [registers, lanes] : gang) {
    context.use_registers(registers);
    context.lanes = lanes;
    if (lanes.any()) context.operation->handler(context);
  }
  return gang.size();
}

}  // namespace heddle
