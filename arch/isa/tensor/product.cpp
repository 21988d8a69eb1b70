#include "arch/isa/tensor/product.hpp"

#include <cmath>

#include "arch/isa/float/format.hpp"
#include "arch/isa/float/modifiers.hpp"
#include "arch/isa/integer/words.hpp"

namespace heddle::isa {
namespace {

/// Row-major. Every element type fits a double exactly, and so does every integer sum.
using Matrix = std::array<double, size_t{16} * 256>;
using LaneValues = std::array<double, kMatrixLanes>;

Fragment fragment_of(Product product, Role role, Shape shape, Type type, bool row_major) {
  if (product.has_quad_pairs()) return Fragment::of_quad_pairs(role, type, row_major);
  return product.id.family() == MatrixFamily::wmma ? Fragment::of_wmma(role, shape, type)
                                                   : Fragment::of_mma(role, shape, type);
}

/// The values of one element of a fragment that starts at source row `first_row`.
LaneValues read_element(const Context& context, unsigned first_row, Type type, unsigned element) {
  const unsigned size = bits(type);
  const unsigned shift = element * size % 32;
  const unsigned row = first_row + element * size / 32;
  const Word* low = context.source(row);
  LaneValues values;
  const auto fill = [&](const auto& value_of) {
    for (unsigned lane = 0; lane < kMatrixLanes; ++lane)
      values[lane] = value_of(low[lane] >> shift);
  };
  if (type == Type::f16) {
    fill([](Word word) { return Half::low(word).value(); });
  } else if (type == Type::bf16) {
    fill([](Word word) { return BFloat::low(word).value(); });
  } else if (type == Type::f32 || type == Type::tf32) {
    const Word kept = type == Type::tf32 ? ~Word{0x1fff} : ~Word{0};
    fill([&](Word word) { return std::bit_cast<float>(word & kept); });
  } else if (type == Type::f64) {
    const std::array rows{low, context.source(row + 1)};
    for (unsigned lane = 0; lane < kMatrixLanes; ++lane)
      values[lane] = Codec<double>::read(rows.data(), lane);
  } else if (is_float(type)) {
    fill([format = FloatFormat::of(type)](Word word) { return format.decode(word); });
  } else {
    fill([&, has_sign = is_signed(type)](Word word) { return field(word, 0, size, has_sign); });
  }
  return values;
}

/// Reads a fragment at `row` into a matrix of `columns` columns, and moves `row` past it.
void gather(const Context& context, unsigned& row, const Fragment& fragment, unsigned columns,
            Matrix& matrix) {
  const auto offsets = fragment.lane_offsets({columns, 1});
  for (unsigned element = 0; element < fragment.distinct_elements(); ++element) {
    const LaneValues values = read_element(context, row, fragment.type(), element);
    double* first = &matrix[fragment.element_offset(element, {columns, 1})];
    for (unsigned lane = 0; lane < kMatrixLanes; ++lane) first[offsets[lane]] = values[lane];
  }
  row += fragment.rows();
}

/// Rounds to a float with a sticky last bit, so that rounding again to a half is exact.
Word to_half(double value) {
  const auto nearest = static_cast<float>(value);
  const Word truncated = std::bit_cast<Word>(nearest) - Word{std::abs(nearest) > std::abs(value)};
  return Half::nearest(std::bit_cast<float>(truncated | Word{nearest != value})).bits;
}

void scatter(const Context& context, const Fragment& fragment, unsigned columns,
             const Matrix& matrix, bool saturates) {
  const auto offsets = fragment.lane_offsets({columns, 1});
  const Type type = fragment.type();
  for (unsigned i = 0; i < fragment.registers(); ++i) {
    const double* first =
        &matrix[fragment.element_offset(i * fragment.elements_per_register(), {columns, 1})];
    const auto write = [&](unsigned row, const auto& word_of) {
      Word* destination = context.destination(row);
      for (const unsigned lane : context.lanes) destination[lane] = word_of(first + offsets[lane]);
    };
    if (type == Type::f32) {
      write(i,
            [](const double* x) { return std::bit_cast<Word>(canonical(static_cast<float>(*x))); });
    } else if (type == Type::f16) {
      const unsigned next = fragment.element_offset(1, {columns, 1});
      write(i, [&](const double* x) { return to_half(x[0]) | to_half(x[next]) << 16; });
    } else if (type == Type::f64) {
      write(2 * i, [](const double* x) { return std::bit_cast<uint64_t>(*x); });
      write(2 * i + 1, [](const double* x) { return std::bit_cast<uint64_t>(*x) >> 32; });
    } else {
      write(i, [&](const double* x) {
        const auto sum = static_cast<int64_t>(*x);
        return saturates ? saturate(sum, 32, true) : sum;
      });
    }
  }
}

/// The four bits that place the two stored units of a sparse row's `chunk`-th group of four.
Word chunk_metadata(const Word* metadata, unsigned selector, unsigned unit_bits, unsigned chunks,
                    unsigned row, unsigned chunk) {
  const unsigned lanes_used = chunks / 4;
  const Word* quad = metadata + 4 * (row % 8) + selector * lanes_used % 4;
  if (unit_bits == 16) return quad[chunk / 4] >> (16 * (row / 8) + 4 * (chunk % 4)) & 0xf;
  return quad[2 * (chunk / 8) + row / 8] >> (4 * (chunk % 8)) & 0xf;
}

/// Spreads the stored half of a sparse A over its full width. The metadata places units: an
/// element, a pair of 4-bit ones, or half of a .tf32.
void expand(const Context& context, unsigned metadata_row, Product product, Matrix& a) {
  const Shape shape = product.id.shape();
  const unsigned size = bits(product.a);
  const unsigned unit_bits = size >= 16 ? 16 : 8;
  const unsigned chunks = shape.k * size / (4 * unit_bits);
  const Word* metadata = context.source(metadata_row);
  const Word selector = context.source(metadata_row + 1)[context.lanes.lowest()];
  Matrix stored;
  std::copy_n(a.begin(), shape.m * shape.k / 2, stored.begin());
  std::fill_n(a.begin(), shape.m * shape.k, 0);
  for (unsigned row = 0; row < shape.m; ++row) {
    for (unsigned i = 0; i < shape.k / 2; ++i) {
      const unsigned unit = i * size / unit_bits;
      const Word places = chunk_metadata(metadata, selector, unit_bits, chunks, row, unit / 2);
      const unsigned place = unit / 2 * 4 + (places >> (unit % 2 * 2) & 3);
      a[row * shape.k + (place * unit_bits + i * size % unit_bits) / size] =
          stored[row * shape.k / 2 + i];
    }
  }
}

/// Adds A B to C, eight columns at a time so that the sums stay in the host's registers.
template <class Step>
void accumulate(Shape shape, const double* a, const double* b, unsigned b_columns, double* c,
                const Step& step) {
  for (unsigned row = 0; row < shape.m; ++row) {
    for (unsigned column = 0; column < shape.n; column += 8) {
      std::array<double, 8> sums;
      std::copy_n(c + row * shape.n + column, 8, sums.begin());
      for (unsigned k = 0; k < shape.k; ++k) {
        const double* right = b + k * b_columns + column;
        unrolled<8>([&](size_t i) { sums[i] = step(a[row * shape.k + k], right[i], sums[i]); });
      }
      std::copy_n(sums.begin(), 8, c + row * shape.n + column);
    }
  }
}

void accumulate(Product product, const double* a, const double* b, unsigned b_columns, double* c) {
  const auto run = [&](const auto& step) {
    accumulate(product.id.shape(), a, b, b_columns, c, step);
  };
  if (product.a == Type::f64) {
    const HostRounding rounding(product.rounding);
    run([](double x, double y, double sum) {
      return propagate_nan(std::fma(x, y, sum), x, sum, y);
    });
  } else if (product.xors) {
    run([](double x, double y, double sum) { return sum + std::abs(x - y); });
  } else {
    run([](double x, double y, double sum) { return sum + x * y; });
  }
}

}  // namespace

Fragment Product::a_fragment() const {
  Shape stored = id.shape();
  if (is_sparse()) stored.k /= 2;
  return fragment_of(*this, Role::a, stored, a, a_row_major);
}

Fragment Product::b_fragment() const {
  return fragment_of(*this, Role::b, id.shape(), b, b_row_major);
}

Fragment Product::sum_fragment(bool is_half) const {
  const Type usual = !is_float(a) ? Type::s32 : a == Type::f64 ? Type::f64 : Type::f32;
  return fragment_of(*this, Role::c, id.shape(), is_half ? Type::f16 : usual, true);
}

void multiply_matrices(Context& context) {
  require_whole_warp(context);
  const auto product = mode_as<Product>(context.operation->mode);
  const Shape shape = product.id.shape();
  const unsigned count = product.has_quad_pairs() ? 4 : 1;

  Matrix a;
  Matrix b;
  Matrix c;
  unsigned row = 0;
  gather(context, row, product.a_fragment(), product.is_sparse() ? shape.k / 2 : shape.k, a);
  gather(context, row, product.b_fragment(), count * shape.n, b);
  gather(context, row, product.sum_fragment(product.half_c), shape.n, c);
  if (product.is_sparse()) expand(context, row, product, a);
  for (unsigned i = 0; i < count; ++i) {
    accumulate(product, &a[i * shape.m * shape.k], &b[i * shape.n], count * shape.n,
               &c[i * shape.m * shape.n]);
  }
  scatter(context, product.sum_fragment(product.half_d), shape.n, c, product.saturates);
}

}  // namespace heddle::isa
