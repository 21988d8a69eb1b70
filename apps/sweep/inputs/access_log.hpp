// What the processes of one run did with files and variables, in order. The tracer writes it as
// they go, so it is there even if the run is killed.
#pragma once

#include <string>
#include <vector>

namespace heddle::sweep {

enum class Use : char {
  probe = 'p',     ///< Asked whether a file is there, or how large it is.
  read = 'r',      ///< Opened for reading.
  run = 'x',       ///< Executed.
  image = 'e',     ///< Became a process's program, as a script's interpreter does.
  modify = 'm',    ///< Opened for writing, with what it holds left in place.
  replace = 'w',   ///< Emptied, made, removed or renamed over.
  list = 'l',      ///< Read a folder's names.
  import = 'i',    ///< The same by Python, which looks for modules so.
  unhooked = 'u',  ///< Code of a process whose calls of getenv were not heard.
  variable = 'v',  ///< Asked getenv for it.
  give_up = '!',   ///< The run cannot be traced, for the reason in `name`.
};

struct Access {
  Use use;
  std::string name;      ///< A variable, or an absolute path as the process spelt it.
  std::string target{};  ///< The path without symbolic links.
  std::string state{};   ///< The file's stamp just before, or the folder's listing.
};

/// Returns false if the write fails.
bool append_access(int log, const Access& access);
/// Empty if there is no such file.
std::vector<Access> read_access_log(const std::string& path);

}  // namespace heddle::sweep
