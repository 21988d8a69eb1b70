// A .npy file. What loads must also survive being saved and loaded again.
#include "runtime/workload/npy.hpp"

#include <heddle/error.hpp>
#include <stdexcept>

#include "tests/fuzz/target.hpp"

namespace heddle::fuzz {
namespace {

bool survives_saving(const NpyArray& array) {
  try {
    const NpyArray again = parse_npy(npy_header(array.type, array.shape) + array.data, "saved.npy");
    return again.type == array.type && again.shape == array.shape && again.data == array.data;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

void read_input(std::string_view bytes) {
  if (!survives_saving(parse_npy(bytes, "fuzz.npy"))) throw std::logic_error("saving changed it");
}

}  // namespace heddle::fuzz
