// A fat binary with all that is in it, or an ELF file.
#include "apps/cudart/shared/fat_binary.hpp"

#include "apps/cudart/shared/elf_file.hpp"
#include "tests/fuzz/target.hpp"

namespace heddle::fuzz {
namespace {

using cudart::ElfFile;
using cudart::FatBinary;

void read_elf(std::string_view bytes) {
  const ElfFile file(bytes);
  file.needed("libcudart.so");
  file.register_counts();
}

}  // namespace

void read_input(std::string_view bytes) {
  if (ElfFile::is_one(bytes)) return read_elf(bytes);
  const FatBinary binary(bytes);
  binary.ptx_for(70);
  for (const FatBinary::Entry& entry : binary.entries) {
    if (const std::string contents = entry.contents(); ElfFile::is_one(contents))
      read_elf(contents);
  }
}

}  // namespace heddle::fuzz
