#include <fmt/format.h>

#include <heddle/parameter.hpp>

#include "apps/cli/common_options.hpp"
#include "runtime/bundled.hpp"
#include "runtime/exit_status.hpp"
#include "support/file.hpp"
#include "support/table.hpp"
#include "support/text.hpp"
#include "support/yaml.hpp"

namespace heddle::cli {
namespace {

/// The file's `description`, or else the first sentence of the comment that it opens with.
std::string describe(const std::string& path) {
  const YamlNode root = YamlNode::load(path);
  if (const YamlNode* description = root.find("description")) return description->text();
  std::string comment;
  for (const std::string& line : split(read_text_file(path, kMaxYamlBytes), '\n')) {
    if (!line.starts_with('#')) break;
    comment += line.substr(1);
  }
  comment += ' ';
  return std::string(trim(std::string_view(comment).substr(0, comment.find(". "))));
}

std::string bundled(Bundle bundle, const char* heading) {
  Table table("ll");
  for (const std::string& name : bundled_names(bundle)) {
    table.add({name, shorten(describe(bundled_path(bundle, name)), 78)});
  }
  return table.empty() ? "" : fmt::format("{}\n{}\n", heading, table.text());
}

std::string policies() {
  std::string text = "Policies (--set KEY=NAME; * marks the default)\n";
  for (const Parameter* parameter : Parameter::all()) {
    const auto* policy = dynamic_cast<const ChoiceParameter*>(parameter);
    if (policy == nullptr) continue;
    Table table("ll");
    for (const Choice& choice : policy->choices()) {
      const char* mark = choice.name == to_string(policy->default_value()) ? "*" : " ";
      table.add({fmt::format("{} {:<14}", mark, choice.name), choice.help});
    }
    text += fmt::format("  {}\n{}", policy->key(), table.text());
  }
  return text;
}

int list(const Arguments& /*arguments*/) {
  print(bundled(Bundle::config, "Configs (--config NAME)") +
        bundled(Bundle::workload, "Workloads (heddle run NAME)") +
        bundled(Bundle::study, "Studies (heddle sweep NAME --out DIR)") + policies());
  return kExitOk;
}

const Command::Add kList{{
    .name = "list",
    .usage = "[options]",
    .summary = "Show the bundled configs, workloads and studies, and every policy",
    .details = R"(
Each heading shows how to use the names under it. With --plugin, its policies are listed too.

  heddle list
  heddle list --plugin take_turns.so)",
    .options = {kPluginOption},
    .run = list,
}};

}  // namespace
}  // namespace heddle::cli
