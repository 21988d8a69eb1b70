// All that one run depended on, each with the state that it was in.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::sweep {

struct Input {
  enum class Kind : uint8_t {
    file,       ///< A path and the hash of its contents, which may be that it is absent.
    updated,    ///< A file that the run read and also changed, with the hash that it left.
    output,     ///< A path that it only wrote. No input, but it is no news in a listing either.
    listing,    ///< "FOLDER/*" or "FOLDER/*.EXT", and the folder's names.
    variable,   ///< A name and the digest of its value.
    words,      ///< A file, and the variables that it names.
    letters,    ///< A file, and the variables whose names are anywhere in it.
    command,    ///< A command line, and the variables that it names.
    program,    ///< A name, and where PATH leads for it.
    library,    ///< A name, and where LD_LIBRARY_PATH leads for it.
    installed,  ///< A library's name, and where the loader's cache leads for it.
  };

  auto operator<=>(const Input&) const = default;

  Kind kind;
  std::string name;
  std::string state{};
};

struct InputList {
  std::string host;
  std::string directory;  ///< Where the run started.
  std::vector<Input> inputs{};
};

std::string to_text(const InputList& list);
/// Throws an InputError if the text is not all of what to_text wrote.
InputList parse_input_list(std::string_view text);

}  // namespace heddle::sweep
