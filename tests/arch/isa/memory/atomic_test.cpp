#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <functional>

#include "tests/arch/isa/memory/fixture.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;

/// The new value of one element.
using Oracle = std::function<uint64_t(uint64_t old, uint64_t operand)>;

struct Case {
  std::string form;
  std::string value;  ///< Registers that hold the operand, and then the result.
  std::string moved;  ///< The type that loads and stores them.
  unsigned element_bytes;
  unsigned bytes;
  Oracle oracle;
};

/// A 16-bit float format, by its definition alone.
struct Format {
  int fraction_bits;

  uint64_t infinity() const { return 0x7fff >> fraction_bits << fraction_bits; }
  bool is_nan(uint64_t bits) const { return (bits & 0x7fff) > infinity(); }

  /// Infinity counts as the next power of two, which is how overflow rounds.
  long double finite(uint64_t bits) const {
    const int bias = (1 << (14 - fraction_bits)) - 1;
    const int exponent = static_cast<int>(bits & 0x7fff) >> fraction_bits;
    const long double fraction =
        std::ldexp(1.0L * (bits & low_bits(fraction_bits)), -fraction_bits);
    const long double magnitude =
        exponent == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, exponent - bias);
    return bits >= 0x8000 ? -magnitude : magnitude;
  }

  uint64_t add(uint64_t a, uint64_t b) const {
    const auto is_infinite = [&](uint64_t bits) { return (bits & 0x7fff) == infinity(); };
    if (is_nan(a) || is_nan(b) || (is_infinite(a) && (a ^ b) == 0x8000)) return 0x7fff;
    if (is_infinite(a) || is_infinite(b)) return is_infinite(a) ? a : b;
    const long double sum = finite(a) + finite(b);
    uint64_t below = 0;
    for (uint64_t step = 0x4000; step > 0; step /= 2) {
      if (below + step < infinity() && finite(below + step) <= std::abs(sum)) below += step;
    }
    const long double middle = (finite(below) + finite(below + 1)) / 2;
    const bool up = std::abs(sum) > middle || (std::abs(sum) == middle && below % 2 == 1);
    return (below + (up ? 1 : 0)) | (std::signbit(sum) ? 0x8000 : 0);
  }

  uint64_t extreme(uint64_t a, uint64_t b, bool largest) const {
    if (is_nan(a) || is_nan(b)) return !is_nan(a) ? a : !is_nan(b) ? b : 0x7fff;
    const auto rank = [](uint64_t bits) { return bits >= 0x8000 ? 0xffff - bits : bits + 0x8000; };
    return (rank(a) > rank(b)) == largest ? a : b;
  }
};

class Atomics : public MemoryTest {
 protected:
  static constexpr unsigned kThreads = 128;
  static constexpr unsigned kSlots = 48;

  uint64_t edgy(unsigned bytes) {
    const uint64_t top = uint64_t{1} << (8 * bytes - 1);
    const std::array<uint64_t, 8> edges = {0, 1, 2, top, top - 1, ~uint64_t{0}, 0x7c00, 0x7f80};
    return random() % 3 == 0 ? edges[random() % edges.size()] : random();
  }

  /// Threads that pass a random guard update contended slots, which must go in the threads' order.
  void check(const Case& c, bool returns) {
    const unsigned operands = kSlots * c.bytes;
    Bytes data(operands + kThreads * c.bytes);
    for (size_t at = 0; at < data.size(); at += c.element_bytes) {
      const uint64_t value = edgy(c.element_bytes);
      std::memcpy(&data[at], &value, c.element_bytes);
    }
    Bytes expected = data;
    std::vector<int32_t> slots(kThreads);
    for (unsigned thread = 0; thread < kThreads; ++thread) {
      slots[thread] = random() % 4 == 0 ? -1 : static_cast<int32_t>(random() % kSlots);
      for (unsigned at = 0; slots[thread] >= 0 && at < c.bytes; at += c.element_bytes) {
        uint8_t* target = &expected[slots[thread] * c.bytes + at];
        uint8_t* own = &expected[operands + thread * c.bytes + at];
        uint64_t old = 0;
        uint64_t operand = 0;
        std::memcpy(&old, target, c.element_bytes);
        std::memcpy(&operand, own, c.element_bytes);
        const uint64_t updated = c.oracle(old, operand);
        std::memcpy(target, &updated, c.element_bytes);
        if (returns) std::memcpy(own, &old, c.element_bytes);
      }
    }
    const std::string instruction =
        returns ? "atom." + c.form + " " + c.value + "," : "red." + c.form;
    const Address address = gpu.upload(data);
    gpu.run(kernel(fmt::format(R"(.reg .b128 wide;
        mad.wide.u32 %rd3, %r0, 4, %rd1; ld.s32 %r1, [%rd3]; setp.ge.s32 %p0, %r1, 0;
        mad.wide.s32 %rd3, %r1, {0}, %rd0; mad.wide.u32 %rd4, %r0, {0}, %rd0;
        ld.{1} {2}, [%rd4+{3}]; shr.u32 %r2, %r0, 5; mov.u32 %r3, 0;
      turn:
        setp.eq.and.u32 %p1, %r2, %r3, %p0; @%p1 {4} [%rd3], {2};
        bar.sync 0; add.u32 %r3, %r3, 1; setp.lt.u32 %p1, %r3, 4; @%p1 bra turn;
        st.{1} [%rd4+{3}], {2};)",
                               c.bytes, c.moved, c.value, operands, instruction)),
            {.grid = {}, .block = {kThreads}}, {address, gpu.upload(slots)});
    EXPECT_EQ(gpu.download<uint8_t>(address, data.size()), expected) << instruction;
  }

  void check(const Case& c) {
    check(c, true);
    if (!c.form.starts_with("exch")) check(c, false);
  }

  void check_scalar(const std::string& form, unsigned bytes, const Oracle& oracle) {
    const char* value = bytes == 2 ? "%h0" : bytes == 4 ? "%r8" : "%rd8";
    check({form, value, fmt::format("b{}", 8 * bytes), bytes, bytes, oracle});
  }
};
ON_BOTH_PATHS(Atomics);

TEST_P(Atomics, IntegerUpdatesFollowTheManual) {
  for (const unsigned bytes : {4U, 8U}) {
    const auto named = [&](const char* form) { return fmt::format("{}{}", form, 8 * bytes); };
    const uint64_t sign = uint64_t{1} << (8 * bytes - 1);
    check_scalar(named("add.u"), bytes, std::plus());
    check_scalar(named("relaxed.gpu.global.add.s"), bytes, std::plus());
    check_scalar(named("and.b"), bytes, std::bit_and());
    check_scalar(named("or.b"), bytes, std::bit_or());
    check_scalar(named("xor.b"), bytes, std::bit_xor());
    check_scalar(named("exch.b"), bytes, [](uint64_t /*r*/, uint64_t s) { return s; });
    check_scalar(named("min.u"), bytes, [](uint64_t r, uint64_t s) { return r < s ? r : s; });
    check_scalar(named("max.u"), bytes, [](uint64_t r, uint64_t s) { return r < s ? s : r; });
    check_scalar(named("min.s"), bytes,
                 [=](uint64_t r, uint64_t s) { return (r ^ sign) < (s ^ sign) ? r : s; });
    check_scalar(named("max.s"), bytes,
                 [=](uint64_t r, uint64_t s) { return (r ^ sign) < (s ^ sign) ? s : r; });
  }
  check_scalar("inc.u32", 4, [](uint64_t r, uint64_t s) { return r < s ? r + 1 : 0; });
  check_scalar("dec.u32", 4, [](uint64_t r, uint64_t s) { return r - 1 < s ? r - 1 : s; });
  check({"exch.b128", "wide", "b128", 8, 16, [](uint64_t /*r*/, uint64_t s) { return s; }});
}

TEST_P(Atomics, HalvesRoundToNearestEvenInEveryPacking) {
  for (const auto& [type, format] : {std::pair("f16", Format{10}), std::pair("bf16", Format{7})}) {
    const Oracle add = std::bind_front(&Format::add, format);
    const auto extreme = [f = format](bool largest) {
      return [=](uint64_t r, uint64_t s) { return f.extreme(r, s, largest); };
    };
    const std::string t = type;
    check_scalar("add.noftz." + t, 2, add);
    check({"add.noftz." + t + "x2", "%r8", "b32", 2, 4, add});
    check({"add.noftz.v8." + t, "{%h0, %h1, %h2, %h3, %h4, %h5, %h6, %h7}", "v8.b16", 2, 16, add});
    check({"min.noftz.v2." + t, "{%h0, %h1}", "v2.b16", 2, 4, extreme(false)});
    check({"max.noftz.v4." + t + "x2", "{%r8, %r9, %r10, %r11}", "v4.b32", 2, 16, extreme(true)});
  }
}

TEST_P(Atomics, GlobalFloatSumsFlushSubnormals) {
  const Oracle add = [](uint64_t r, uint64_t s) -> uint64_t {
    const auto flushed = [](uint64_t bits) {
      return static_cast<uint32_t>((bits & 0x7f800000) == 0 ? bits & 0x80000000 : bits);
    };
    const double sum = double{std::bit_cast<float>(flushed(r))} + std::bit_cast<float>(flushed(s));
    return std::isnan(sum) ? 0x7fffffff : flushed(std::bit_cast<uint32_t>(static_cast<float>(sum)));
  };
  check_scalar("add.f32", 4, add);
  check({"global.add.v4.f32", "{%f0, %f1, %f2, %f3}", "v4.f32", 4, 16, add});
}

TEST_P(Atomics, SharedFloatSumsAndDoublesKeepSubnormals) {
  EXPECT_THAT(
      results(".shared .f32 sum; cvta.shared.u64 %rd3, sum; atom.add.f32 %r1, [%rd3], 0f00000003;",
              3),
      ElementsAre(0, 3, 6));
  EXPECT_THAT(results("atom.add.f64 %rd3, [%rd1], 0d0000000000000005; cvt.u32.u64 %r1, %rd3;", 3),
              ElementsAre(0, 5, 10));
}

TEST_P(Atomics, AGlobalDoubleSumKeepsASignallingNan) {
  EXPECT_THAT(results("red.global.add.f64 [%rd1], 0d7FF0000100000000; ld.u32 %r1, [%rd1+4];", 1),
              ElementsAre(0x7ff00001));
}

TEST_P(Atomics, CompareAndSwapComparesEveryBitOfItsSize) {
  EXPECT_THAT(results("add.u32 %r2, %r0, 5; atom.acq_rel.cta.cas.b32 %r1, [%rd1], 0, %r2;", 3),
              ElementsAre(0, 5, 5));
  EXPECT_THAT(
      results("st.u32 [%rd1], 0x00070009; atom.cas.b16 %h0, [%rd1], 9, 4; ld.u32 %r1, [%rd1];", 1),
      ElementsAre(0x00070004));
  EXPECT_THAT(results("atom.cas.b64 %rd3, [%rd1], 0x100000000, 1; ld.u32 %r1, [%rd1];", 1),
              ElementsAre(0));
  // Only thread 1 expects the right high half.
  EXPECT_THAT(
      results(R"(.reg .b128 x, y; mov.b64 %rd3, 0; st.u64 [%rd1+8], 1; add.u64 %rd4, %rd2, 10;
                         mov.b128 x, {%rd3, %rd2}; mov.b128 y, {%rd4, %rd4};
                         atom.cas.b128 x, [%rd1], x, y; mov.b128 {%rd3, %rd4}, x; cvt.u32.u64 %r1, %rd4;)",
              3),
      ElementsAre(1, 1, 11));
}

}  // namespace
}  // namespace heddle::test
