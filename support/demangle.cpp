#include "support/demangle.hpp"

#define HAVE_DECL_BASENAME 1  // Or libiberty declares one that clashes with glibc's.
#include <libiberty/demangle.h>
#include <pthread.h>

#include <algorithm>
#include <charconv>
#include <string_view>

namespace heddle {
namespace {

constexpr size_t kMaxSymbolBytes = 64 << 10;
/// A symbol can repeat its parts by number, so its text can grow exponentially.
constexpr size_t kMaxTextBytes = 1 << 20;
/// The demangler keeps its tables on the stack, and may recurse for each byte of the symbol.
constexpr size_t kShortSymbolBytes = 512;
constexpr size_t kStackForLongSymbols = 64 << 20;

struct Job {
  const char* symbol;
  int options;
  std::string text = {};  ///< Empty on failure.
};

void* run(void* argument) {
  struct TooLong {};
  const auto append = [](const char* piece, size_t bytes, void* text) {
    if (static_cast<std::string*>(text)->append(piece, bytes).size() > kMaxTextBytes)
      throw TooLong();
  };
  Job& job = *static_cast<Job*>(argument);
  try {
    if (cplus_demangle_v3_callback(job.symbol, job.options, append, &job.text) == 0)
      job.text.clear();
  } catch (const TooLong&) {
    job.text.clear();
  }
  return nullptr;
}

void run_on_large_stack(Job& job) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackForLongSymbols);
  pthread_t thread = 0;
  if (pthread_create(&thread, &attributes, run, &job) == 0) pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

/// Takes a length and as many characters from the front of `text`. Empty if they are not there.
std::string_view take_identifier(std::string_view& text) {
  size_t length = 0;
  const size_t digits =
      std::from_chars(text.data(), text.data() + text.size(), length).ptr - text.data();
  if (length == 0 || length > text.size() - digits) return {};
  const std::string_view identifier = text.substr(digits, length);
  text.remove_prefix(digits + length);
  return identifier;
}

/// "ns::gemm<...>": the names with which a symbol starts, for one that is past the limits.
std::string outline(std::string_view symbol) {
  symbol.remove_prefix(std::min(symbol.find_first_not_of("_ZNL"), symbol.size()));
  std::string text;
  for (std::string_view part; !(part = take_identifier(symbol)).empty();) {
    if (!text.empty()) text += "::";
    text += part.starts_with("_GLOBAL__N") ? "(anonymous namespace)" : part;
  }
  return !text.empty() && symbol.starts_with('I') ? text + "<...>" : "";
}

/// For separate compilation, nvcc writes a static kernel as __nv_static_LENGTH_TAG_SYMBOL.
std::string without_static_prefix(const std::string& name) {
  constexpr std::string_view kPrefix = "__nv_static_";
  if (!name.starts_with(kPrefix)) return name;
  std::string_view rest = std::string_view(name).substr(kPrefix.size());
  return take_identifier(rest).empty() || rest.size() < 2 ? name : std::string(rest.substr(2));
}

std::string readable(const std::string& name, int options) {
  const std::string symbol = without_static_prefix(name);
  if (!symbol.starts_with("_Z")) return name;
  Job job{symbol.c_str(), options | DMGL_NO_RECURSE_LIMIT};
  if (symbol.size() <= kShortSymbolBytes) {
    run(&job);
  } else if (symbol.size() <= kMaxSymbolBytes) {
    run_on_large_stack(job);
  }
  if (job.text.empty()) job.text = outline(symbol);
  return job.text.empty() ? name : job.text;
}

/// Drops the namespaces that nobody wrote, and that only keep a name within its file.
std::string without_hidden_namespaces(const std::string& text) {
  std::string kept;
  for (std::string_view rest = text; !rest.empty();) {
    const bool starts_name =
        kept.empty() || std::string_view(":<( &").find(kept.back()) != rest.npos;
    const bool is_hidden = starts_name && (rest.starts_with("(anonymous namespace)") ||
                                           rest.starts_with("_INTERNAL_"));
    const size_t end = is_hidden ? rest.find_first_of(":<>,") : rest.npos;
    if (end != rest.npos && rest.substr(end).starts_with("::")) {
      rest.remove_prefix(end + 2);
    } else {
      kept += rest.front();
      rest.remove_prefix(1);
    }
  }
  return kept;
}

}  // namespace

std::string demangle(const std::string& name) {
  return readable(name, DMGL_PARAMS | DMGL_RET_DROP);
}

std::string short_name(const std::string& name) {
  return without_hidden_namespaces(readable(name, DMGL_NO_OPTS));
}

std::vector<std::string> names_of(const std::string& name) {
  const std::string qualified = readable(name, DMGL_NO_OPTS);
  const std::string brief = without_hidden_namespaces(qualified);
  const auto stem = [](const std::string& text) { return text.substr(0, text.find('<')); };
  return {name, demangle(name), qualified, stem(qualified), brief, stem(brief)};
}

}  // namespace heddle
