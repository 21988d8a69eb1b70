// The commands that a page of the manual shows. Every fenced block names its kind:
//
//   sh        Each line is a command that must succeed.
//   console   "$ " starts a command, and the lines below are all that it prints. "..." stands for
//             any text, over any number of lines. It may fail if it prints a message of heddle's.
//   others    Not run, and so no line may look like a command.
//
// Comments above a block steer it:
//
//   <!-- not run: REASON -->
//   <!-- setup: COMMAND -->    runs first, unseen by readers
//   <!-- file: NAME -->        the block is written to that file
//   <!-- from: PATH -->        the block is an excerpt of that file of the checkout
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace heddle::test {

struct ShownCommand {
  unsigned line = 0;
  std::string text;
  std::optional<std::string> output{};
};

struct Page {
  explicit Page(const std::string& markdown);

  std::vector<ShownCommand> commands;
  std::vector<std::string> problems;
};

/// Whether `shown`, with its ellipses, is the text. Runs of white space count as one space.
bool shows(const std::string& shown, const std::string& text);

}  // namespace heddle::test
