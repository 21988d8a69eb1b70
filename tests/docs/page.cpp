#include "tests/docs/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <sstream>

#include "support/file.hpp"
#include "support/text.hpp"
#include "tests/harness/paths.hpp"

namespace heddle::test {
namespace {

struct Block {
  unsigned first_line = 0;
  std::string kind;
  std::map<std::string, std::string> notes;
  std::vector<std::string> lines;
};

std::vector<Block> blocks_of(const std::string& markdown) {
  std::vector<Block> blocks;
  Block block;
  unsigned number = 0;
  for (const std::string& line : split(markdown, '\n')) {
    ++number;
    const std::string text(trim(line));
    const size_t colon = text.find(": ");
    if (text.starts_with("```") && block.first_line == 0) {
      block.first_line = number + 1;
      block.kind = text.substr(3);
    } else if (text == "```") {
      blocks.push_back(block);
      block = {};
    } else if (block.first_line != 0) {
      block.lines.push_back(line);
    } else if (text.starts_with("<!-- ") && text.ends_with(" -->") && colon != std::string::npos) {
      block.notes[text.substr(5, colon - 5)] = text.substr(colon + 2, text.size() - colon - 6);
    } else if (!text.empty()) {
      block.notes.clear();
    }
  }
  return blocks;
}

bool looks_like_a_command(const std::string& line) {
  return std::ranges::any_of(
      std::array{"heddle ", "$ ", "scripts/", "build/", ".ci/", "cmake ", "ninja ", "sudo "},
      [&](const char* start) { return trim(line).starts_with(start); });
}

void add_commands(const Block& block, std::vector<ShownCommand>& commands) {
  bool continues = false;
  for (unsigned i = 0; i < block.lines.size(); ++i) {
    const std::string& line = block.lines[i];
    const bool is_output = block.kind == "console" && !continues && !line.starts_with("$ ");
    if (continues) {
      commands.back().text += "\n" + line;
    } else if (is_output) {
      commands.at(commands.size() - 1).output.value() += line + "\n";
    } else if (block.kind == "console") {
      commands.push_back({block.first_line + i, line.substr(2), ""});
    } else if (!trim(line).empty()) {
      commands.push_back({block.first_line + i, line});
    }
    continues = !is_output && line.ends_with('\\');
  }
}

std::string squeezed(const std::string& text) {
  std::istringstream words(text);
  std::string all;
  for (std::string word; words >> word;) all += (all.empty() ? "" : " ") + word;
  return all;
}

}  // namespace

Page::Page(const std::string& markdown) {
  for (Block block : blocks_of(markdown)) {
    const auto complain = [&](const std::string& cause) {
      problems.push_back(fmt::format("line {}: {}", block.first_line, cause));
    };
    const std::string text = join(block.lines, "\n");
    if (const auto setup = block.notes.extract("setup"))
      commands.push_back({block.first_line, setup.mapped()});
    if (const auto file = block.notes.extract("file")) {
      commands.push_back(
          {block.first_line, fmt::format("cat >{} <<'END'\n{}\nEND", file.mapped(), text)});
    }
    if (const auto from = block.notes.extract("from")) {
      if (!shows("..." + text + "...",
                 read_file(source_directory() + "/" + from.mapped(), 1 << 20)))
        complain("this is no longer in " + from.mapped());
    }
    if (block.notes.erase("not run") != 0) continue;
    if (!block.notes.empty()) complain("unknown comment '" + block.notes.begin()->first + "'");
    if (block.kind == "sh" || block.kind == "console") {
      add_commands(block, commands);
    } else if (std::ranges::any_of(block.lines, looks_like_a_command)) {
      complain("tag this block sh or console, or say <!-- not run: REASON --> above it");
    }
  }
}

bool shows(const std::string& shown, const std::string& text) {
  const std::string whole = squeezed(text);
  size_t at = 0;
  for (size_t from = 0;;) {
    const size_t gap = shown.find("...", from);
    const std::string piece = squeezed(shown.substr(from, gap - from));
    if (gap == std::string::npos)
      return from == 0 ? whole == piece : whole.substr(at).ends_with(piece);
    at = whole.find(piece, at);
    if (at == std::string::npos || (from == 0 && at != 0)) return false;
    at += piece.size();
    from = gap + 3;
  }
}

}  // namespace heddle::test
