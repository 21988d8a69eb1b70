#include "runtime/results/report/stored_record.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/results/record/json.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

namespace heddle {
namespace {

constexpr uint64_t kMostBytes = uint64_t{4} << 30;
/// Far beyond any record, and well within the stack of code that walks one.
constexpr unsigned kMostDepth = 64;

Json parse(const std::string& text, const std::string& path) {
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    if (trim(text).empty()) throw InputError({path}, "this file is empty");
    const auto end = text.begin() + std::min(std::max<size_t>(error.byte, 1) - 1, text.size());
    const auto line = static_cast<unsigned>(std::count(text.begin(), end, '\n') + 1);
    throw InputError({path, line},
                     end == text.end()
                         ? "the JSON ends too early; the file has been cut short"
                         : "this is not valid JSON; a result record comes from --json FILE");
  } catch (const Json::out_of_range&) {
    throw InputError({path}, "this JSON has a number that is out of range");
  }
}

bool is_deeper_than(const Json& value, unsigned depth) {
  if (!value.is_structured()) return false;
  return depth == 0 || std::any_of(value.begin(), value.end(), [&](const Json& member) {
           return is_deeper_than(member, depth - 1);
         });
}

class Checker {
 public:
  explicit Checker(const std::string& path) : path_(path) {}

  void check(const Json& record) const {
    if (!record.is_object() || is_deeper_than(record, kMostDepth)) refuse("its shape is different");
    if (const Json& format = count(record, "format"); format != kRecordFormat) {
      throw InputError({path_}, fmt::format("this record has format {}, and this Heddle reads {}",
                                            format.dump(), kRecordFormat));
    }
    member(record, "status", Json::value_t::string, "text");
    object(record, "config");
    check_totals(object(record, "total"));
    for (const Json& launch : member(record, "kernels", Json::value_t::array, "list")) {
      member(launch, "name", Json::value_t::string, "text");
      count(launch, "cycles");
    }
  }

 private:
  [[noreturn]] void refuse(const std::string& reason) const {
    throw InputError({path_}, "this JSON is not a result record of Heddle's: " + reason);
  }

  const Json& member(const Json& parent, const std::string& key, Json::value_t type,
                     const char* noun) const {
    const auto found = parent.find(key);
    if (found == parent.end() || found->type() != type)
      refuse(fmt::format("it has no {} '{}'", noun, key));
    return *found;
  }
  const Json& object(const Json& parent, const std::string& key) const {
    return member(parent, key, Json::value_t::object, "object");
  }
  const Json& count(const Json& parent, const std::string& key) const {
    return member(parent, key, Json::value_t::number_unsigned, "whole number");
  }

  void check_totals(const Json& total) const {
    for (const char* key : {"cycles", "warp_instructions", "thread_instructions"})
      count(total, key);
    const Json& slots = object(total, "issue_slots");
    const Json& stalls = object(slots, "stalls");
    auto sum = count(slots, "issued").get<uint64_t>();
    for (const auto& stall : stalls.items()) sum += count(stalls, stall.key()).get<uint64_t>();
    if (count(slots, "total") != sum) refuse("its issue slots do not add up to their total");
  }

  const std::string& path_;
};

/// Release one did not count untimed launches, and so took their instructions into its IPC. Nor did
/// it give a cause.
void migrate(Json& record) {
  if (record.contains("cause")) return;
  uint64_t launches = 0;
  uint64_t instructions = 0;
  for (const Json& launch : record["kernels"]) {
    if (launch.value("timed", true)) continue;
    ++launches;
    instructions += launch.value("warp_instructions", uint64_t{0});
  }
  Json& total = record["total"];
  total["untimed"] = {{"launches", launches}, {"warp_instructions", instructions}};
  if (const auto cycles = total["cycles"].get<double>(); cycles > 0 && launches > 0)
    total["ipc"] =
        (total["warp_instructions"].get<double>() - static_cast<double>(instructions)) / cycles;
  const std::string message = record.value("/fault/message"_json_pointer, "");
  record["cause"] = message.substr(0, message.find('\n'));
}

void add_leaves(const Json& object, const std::string& prefix, std::vector<DottedValue>& leaves) {
  for (auto member = object.begin(); member != object.end(); ++member) {
    if (member->is_object()) {
      add_leaves(*member, prefix + member.key() + ".", leaves);
    } else {
      leaves.push_back({prefix + member.key(), &*member});
    }
  }
}

}  // namespace

Json read_record(const std::string& path) {
  Json record = parse(read_text_file(path, kMostBytes), path);
  Checker(path).check(record);
  looking_into(path, [&] { migrate(record); });
  return record;
}

Sampled sampled_of(const Json& record) {
  Sampled sampled;
  sampled.cycles_low = sampled.cycles_high = record.at("total").at("cycles").get<uint64_t>();
  const auto found = record.find("sampled");
  if (found == record.end()) return sampled;
  found->at("cycles_low").get_to(sampled.cycles_low);
  found->at("cycles_high").get_to(sampled.cycles_high);
  found->at("timed_fraction").get_to(sampled.timed_fraction);
  found->at("estimated_launches").get_to(sampled.estimated_launches);
  return sampled;
}

std::string config_name_of(const Json& record) {
  return record.value("/host/config_name"_json_pointer, "");
}

std::vector<DottedValue> flatten(const Json& object) {
  std::vector<DottedValue> leaves;
  add_leaves(object, "", leaves);
  return leaves;
}

}  // namespace heddle
