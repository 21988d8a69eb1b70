#include "arch/lowering/fused_handler.hpp"

#include <algorithm>

#include "arch/isa/context.hpp"
#include "arch/state/grid.hpp"
#include "arch/state/warp.hpp"

namespace heddle::lowering {
namespace {

void for_each_part(Context& context, const auto& run) {
  const Operation* whole = context.operation;
  const Operation* parts = &context.warp->grid->program.parts[whole->offset];
  for (const Operation& part : std::span(parts, whole->mode)) {
    context.operation = &part;
    run(part.handler);
  }
  context.operation = whole;
}

size_t run_parts_for_gang(Context& context, std::span<const GangMember> gang) {
  for_each_part(context, [&](const Handler& handler) { handler.for_gang(context, gang); });
  return gang.size();
}

}  // namespace

void run_parts(Context& context) {
  for_each_part(context, [&](const Handler& handler) { handler(context); });
}

Handler fused_handler(std::span<const Node> parts) {
  const auto has_one = [](const Node& part) { return part.operation.handler.for_gang != nullptr; };
  return {run_parts, std::ranges::all_of(parts, has_one) ? run_parts_for_gang : nullptr};
}

}  // namespace heddle::lowering
