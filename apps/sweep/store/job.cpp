#include "apps/sweep/store/job.hpp"

#include <fmt/format.h>

#include "support/text.hpp"
#include "support/yaml.hpp"

namespace heddle::sweep {
namespace {

std::string quoted_list(std::vector<std::string> texts) {
  for (std::string& text : texts) text = yaml_quoted(text);
  return "[" + join(texts, ", ") + "]";
}

std::vector<std::string> texts_of(const YamlNode& list) {
  std::vector<std::string> texts;
  for (const YamlNode& item : list.items()) texts.push_back(item.text());
  return texts;
}

}  // namespace

std::string to_yaml(const Job& job) {
  return fmt::format(
      "- {{key: {}, directory: {}, timeout: {}, expect: {}, inputs: {}, hash: {}, words: {}, "
      "traced: {}, environment: {}}}\n",
      job.key, yaml_quoted(job.directory), job.timeout_seconds, yaml_quoted(job.expected_output),
      quoted_list(job.inputs), job.input_hash, quoted_list(job.words), job.is_traced,
      yaml_quoted(job.environment));
}

std::vector<Job> read_jobs(const std::string& path) {
  const YamlNode list = YamlNode::load(path);
  std::vector<Job> jobs;
  for (const YamlNode& job : list.items()) {
    jobs.push_back({job.at("key").text(), job.at("directory").text(), job.at("timeout").magnitude(),
                    job.at("expect").text(), texts_of(job.at("inputs")), job.at("hash").text(),
                    texts_of(job.at("words")), job.at("traced").flag(),
                    job.at("environment").text()});
  }
  return jobs;
}

}  // namespace heddle::sweep
