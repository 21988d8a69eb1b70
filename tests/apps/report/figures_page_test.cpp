// Saved figures: each is opened as a file of its own, with nothing of the page around it.
#include "tests/apps/report/page_fixture.hpp"

namespace heddle::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// What is wrong with the open SVG file.
constexpr const char* kFlaws = R"js((() => {
  const svg = document.documentElement;
  const frame = svg.getBoundingClientRect();
  const flaws = all('parsererror, script, image, foreignObject, [*|href]').map(e => e.tagName);
  for (const [, target] of svg.outerHTML.matchAll(/url\(([^)]*)\)/g)) {
    if (!target.startsWith('#') || !document.getElementById(target.slice(1))) flaws.push(target);
  }
  // A CSS pixel is three quarters of a point, and a column 3.33 inches.
  if (frame.width > 96 * 3.34) flaws.push(`${frame.width} pixels wide`);
  const shown = all('text').filter(e => e.textContent && getComputedStyle(e).opacity !== '0');
  const boxes = shown.map(e => e.getBoundingClientRect());
  shown.forEach((text, i) => {
    const box = boxes[i];
    const points = 0.75 * parseFloat(getComputedStyle(text).fontSize) * frame.width / svg.viewBox.baseVal.width;
    const hits = other => Math.min(box.right, other.right) - Math.max(box.left, other.left) > 1 &&
                          Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top) > 2;
    if (points < 7) flaws.push(`too small: ${text.textContent}`);
    if (text.textContent.includes('…')) flaws.push(`cut short: ${text.textContent}`);
    if (boxes.slice(i + 1).some(hits)) flaws.push(`overlapped: ${text.textContent}`);
    if (box.left < -1 || box.right > frame.right + 1 || box.top < -1 || box.bottom > frame.bottom + 1)
      flaws.push(`outside: ${text.textContent}`);
  });
  // Without colour, a legend's entries must differ in their hatching, shape, or by far in shade.
  const looks = all('.legend > g').map(entry => {
    const sample = [...entry.querySelectorAll('rect, path')].at(-1);
    const fill = getComputedStyle(sample).fill;
    const [hatching] = all(`[id="${fill.match(/#([^")]*)/)?.[1]}"] path`);
    if (hatching) return hatching.getAttribute('d') + hatching.getAttribute('transform');
    const [red, green, blue] = fill.match(/\d+/g);
    return [sample.getAttribute('d'), 0.3 * red + 0.59 * green + 0.11 * blue > 200].join();
  });
  if (new Set(looks).size < looks.length) flaws.push('alike in grey');
  return flaws;
})())js";

class FiguresPage : public InBrowser {
 protected:
  /// Saves each figure of the open page in both ways, and looks at it alone. Returns the visible
  /// text of each by its title, without spaces, since a line may break anywhere.
  std::map<std::string, std::string> check_figures() {
    std::map<std::string, std::string> files;
    for (const std::string title : js("all('figure').map(figure => figure.ariaLabel)")) {
      files[title] = save(title, "SVG");
      EXPECT_THAT(files[title], AllOf(Not(HasSubstr(path())), Not(HasSubstr("file:/")))) << title;
      const Rows rows = saved_rows(title);
      EXPECT_GT(rows.size(), 1) << title;
      EXPECT_THAT(rows, testing::Each(testing::SizeIs(rows.at(0).size()))) << title;
    }
    std::map<std::string, std::string> texts;
    for (const auto& [title, svg] : files) {
      write("elsewhere/figure.svg", svg);
      visit("elsewhere/figure.svg");
      EXPECT_THAT(js(kFlaws), IsEmpty()) << title;
      EXPECT_GT(js("all('path').filter(mark => mark.getBBox().width > 0).length"), 0) << title;
      texts[title] = js(R"(all('text').filter(e => getComputedStyle(e).opacity !== '0')
                           .map(e => e.textContent).join('|').replace(/\s/g, ''))");
      EXPECT_THAT(texts[title], testing::StartsWith(unspaced(title)));
    }
    return texts;
  }

  static std::string unspaced(std::string text) {
    std::erase(text, ' ');
    return text;
  }
};

TEST_F(FiguresPage, EveryChartOfARunAndOfAComparisonStandsAlone) {
  write("all.yaml", R"(ptx: [fork.ptx, walk.ptx]
buffers: {data: {type: f32, count: 4096}}
launches:
  - {kernel: fork, block: 32}
  - {kernel: walk, grid: 4, block: 64, args: [data, 36], stream: 1})");
  json record = run(path("all.yaml") + " --set gpu.sm_count=3 --record-warp");
  const std::string name =
      "=cutlass::gemm<\"tile\",256,128>::a_kernel_whose_name_goes_on_for_longer_than_a_column&is_"
      "wide";
  record["kernels"][1]["name"] = record["profiles"][1]["name"] = name;
  open_record(record);
  js("choose('Slots', 'Only those of schedulers with a warp')");
  js("all('#stepper button').find(button => button.textContent === 'Next shuffle').click()");
  EXPECT_THAT(save("Energy by kernel", "CSV"), HasSubstr(R"("'=cutlass::gemm<""tile"",256)"));
  auto texts = check_figures();
  EXPECT_EQ(texts.size(), 26);
  for (const char* title :
       {"Stall stack by kernel", "Launches and copies by stream", "Roofline against L2"})
    EXPECT_THAT(texts[title], AllOf(HasSubstr(name), HasSubstr("onv100withgpu.sm_count=3.")))
        << title;
  EXPECT_THAT(texts["Stall stack by SM"],
              AllOf(HasSubstr("Slots:ofschedulerswithawarp"), HasSubstr("|memory_dependency|")));

  heddle("run all.yaml --set gpu.sm_count=2 --json b.json");
  heddle("report made.json b.json -o both.html");
  open("both.html");
  texts = check_figures();
  EXPECT_THAT(texts["Cycles by kernel"], HasSubstr("|A:made.json|B:b.json"));

  record["status"] = "fault";
  record["cause"] = "/home/me/walk.ptx:5: it went astray";
  write("made.json", record.dump());
  heddle("report made.json b.json -o both.html");
  open("both.html");
  EXPECT_THAT(save("Cycles by kernel", "SVG"),
              AllOf(HasSubstr("Do not use"), testing::Not(HasSubstr("/home/me"))));
}

TEST_F(FiguresPage, EightVariantsKeepTheirWholeNamesAndAChartItsFilters) {
  const auto variant = [](int i) {
    return fmt::format("two_level_scheduler_with_an_active_pool_of_{}", i);
  };
  std::string table = "workload,variant,size,ways,status,cycles,cycles_low,cycles_high,cost.bits\n";
  for (int row = 0; row < 64; ++row) {
    const int cycles = 1000 + 7 * row;
    table += fmt::format("{},{},{},{},{},{},{},{},{}\n", row % 2 == 0 ? "bfs" : "spmv",
                         variant(row / 8), 16 << (row / 2 % 2), 1 + row / 4 % 2,
                         row == 61 ? "fault" : "ok", cycles, cycles - 9, cycles + 9, 100 - row / 2);
  }
  write("out/results.csv", table);
  heddle("report out -o sweep.html");
  open("sweep.html", 380);
  js("choose('ways', '2'), choose('size', '16')");
  EXPECT_THAT(saved_rows("cycles by variant").at(1),
              ElementsAre("bfs", variant(0), "1028", "1019", "1037", "16", "2"));
  auto texts = check_figures();
  for (const char* title :
       {"cycles by variant", "cycles by variant and size", "Speed-up by workload"}) {
    EXPECT_THAT(texts[title], HasSubstr("ways:2.")) << title;
    for (int i = 0; i < 8; ++i) EXPECT_THAT(texts[title], HasSubstr(variant(i))) << title;
  }
  EXPECT_THAT(texts["cycles by variant and size"],
              testing::EndsWith("|cycles"));  // The colour bar.
}

}  // namespace
}  // namespace heddle::test
