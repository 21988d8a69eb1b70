#include "apps/validate/references.hpp"

#include "support/yaml.hpp"

namespace heddle::validate {
namespace {

void read_source(const YamlNode& node, const std::vector<std::string>& benchmarks,
                 References& references) {
  node.allow_keys({"source", "figures"});
  node.at("figures").allow_keys(benchmarks);
  for (const YamlNode& figure : node.at("figures").entries()) {
    if (figure.magnitude() == 0) figure.refuse("above zero");
    const References::Figure entry{figure.magnitude(), references.sources.size(), ""};
    if (!references.figures.emplace(figure.key(), entry).second) {
      figure.fail("'" + figure.key() + "' already has a figure from another source");
    }
  }
  references.sources.push_back(node.at("source").text());
}

}  // namespace

References References::load(const std::string& path, const std::vector<std::string>& benchmarks) {
  const YamlNode root = YamlNode::load(path);
  root.allow_keys({"bounds", "sources", "known_misses"});
  References references;
  if (const YamlNode* bounds = root.find("bounds")) {
    bounds->allow_keys({"latency", "rate"});
    references.latency_bound = bounds->at("latency").magnitude();
    references.rate_bound = bounds->at("rate").magnitude();
  }
  for (const YamlNode& source : root.at("sources").items()) {
    read_source(source, benchmarks, references);
  }
  if (const YamlNode* misses = root.find("known_misses")) {
    for (const YamlNode& miss : misses->entries()) {
      const auto figure = references.figures.find(miss.key());
      if (figure == references.figures.end()) miss.fail("'" + miss.key() + "' has no figure");
      figure->second.known_miss = miss.text();
    }
  }
  return references;
}

}  // namespace heddle::validate
