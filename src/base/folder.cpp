#include "base/folder.h"

#include <dirent.h>

#include "base/undo.h"

namespace skua {

std::vector<std::string> listFolder(const std::string& path) {
  std::vector<std::string> names;
  if (DIR* folder = opendir(path.c_str())) {
    const Undo close([&] { closedir(folder); });
    while (const dirent* entry = readdir(folder)) {
      names.emplace_back(entry->d_name);
    }
  }
  return names;
}

}  // namespace skua
