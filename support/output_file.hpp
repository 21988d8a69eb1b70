// Writing results so that a reader finds the old file or the whole new one, never a part.
// The path "-" is standard output.
#pragma once

#include <functional>
#include <heddle/error.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

/// Throws the InputError that write_file would, as far as can be known, and changes nothing.
void check_writable(const std::string& path, const SourceLocation& named_at = {});

/// Throws an InputError if `path` is one of the inputs. `writer` is what names it, such as
/// "--json".
void check_not_an_input(std::string_view writer, const std::string& path,
                        const std::vector<std::string>& inputs,
                        const SourceLocation& named_at = {});

/// With its parents. Throws an InputError if it cannot be made.
void make_folder(const std::string& path);

/// One spelling for all paths that lead to one place, whether or not a file is there yet.
std::string normal_path(const std::string& path);

/// An unused, hidden name in the folder of `path`.
std::string temporary_beside(const std::string& path);

/// A file that is written in pieces beside `path`, and takes its place at commit(). Devices and
/// pipes are written in place, and a symbolic link is followed. Each failure is an InputError, and
/// leaves no file behind.
class OutputFile {
 public:
  explicit OutputFile(std::string path, SourceLocation named_at = {});
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

 private:
  void open_temporary();
  [[noreturn]] void refuse(int error) const;

  std::string path_;
  SourceLocation named_at_;
  std::string target_;     ///< What commit() replaces. Empty when writing in place.
  std::string temporary_;  ///< Empty while the new file has no name.
  int descriptor_ = -1;
};

/// A whole OutputFile at once.
void write_file(const std::string& path, std::string_view bytes);

/// Prints the InputError, if `write` throws one, and returns false. One output that fails at the
/// end of a long run must not cost the others.
bool try_to_write(const std::function<void()>& write);

}  // namespace heddle
