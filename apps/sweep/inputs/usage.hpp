// Sorts what a run touched into its inputs and its outputs.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "apps/sweep/inputs/access_log.hpp"
#include "apps/sweep/inputs/environment.hpp"
#include "apps/sweep/store/job.hpp"
#include "apps/sweep/store/store.hpp"

namespace heddle::sweep {

/// It compares the files with what the log says of them, so make it as soon as the run has ended.
class Usage {
 public:
  Usage(const std::vector<Access>& log, const Store& store);

  /// Why the log is not whole, or "".
  const std::string& gap() const { return gap_; }
  /// The files that the run changed.
  std::set<std::string> written() const;
  /// The first of `paths` that the run read, or "".
  std::string first_read(const std::set<std::string>& paths) const;

  InputList inputs(const Job& job, const Environment& environment) const;
  /// A file that something else changed after the run had first used it, or "". Ask after
  /// inputs(), so that the answer covers the time in which they were hashed.
  std::string disturbed_file() const;

 private:
  struct File {
    bool has(Use use) const { return uses.contains(use); }
    bool was_read() const { return has(Use::read) || has(Use::run) || has(Use::image); }

    std::string target;  ///< Its own path, unless that leads through a link.
    std::string stamp;   ///< At the first use.
    Use first;
    std::set<Use> uses{};
    bool is_output = false;
  };

  void note(const Access& access, const Store& store);
  std::set<std::string> paths_of(const Access& access) const;
  void add(const std::string& path, const Access& access);
  void drop_temporaries();
  std::optional<Input> state_of(const std::string& path, const File& file, const Job& job) const;
  bool is_on_the_way(const std::string& folder, const Job& job) const;
  std::vector<Input> listings(const Access& listing, const Job& job) const;
  std::set<Input> from_environment(const Job& job) const;

  std::map<std::string, File> files_;
  std::vector<Access> listings_;
  std::map<std::string, std::string> linked_folders_;  ///< By link.
  std::set<std::string> variables_;
  std::string gap_;
};

}  // namespace heddle::sweep
