// A parameter is declared once, at namespace scope beside the code that uses it:
//
//   const IntegerParameter kWidth{"fetch.width", 4, {1, 64}, "instructions", "Fetched at once"};
//
// Loading, --set, validation, `heddle config` and the reference page all follow from that line,
// and the model reads it as config[kWidth]. The key is new, and SECTION.NAME in lower case. The
// unit and the help must be literals.
#pragma once

#include <cstdint>
#include <functional>
#include <heddle/registry.hpp>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace heddle {

using ParameterValue = std::variant<bool, uint64_t, double, std::string>;

/// Text that parses back to `value`.
std::string to_string(const ParameterValue& value);

class Parameter {
 public:
  Parameter(const Parameter&) = delete;
  Parameter& operator=(const Parameter&) = delete;

  /// Every declared parameter, sorted by key.
  static const std::vector<const Parameter*>& all();
  static const Parameter* find(std::string_view key);

  const std::string& key() const { return key_; }
  const ParameterValue& default_value() const { return default_; }
  std::string_view unit() const { return unit_; }
  std::string_view help() const { return help_; }
  /// How many were declared before it.
  size_t number() const { return number_; }

  /// Throws an InputError, with no location, if `text` is not a legal value.
  virtual ParameterValue parse(std::string_view text) const = 0;
  /// The legal values in words, such as "1 to 64".
  virtual std::string legal_values() const = 0;

 protected:
  Parameter(std::string key, ParameterValue default_value, const char* unit, const char* help);
  virtual ~Parameter();

  [[noreturn]] void refuse(std::string_view text, const std::string& hint = "") const;
  /// Refuses the declaration itself.
  void object(const std::string& cause) const;

 private:
  std::string key_;
  ParameterValue default_;
  const char* unit_;
  const char* help_;
  size_t number_;
};

class IntegerParameter final : public Parameter {
 public:
  using Value = uint64_t;
  enum Step : uint8_t { kAny, kPowerOfTwo };
  struct Range {
    uint64_t min;
    uint64_t max;
    Step step = kAny;
  };

  /// With the unit "bytes", values may be written as 128KiB.
  IntegerParameter(std::string key, uint64_t default_value, Range range, const char* unit,
                   const char* help);
  /// One without a unit.
  IntegerParameter(std::string key, uint64_t default_value, uint64_t min, uint64_t max,
                   const char* help)
      : IntegerParameter(std::move(key), default_value, Range{min, max}, "", help) {}

  const char* key() const { return Parameter::key().c_str(); }
  Range range() const { return range_; }
  ParameterValue parse(std::string_view text) const override;
  std::string legal_values() const override;

 private:
  Range range_;
};

class RealParameter final : public Parameter {
 public:
  using Value = double;
  struct Range {
    double min;
    double max;
  };

  RealParameter(std::string key, double default_value, Range range, const char* unit,
                const char* help);

  Range range() const { return range_; }
  ParameterValue parse(std::string_view text) const override;
  std::string legal_values() const override;

 private:
  Range range_;
};

class FlagParameter final : public Parameter {
 public:
  using Value = bool;

  FlagParameter(std::string key, bool default_value, const char* help);

  ParameterValue parse(std::string_view text) const override;
  std::string legal_values() const override;
};

class ChoiceParameter final : public Parameter {
 public:
  using Value = std::string;

  ChoiceParameter(std::string key, const char* default_value, std::vector<Choice> choices,
                  const char* help);
  /// For policies: `choices` is Registry<P>::choices, asked late because policies register late.
  ChoiceParameter(std::string key, const char* default_value,
                  std::function<std::vector<Choice>()> choices, const char* help);

  std::vector<Choice> choices() const { return choices_(); }
  ParameterValue parse(std::string_view text) const override;
  std::string legal_values() const override;

 private:
  std::vector<std::string> names() const;

  std::function<std::vector<Choice>()> choices_;
};

}  // namespace heddle
