#include "arch/isa/memory/remote_access.hpp"

#include <algorithm>
#include <stdexcept>

#include "arch/state/block.hpp"
#include "arch/state/grid_share.hpp"

namespace heddle::isa {
namespace {

/// The rows of the copy. No access has more: an address, a cache policy, and 256 bits each way.
constexpr auto kCopiedRows = [] {
  std::array<Row, 32> rows;
  for (uint32_t i = 0; i < rows.size(); ++i) rows[i] = Row(Row::Kind::general, i);
  return rows;
}();

}  // namespace

LateEffect& detach(const Context& context, LaneMask lanes) {
  const Operation& op = *context.operation;
  Warp& warp = *context.warp;
  LateEffect& access =
      warp.block->share->late.open(warp, op, lanes, op.destination_count != 0 ? deliver : nullptr);
  const Address* addresses = context.footprint->addresses.data();
  access.addresses.assign(addresses, addresses + context.width);
  access.words.resize((op.source_count + op.destination_count) * context.stride);
  for (unsigned row = 0; row < op.source_count; ++row) {
    std::copy_n(context.source(row), context.stride, &access.words[row * context.stride]);
  }
  return access;
}

void perform(LateEffect& access, LaneMask lanes, std::byte* const* places) {
  Operation operation = *access.operation;
  operation.rows = kCopiedRows.data();
  Warp& warp = *access.warp;
  Context context{.operation = &operation,
                  .lanes = lanes,
                  .members = lanes,
                  .width = warp.grid->width,
                  .stride = warp.grid->stride,
                  .first_thread = warp.first_thread,
                  .pools = {access.words.data()},
                  .warp = &warp,
                  .places = places};
  operation.handler(context);
  context.extend_results();
  access.performed |= lanes;
}

void deliver(LateEffect& access) {
  if (access.performed != access.lanes) {
    throw std::logic_error("an access completed before it had reached memory");
  }
  const Operation& op = *access.operation;
  const size_t stride = access.warp->grid->stride;
  const Word* from = &access.words[op.source_count * stride];
  for (const Row row : op.destinations()) {
    Word* to = access.warp->registers + row.index() * stride;
    for (const unsigned lane : access.lanes) to[lane] = from[lane];
    from += stride;
  }
}

}  // namespace heddle::isa
