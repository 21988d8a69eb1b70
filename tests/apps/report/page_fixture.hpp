// A report's page, open in a real browser that must not complain.
#pragma once

#include <fmt/format.h>

#include <map>
#include <optional>

#include "tests/apps/report/browser.hpp"
#include "tests/apps/report/views_fixture.hpp"

namespace heddle::test {

class InBrowser : public Views {
 protected:
  void SetUp() override {
    if (!has_program("chromium")) GTEST_SKIP() << "Chromium is not installed";
    browser_.emplace(path("browser"));
  }

  void TearDown() override {
    if (!browser_) return;
    EXPECT_THAT(browser_->complaints(), testing::IsEmpty());
  }

  void open(const std::string& file, unsigned width = 1280) {
    browser_->open(path(file), width);
    EXPECT_EQ(js("document.documentElement.scrollWidth <= innerWidth"), true) << file;
    EXPECT_EQ(js("/NaN|undefined|Infinity/.test(texts('section:not(#findings, #config)'))"), false)
        << file;
  }

  void leave_and_come_back() { browser_->leave_and_come_back(); }
  json js(const std::string& expression) { return browser_->evaluate(expression); }
  std::string text(const std::string& selector) {
    return js("texts('" + selector + "').join('|')");
  }
  void click(const std::string& selector) { js("all('" + selector + "')[0].click()"); }

  /// The size in pixels of each mark of a chart, by its label.
  std::map<std::string, double> marks(const std::string& title, const char* side = "width") {
    return js(fmt::format(
        R"(Object.fromEntries(all('figure[aria-label="{}"] .role-mark > path[aria-label]').map(
               mark => [mark.getAttribute('aria-label'), mark.getBBox().{}])))",
        title, side));
  }

 private:
  std::optional<Browser> browser_;
};

}  // namespace heddle::test
