// The output folder of a sweep. For each finished run it holds
//
//   points/KEY.json   the result record, if the run wrote one
//   points/KEY.log    what the run printed, if anything
//   points/KEY.csv    the outcome, which is written last and alone says that the run is done
//
// Files arrive by renaming and are named by what produced them, so any number of processes can
// share the folder, and one that is killed leaves nothing that another would believe.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace heddle::sweep {

struct Outcome {
  bool ok() const { return status == "ok"; }
  /// The figure's text, or "".
  std::string figure(const std::string& name) const;

  std::string status;  ///< docs/sweeps.md lists them.
  std::string cause{};
  std::vector<std::pair<std::string, std::string>> figures{};  ///< The record's totals, if ok.
};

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

  /// Nothing if the run is not done or its file is damaged.
  std::optional<Outcome> find(const std::string& key) const;
  /// Moves the scratch files KEY.json and KEY.log into place, and then writes the outcome.
  void commit(const std::string& key, const Outcome& outcome) const;
  /// Changes the cause of a run that is done, and keeps its record and its log.
  void amend_cause(const std::string& key, const std::string& cause) const;
  void forget(const std::string& key) const;
  /// Relative to the folder; "" if the run wrote no record.
  std::string record_of(const std::string& key) const;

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
  std::string point_file(const std::string& key, const char* extension) const;

  std::string directory_;
  std::string scratch_;
};

}  // namespace heddle::sweep
