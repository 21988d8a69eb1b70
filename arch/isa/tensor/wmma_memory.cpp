// wmma.load and wmma.store. The matrix passes through a dense copy, of which each lane moves one
// thirty-second to or from memory; those pieces are the access that the memory system sees.
#include "arch/isa/forms.hpp"
#include "arch/isa/memory/access.hpp"
#include "arch/isa/memory/modifiers.hpp"
#include "arch/isa/memory/operands.hpp"
#include "arch/isa/tensor/product.hpp"

namespace heddle::isa {
namespace {

// The source rows: the address, the stride, and for a store the fragment.
constexpr unsigned kStrideRow = kAddressRows;
constexpr unsigned kFragmentRow = kStrideRow + 1;

using Dense = std::array<Word, kMatrixLanes * kMaxAccessBytes / sizeof(Word)>;

struct Transfer {
  ShapeId id;
  Type type;
  Space space;
  Role role : 2;
  bool row_major : 1;

  Fragment fragment() const { return Fragment::of_wmma(role, id.shape(), type); }

  /// The elements that lie together in memory: a row, or a column.
  unsigned line() const {
    const Shape shape = id.shape();
    if (row_major) return role == Role::a ? shape.k : shape.n;
    return role == Role::b ? shape.k : shape.m;
  }

  Strides strides() const { return row_major ? Strides{line(), 1} : Strides{1, line()}; }
};

void move_pieces(const Context& context, Transfer transfer, Dense& dense, Direction direction) {
  const unsigned size = bits(transfer.type);
  const unsigned bytes = transfer.fragment().distinct_elements() * size / 8;
  const unsigned lanes_per_line = transfer.line() * size / 8 / bytes;
  for (const unsigned lane : direction == Direction::read ? context.members : context.lanes) {
    const Address line_start =
        Address{context.source(kStrideRow)[lane]} * size / 8 * (lane / lanes_per_line);
    const Location first =
        locate(context, transfer.space,
               address_operand(context, lane) + line_start + lane % lanes_per_line * bytes);
    // The hardware makes narrow accesses, so it asks for less alignment than the manual does.
    const unsigned step = std::max(1U << std::countr_zero(first.address | bytes), size / 8);
    auto* piece = reinterpret_cast<std::byte*>(dense.data()) + lane * bytes;
    for (unsigned done = 0; done < bytes; done += step) {
      const Location at{first.space, first.address + done};
      if (direction == Direction::read) {
        read_bytes(context, lane, at, {piece + done, step});
      } else {
        write_bytes(context, lane, at, {piece + done, step});
      }
    }
    record(context, lane, first, bytes);
  }
}

/// Some bits of one of a fragment's rows, and where each lane has them in the dense copy.
struct Field {
  unsigned row;
  unsigned shift;
  Word mask;
  unsigned first_bit;
  const std::array<unsigned, kMatrixLanes>& lane_bits;  ///< To be added to that.
};

unsigned distinct_rows(const Fragment& fragment) {
  return fragment.distinct_elements() * bits(fragment.type()) / 32;
}

/// A field is a whole word wherever its elements are neighbours in memory too.
void for_each_field(Transfer transfer, const auto& visit) {
  const Fragment fragment = transfer.fragment();
  const unsigned size = bits(transfer.type);
  const Strides strides{transfer.strides().row * size, transfer.strides().column * size};
  const auto lane_bits = fragment.lane_offsets(strides);
  const unsigned step = size >= 32 || fragment.element_offset(1, strides) == size ? 32 : size;
  for (unsigned bit = 0; bit < 32 * distinct_rows(fragment); bit += step) {
    visit(Field{bit / 32, bit % 32, static_cast<Word>(low_bits(step)),
                fragment.element_offset(bit / size, strides) + bit % size, lane_bits});
  }
}

void load(Context& context) {
  require_whole_warp(context);
  const auto transfer = mode_as<Transfer>(context.operation->mode);
  Dense dense;
  move_pieces(context, transfer, dense, Direction::read);
  std::array<LaneWords, kMaxAccessBytes / sizeof(Word)> rows{};
  for_each_field(transfer, [&](const Field& field) {
    for (unsigned lane = 0; lane < kMatrixLanes; ++lane) {
      const unsigned bit = field.first_bit + field.lane_bits[lane];
      rows[field.row][lane] |= (dense[bit / 32] >> bit % 32 & field.mask) << field.shift;
    }
  });
  const unsigned distinct = distinct_rows(transfer.fragment());
  for (unsigned row = distinct; row < context.operation->destination_count; ++row)
    rows[row] = rows[row - distinct];
  write_results(context, rows.data());
}

void store(Context& context) {
  require_whole_warp(context);
  const auto transfer = mode_as<Transfer>(context.operation->mode);
  Dense dense{};
  for_each_field(transfer, [&](const Field& field) {
    const Word* source = context.source(kFragmentRow + field.row);
    for (unsigned lane = 0; lane < kMatrixLanes; ++lane) {
      const unsigned bit = field.first_bit + field.lane_bits[lane];
      dense[bit / 32] |= (source[lane] >> field.shift & field.mask) << bit % 32;
    }
  });
  move_pieces(context, transfer, dense, Direction::write);
}

Fragment bind_transfer(Decoder& d, Role role, unsigned address_operand) {
  take_collective_modifiers(d);
  const ShapeId id = ShapeId::take(d, MatrixFamily::wmma);
  const Transfer transfer{id, d.take_type(role == Role::c ? id.sum_types() : id.factor_types()),
                          d.address(address_operand, take_space(d, {Space::global, Space::shared})),
                          role, d.require_one_of({"row", "col"}) == 0};
  if (bits(transfer.type) < 8 && transfer.row_major != (role == Role::a)) {
    d.fail("with elements smaller than a byte, A must be .row and B must be .col");
  }
  if (d.operand_count() > 2) {
    d.source(2, Type::u32);
  } else {
    d.constant(transfer.line());
  }
  set_mode(d, transfer);
  d.operation().stays_in_sm = is_within_sm(transfer.space);
  return transfer.fragment();
}

void decode_load(Decoder& d) {
  const Fragment fragment =
      bind_transfer(d, static_cast<Role>(d.require_one_of({"a", "b", "c"})), 1);
  d.whole_warp();
  d.destination(0, fragment.register_type(), fragment.registers());
  d.operation().access = AccessKind::load;
  implement(d, load, {Pipe::memory});
}

void decode_store(Decoder& d) {
  d.require_one_of({"d"});
  const Fragment fragment = bind_transfer(d, Role::c, 0);
  d.source(1, fragment.register_type(), fragment.registers());
  d.whole_warp();
  d.operation().access = AccessKind::store;
  implement(d, store, {Pipe::memory});
}

const Opcode kLoad{"wmma.load", decode_load, "Tensor", "every shape, type and layout"};
const Opcode kStore{"wmma.store", decode_store, "Tensor", "every shape, type and layout"};

}  // namespace
}  // namespace heddle::isa
