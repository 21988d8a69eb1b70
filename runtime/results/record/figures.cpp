#include "runtime/results/record/figures.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

#include "support/policy_host.hpp"

namespace heddle {
namespace {

auto rank(std::string_view name) {
  const auto& first = kCountersOfEveryRun;
  return std::tuple(name.find('.') != std::string_view::npos,
                    std::find(first.begin(), first.end(), name), !name.starts_with("issue_slots."),
                    name);
}

std::vector<Figure> in_order(const std::vector<Figure>& all) {
  std::vector<std::pair<decltype(rank("")), size_t>> ranks(all.size());
  for (size_t i = 0; i < all.size(); ++i) ranks[i] = {rank(all[i].name), i};
  std::ranges::stable_sort(ranks);  // Quicker than sort() for runs that are in order already.
  std::vector<Figure> sorted(all.size());
  std::ranges::transform(ranks, sorted.begin(), [&](const auto& each) { return all[each.second]; });
  return sorted;
}

}  // namespace

bool is_about_an_idea(std::string_view name) {
  constexpr std::array<std::string_view, 4> kPrefixes = {kPolicyCounters, "compaction.",
                                                         "l1.prefetch.", "l1.unkept_"};
  return std::ranges::any_of(kPrefixes,
                             [&](std::string_view prefix) { return name.starts_with(prefix); });
}

double metric(const Statistics& statistics, std::string_view name) {
  for (const Metric* candidate : Metric::all()) {
    if (candidate->name == name) return candidate->compute(statistics);
  }
  return 0;
}

std::vector<Figure> figures(const Statistics& statistics) {
  std::vector<Figure> all;
  for (const auto& [name, entry] : statistics.entries()) {
    if (!entry.info.is_histogram) {
      all.push_back({name, entry.values.empty() ? 0 : entry.values[0]});
    } else if (std::all_of(entry.values.begin(), entry.values.end(), std::logical_not())) {
      all.push_back({name, Figure::Bins()});
    } else {
      all.push_back({name, Figure::Bins(entry.values)});
    }
  }
  for (const Metric* metric : Metric::all()) {
    if (statistics.contains(metric->needs))
      all.push_back({metric->name, metric->compute(statistics)});
  }
  return in_order(all);
}

}  // namespace heddle
