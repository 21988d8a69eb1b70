#include "runtime/results/report/page.hpp"

#include <functional>
#include <heddle/parameter.hpp>

#include "modules/scheduler/stall_account.hpp"
#include "runtime/bundled.hpp"
#include "runtime/results/record/figures.hpp"
#include "runtime/results/record/json.hpp"
#include "runtime/results/record/record.hpp"
#include "runtime/results/report/kernel_sums.hpp"
#include "runtime/results/report/stored_record.hpp"
#include "runtime/results/report/stream_spans.hpp"
#include "support/file.hpp"

namespace heddle {
namespace {

constexpr std::string_view kDataMarker = "HEDDLE_REPORT_DATA";
constexpr uint64_t kMostPageBytes = 16 << 20;
/// More than these could not be told apart on a time axis.
constexpr size_t kMostMarkedLaunches = 40;

using Visit = std::function<void(const Json&)>;
/// Goes through the record's "kernels" or its "copies".
using EachEntry = std::function<void(const char* list, const Visit&)>;

std::string empty_page_path() { return data_directory() + "/report/page.html"; }

/// All that the page shows of single launches and copies, in one pass over them.
void add_entries(Json& data, const EachEntry& each_entry) {
  report::KernelSums sums;
  report::StreamSpans spans;
  Json marks = Json::array();
  each_entry("kernels", [&](const Json& launch) {
    sums.add(launch);
    spans.add_launch(launch);
    if (marks.size() > kMostMarkedLaunches) return;
    marks.push_back({{"name", launch.at("name")},
                     {"cycles", launch.at("cycles")},
                     {"start", launch.value("start_cycle", uint64_t{0})}});
  });
  each_entry("copies", [&](const Json& copy) { spans.add_copy(copy); });
  data["kernels"] = sums.kernels();
  data["spans"] = spans.describe();
  data["launches"] = marks.size() <= kMostMarkedLaunches ? marks : Json::array();
}

Json describe_config(const Json& config) {
  Json rows = Json::array();
  for (const auto& [key, value] : flatten(config)) {
    const Parameter* parameter = Parameter::find(key);
    rows.push_back({{"key", key},
                    {"value", *value},
                    {"unit", parameter != nullptr ? parameter->unit() : ""},
                    {"help", parameter != nullptr ? parameter->help() : ""}});
  }
  return rows;
}

Json list_idea_figures(const Json& total) {
  Json rows = Json::array();
  for (const auto& [name, value] : flatten(total)) {
    if (is_about_an_idea(name)) rows.push_back({{"name", name}, {"value", *value}});
  }
  return rows;
}

Json explain_causes() {
  CounterSet counters;
  const StallAccount account(counters);
  const Statistics declared = counters.drain();
  Json help = Json::object();
  for (const auto& [counter, entry] : declared.entries()) {
    if (counter.starts_with("issue_slots."))
      help[std::string(counter.substr(counter.rfind('.') + 1))] = entry.info.help;
  }
  return help;
}

std::string page_of(const Json& record, const EachEntry& each_entry) {
  Json data = {{"kind", "run"}, {"config_name", config_name_of(record)}};
  for (const char* key : {"target", "status", "cause", "fault", "checks", "sampled",
                          "stopped_after", "total", "area", "peaks", "findings", "mismatches",
                          "profiles", "timeline", "measured", "sms", "l2_slices", "warp_steps"}) {
    if (record.contains(key)) data[key] = record.at(key);
  }
  add_entries(data, each_entry);
  data["config"] = describe_config(record.at("config"));
  data["policy_figures"] = list_idea_figures(record.at("total"));
  data["not_calibrated"] = kNotCalibrated;
  data["cause_help"] = explain_causes();
  return fill_page(data);
}

}  // namespace

void check_page_is_built() {
  if (file_exists(empty_page_path())) return;
  throw InputError(
      "this build cannot write HTML reports; install Vega (Debian's libjs-vega) and build again");
}

std::string fill_page(const Json& data) {
  check_page_is_built();
  std::string json;
  // Without a '<', no name or source line can end the script element that holds the data.
  for (const char c : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (c == '<') {
      json += "\\u003c";
    } else {
      json += c;
    }
  }
  std::string page = read_file(empty_page_path(), kMostPageBytes);
  const size_t marker = page.find(kDataMarker);
  if (marker == std::string::npos) throw InputError({empty_page_path()}, "this file is damaged");
  return page.replace(marker, kDataMarker.size(), json);
}

std::string run_page_of_file(const std::string& path) {
  return looking_into(path, [&] {
    const Json record = read_record(path);
    return page_of(record, [&](const char* list, const Visit& visit) {
      if (!record.contains(list)) return;
      for (const Json& entry : record.at(list)) visit(entry);
    });
  });
}

std::string run_page(const Record& record) {
  return page_of(json_outline(record), [&](const char* list, const Visit& visit) {
    for_each_entry(record, list, visit);
  });
}

}  // namespace heddle
