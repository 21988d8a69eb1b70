#include "runtime/results/record/json.hpp"

#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>
#include <utility>

#include "runtime/bundled.hpp"
#include "runtime/energy/model.hpp"
#include "runtime/kernel_name.hpp"
#include "runtime/peaks.hpp"
#include "runtime/results/record/energy_figures.hpp"
#include "runtime/results/record/figures.hpp"
#include "runtime/results/record/profile_json.hpp"
#include "runtime/results/record/record.hpp"
#include "runtime/results/record/sampled.hpp"
#include "support/output_file.hpp"

namespace heddle {
namespace {

using Json = nlohmann::ordered_json;

/// Made if need be. Names mostly come in order, so the last is the likeliest.
Json& member_of(Json& object, std::string_view key) {
  if (object.is_null()) {
    // An object copies its members, with all that they hold, whenever it outgrows its room.
    constexpr size_t kUsualMembers = 32;
    object = Json::object();
    object.get_ref<Json::object_t&>().reserve(kUsualMembers);
  }
  auto& members = object.get_ref<Json::object_t&>();
  const auto found = std::find_if(members.rbegin(), members.rend(),
                                  [&](const auto& member) { return member.first == key; });
  return found != members.rend() ? found->second : members.emplace_back(key, nullptr).second;
}

/// The member that a dotted name stands for.
Json& nested(Json& object, std::string_view name) {
  const size_t dot = name.find('.');
  if (dot == std::string_view::npos) return member_of(object, name);
  Json& section = member_of(object, name.substr(0, dot));
  // Where a plugin's counter "a.b" meets a counter "a", its name stays dotted.
  if (!section.is_null() && !section.is_object()) return member_of(object, name);
  return nested(section, name.substr(dot + 1));
}

void add_figures(Json& object, const Statistics& statistics) {
  for (const Figure& figure : figures(statistics)) {
    std::visit([&](const auto& value) { nested(object, figure.name) = value; }, figure.value);
  }
  Json& stalls = object["issue_slots"]["stalls"];
  if (stalls.is_null()) stalls = Json::object();
}

void add_energy(Json& object, const std::vector<EnergyFigure>& figures) {
  for (const EnergyFigure& figure : figures)
    std::visit([&](const auto& value) { nested(object, figure.name) = value; }, figure.value);
}

Json describe(const Area& area) {
  Json by_unit = Json::object();
  for (const auto& [unit, amount] : area.by_unit) by_unit[std::string(unit)] = amount;
  return {{"estimate", area.total}, {"by_unit", by_unit}};
}

Json describe(const Config& config) {
  Json object = Json::object();
  for (const Parameter* parameter : Parameter::all()) {
    std::visit([&](const auto& value) { nested(object, parameter->key()) = value; },
               config.value(*parameter));
  }
  return object;
}

Json describe(const Sampled& sampled) {
  return {{"cycles_low", sampled.cycles_low},
          {"cycles_high", sampled.cycles_high},
          {"timed_fraction", sampled.timed_fraction},
          {"estimated_launches", sampled.estimated_launches}};
}

Json describe(const RecordedLaunch& launch, const Record& record) {
  const Occupancy& occupancy = launch.occupancy;
  constexpr size_t kMembers = 96;
  Json object = Json::object();
  object.get_ref<Json::object_t&>().reserve(kMembers);
  object["name"] = short_name(launch.program->signature.name);
  object["ptx_name"] = launch.program->signature.name;
  object["demangled_name"] = demangle(launch.program->signature.name);
  object["file"] = launch.program->file;
  object["grid"] = {launch.grid.x, launch.grid.y, launch.grid.z};
  object["block"] = {launch.block.x, launch.block.y, launch.block.z};
  object["timed"] = launch.timed;
  if (record.is_sampled) object["estimated"] = has_estimate(launch.statistics);
  object["stream"] = launch.stream;
  object["start_cycle"] = launch.start_cycle;
  object["end_cycle"] = launch.end_cycle;
  object["registers_per_thread"] = occupancy.demand.registers_per_thread;
  object["shared_bytes_per_block"] = occupancy.demand.shared_bytes;
  object["occupancy"] = {{"theoretical", occupancy.fraction},
                         {"limiter", name(occupancy.limiter)},
                         {"blocks_per_sm", occupancy.blocks_per_sm},
                         {"warps_per_sm", occupancy.warps_per_sm}};
  add_figures(object, launch.statistics);
  add_energy(object, energy_figures(record, launch));
  Json& branches = object["branches"] = Json::array();
  for (const auto& [instruction, counts] : launch.branches) {
    branches.push_back({{"line", instruction->line},
                        {"instruction", instruction->text},
                        {"executions", counts.executions},
                        {"divergent", counts.divergences},
                        {"lost_lane_cycles", counts.lost_lane_cycles}});
  }
  return object;
}

Json describe(const Copy& copy) {
  constexpr std::array kRoutes = {"to_device", "from_device", "within_device"};
  return {{"kind", copy.is_fill ? "fill" : kRoutes.at(static_cast<size_t>(copy.route))},
          {"bytes", copy.bytes},
          {"stream", copy.stream},
          {"start_cycle", copy.start_cycle},
          {"end_cycle", copy.end_cycle}};
}

Json describe(const LocatedFinding& located) {
  const Finding& finding = located.finding;
  return {{"kind", finding.kind},
          {"severity", finding.severity == Finding::Severity::error ? "error" : "warning"},
          {"invalidates", finding.invalidates},
          {"kernel", short_name(located.kernel)},
          {"file", located.file},
          {"line", finding.line},
          {"message", finding.message}};
}

Json describe(const Mismatch& mismatch) {
  // JSON has no infinity and no NaN, so those stay text.
  const auto number = [](const std::string& text) {
    const Json value = Json::parse(text, nullptr, false);
    return value.is_number() ? value : Json(text);
  };
  Json first = Json::array();
  for (const auto& [index, got, expected] : mismatch.first) {
    first.push_back({{"index", index}, {"got", number(got)}, {"expected", number(expected)}});
  }
  return {{"buffer", mismatch.buffer},
          {"elements", mismatch.elements},
          {"wrong", mismatch.wrong},
          {"first", first}};
}

Json describe(const RecordedFault& recorded) {
  return {{"kind", name(recorded.fault.kind())},
          {"kernel", short_name(recorded.program->signature.name)},
          {"file", recorded.program->file},
          {"line", recorded.fault.line()},
          {"message", recorded.fault.what()}};
}

Json describe_refusal(const InputError& refusal) {
  return {{"kind", "bad_input"},
          {"kernel", ""},
          {"file", refusal.where().file},
          {"line", refusal.where().line},
          {"message", refusal.what()}};
}

template <class Item>
Json describe_each(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(describe(item));
  return list;
}

/// The value as it stands in a document, `depth` levels deep. Strings have their line ends escaped.
std::string indented(const Json& value, size_t depth) {
  const std::string dump = value.dump(2, ' ', false, Json::error_handler_t::replace);
  std::string text;
  size_t start = 0;
  for (size_t end = 0; (end = dump.find('\n', start)) != std::string::npos; start = end + 1)
    text.append(dump, start, end + 1 - start).append(2 * depth, ' ');
  return text.append(dump, start);
}

void print(const Record& record, const std::function<void(const std::string&)>& write) {
  const Json outline = json_outline(record);
  for (auto member = outline.begin(); member != outline.end(); ++member) {
    write((member == outline.begin() ? "{\n  \"" : ",\n  \"") + member.key() + "\": ");
    char before = '[';
    for_each_entry(record, member.key(), [&](const Json& entry) {
      write(std::exchange(before, ',') + ("\n    " + indented(entry, 2)));
    });
    write(before == '[' ? indented(*member, 1) : "\n  ]");
  }
  write("\n}\n");
}

}  // namespace

Json json_outline(const Record& record) {
  Json root;
  root["format"] = kRecordFormat;
  const Verdict verdict = judge(record);
  root["status"] = name(verdict.status);
  root["cause"] = verdict.cause;
  root["target"] = record.target;
  if (record.stopped_after != 0) root["stopped_after"] = record.stopped_after;
  if (record.is_sampled) root["sampled"] = describe(Sampled(record.sums.total()));
  if (!record.faults.empty()) {
    root["fault"] = describe(record.faults.front());
  } else if (record.refusal) {
    root["fault"] = describe_refusal(*record.refusal);
  }
  root["checks"] = {{"buffers", record.buffers_checked}, {"sanitizer", record.sanitizer}};
  root["config"] = describe(record.config);
  add_figures(root["total"], record.sums.total());
  add_energy(root["total"], energy_figures(record));
  if (record.energy_model) root["area"] = describe(record.energy_model->area());
  for (const auto& [key, peak] : peaks_of(record.config)) nested(root["peaks"], key) = peak;
  root["kernels"] = Json::array();
  root["copies"] = Json::array();
  if (record.is_sampled) root["measured"] = record.balance.measured();
  root["sms"] = record.balance.sms();
  root["l2_slices"] = record.balance.l2_slices();
  root["findings"] = describe_each(all_findings(record));
  root["mismatches"] = describe_each(record.mismatches);
  add_profiles(root, record);
  root["host"] = {{"seconds", record.host_seconds},
                  {"version", version()},
                  {"config_name", record.config_name}};
  return root;
}

void for_each_entry(const Record& record, std::string_view list,
                    const std::function<void(const Json&)>& visit) {
  if (list == "kernels")
    record.for_each_launch([&](const RecordedLaunch& launch) { visit(describe(launch, record)); });
  if (list == "copies") record.copies.for_each([&](const Copy& copy) { visit(describe(copy)); });
}

std::string to_json(const Record& record) {
  std::string text;
  print(record, [&](const std::string& piece) { text += piece; });
  return text;
}

void write_json(const std::string& path, const Record& record) {
  OutputFile file(path);
  print(record, [&](const std::string& piece) { file.write(piece); });
  file.commit();
}

}  // namespace heddle
