// The output folder of a sweep. For each finished run it holds
//
//   points/KEY.json     the result record, if the run wrote one; KEY.2.json is a second process's
//   points/KEY.log      what the run printed, if anything
//   points/HASH.inputs  what it depended on, shared with the runs that depended on the same
//   points/HASH.edited  says that a file which those runs rewrote has been edited since
//   points/KEY.csv      the outcome, which is written last and alone says that the run is done
//
// Files arrive by renaming and are named by what produced them, so any number of processes can
// share the folder, and one that is killed leaves nothing that another would believe.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "apps/sweep/store/input_list.hpp"

namespace heddle::sweep {

/// In place of the list of a run that could not be traced.
inline constexpr const char* kUnknownInputs = "unknown";

struct Outcome {
  bool ok() const { return status == "ok"; }
  bool has_input_list() const { return !inputs.empty() && inputs != kUnknownInputs; }

  std::string status;  ///< docs/sweeps.md lists them.
  std::string cause{};
  std::vector<std::pair<std::string, std::string>> figures{};  ///< The record's totals, if ok.
  std::string warnings{};
  std::string inputs{};  ///< The name of their list; empty if the key covers them all.
};

/// From a header and a row of equal length. Columns that are not its members are figures.
Outcome outcome_of(const std::vector<std::string>& names, const std::vector<std::string>& cells);

class Store {
 public:
  /// Makes the folder if need be, and removes what dead processes of this host left half-done.
  /// Throws an InputError if it cannot be written.
  explicit Store(const std::string& directory);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  const std::string& directory() const { return directory_; }  ///< Absolute.
  /// A path in a folder that only this process uses.
  std::string scratch(const std::string& name) const { return scratch_ + "/" + name; }

  /// Whether the path is a file or folder that sweeps keep here.
  bool owns(const std::string& path) const;

  /// Nothing if the run is not done or its file is damaged.
  std::optional<Outcome> find(const std::string& key) const;
  /// Moves the scratch files KEY.* into place, and then writes the outcome.
  void commit(const std::string& key, const Outcome& outcome) const;
  /// Changes the cause of a run that is done, and keeps its record and its log.
  void amend_cause(const std::string& key, const std::string& cause) const;
  /// Removes the scratch files of a run that will start again.
  void discard(const std::string& key) const;
  void forget(const std::string& key) const;
  /// Relative to the folder; "" if the run wrote no record.
  std::string record_of(const std::string& key) const;

  /// Returns the list's name.
  std::string save_inputs(const InputList& list) const;
  /// Nothing if it is missing or damaged.
  std::optional<InputList> find_inputs(const std::string& name) const;
  std::string path_of_inputs(const std::string& name) const { return point_file(name, ".inputs"); }
  std::vector<std::string> input_lists() const;
  /// Of a list with a file that runs rewrite, and that someone else has changed since.
  void mark_edited(const std::string& list) const;
  bool is_edited(const std::string& list) const;

  /// Keeps out other processes that hold one, where the file system has locks.
  class Lock {
   public:
    explicit Lock(const Store& store);
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock();

   private:
    int file_;
  };

 private:
  std::string point_file(const std::string& key, const std::string& extension) const;
  std::vector<std::string> scratch_files(const std::string& key) const;
  void move_into_place(const std::string& key, const std::string& extension) const;

  std::string directory_;
  std::string scratch_;
};

}  // namespace heddle::sweep
