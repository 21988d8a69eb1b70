#include "tests/apps/sweep/sweep_fixture.hpp"

#include <algorithm>

#include "support/csv.hpp"
#include "support/text.hpp"

namespace heddle::test {

SweepTest::SweepTest() {
  write("k.ptx", R"(.version 7.0
.target sm_70
.address_size 64
.entry lanes(.param .u64 out) {
  .reg .b32 %n; .reg .b64 %a;
  ld.param.u64 %a, [out];
  mov.u32 %n, WARP_SZ;
  add.u32 %n, %n, 0;
  st.global.u32 [%a], %n;
}
.entry endless() {
  .reg .b64 %n; .reg .pred %p;
  mov.u64 %n, 0;
again:
  add.u64 %n, %n, 1;
  setp.ne.u64 %p, %n, 0;
  @%p bra again;
}
)");
  write("lanes.yaml", R"(ptx: k.ptx
buffers: {out: {type: u32, expect: [32], save: saved.bin}}
launches: [{kernel: lanes, block: 32, args: [out]}])");
  write("endless.yaml", "ptx: k.ptx\nlaunches: [{kernel: endless}]");
}

ShellResult SweepTest::sweep(const std::string& text, const std::string& options) const {
  define(text);
  return shell("heddle sweep s.yaml --out out " + options);
}

std::vector<std::string> SweepTest::rows(const std::vector<std::string>& columns) const {
  return rows_of(read("out/results.csv"), columns);
}

std::vector<std::string> rows_of(const std::string& csv, const std::vector<std::string>& columns) {
  const auto table = parse_csv(csv);
  std::vector<std::string> result;
  for (size_t row = 1; row < table.size(); ++row) {
    EXPECT_EQ(table[row].size(), table[0].size());
    std::vector<std::string> cells;
    cells.reserve(columns.size());
    for (const std::string& column : columns) {
      cells.push_back(
          table[row].at(std::find(table[0].begin(), table[0].end(), column) - table[0].begin()));
    }
    result.push_back(join(cells, " "));
  }
  return result;
}

}  // namespace heddle::test
