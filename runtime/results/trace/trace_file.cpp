#include "runtime/results/trace/trace_file.hpp"

namespace heddle {
namespace {

constexpr size_t kBufferBytes = 1 << 16;

}  // namespace

void TraceFile::write(std::string_view bytes) {
  if (error_) return;
  buffer_ += bytes;
  try {
    if (buffer_.size() >= kBufferBytes) drain();
  } catch (const InputError& error) {
    error_ = error;
    file_.reset();  // The room that it took may save the other outputs.
  }
}

void TraceFile::drain() {
  if (!file_) file_.emplace(path_);
  file_->write(buffer_);
  buffer_.clear();
}

void TraceFile::close() {
  if (error_) throw InputError(*error_);
  drain();
  file_->commit();
}

}  // namespace heddle
