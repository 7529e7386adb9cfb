#include "base/plug_in.h"

#include <dlfcn.h>
#include <link.h>

#include <span>

#include "base/mapped_file.h"
#include "base/math.h"

namespace skua {
namespace {

// Empty if it does not lie in the file.
template <typename T>
std::span<const T> tableAt(std::string_view file, uint64_t offset, uint64_t bytes) {
  if (!fitsIn(offset, bytes, file.size())) return {};
  return {reinterpret_cast<const T*>(file.data() + offset), bytes / sizeof(T)};
}

}  // namespace

void* PlugIn::findUnexported(std::string_view symbol) const {
  link_map* map = nullptr;
  MappedFile mapped;
  if (dlinfo(handle_, RTLD_DI_LINKMAP, &map) != 0 || !mapped.open(map->l_name)) return nullptr;
  const std::string_view file = mapped.bytes();
  const auto& header = *reinterpret_cast<const ElfW(Ehdr)*>(file.data());
  const auto sections =
      tableAt<ElfW(Shdr)>(file, header.e_shoff, header.e_shnum * sizeof(ElfW(Shdr)));
  for (const auto& table : sections) {
    if (table.sh_type != SHT_SYMTAB || table.sh_link >= sections.size()) continue;
    for (const auto& entry : tableAt<ElfW(Sym)>(file, table.sh_offset, table.sh_size)) {
      const auto name =
          tableAt<char>(file, sections[table.sh_link].sh_offset + entry.st_name, symbol.size() + 1);
      if (!name.empty() && name.back() == 0 && symbol == name.data()) {
        return reinterpret_cast<void*>(map->l_addr + entry.st_value);
      }
    }
  }
  return nullptr;
}

}  // namespace skua
