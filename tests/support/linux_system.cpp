#include <dlfcn.h>
#include <link.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/system.h"

namespace skua::test {

void setDeadline(unsigned seconds) { alarm(seconds); }

void keepLibrariesLoaded() {
  std::vector<std::string> names;
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t, void* names) {
        static_cast<std::vector<std::string>*>(names)->emplace_back(library->dlpi_name);
        return 0;
      },
      &names);
  for (const std::string& name : names) dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
}

int64_t heapBytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<int64_t>(heap.uordblks + heap.hblkhd);
}

bool limitMemory(uint64_t bytes) {
  const rlimit cap = {bytes, bytes};
  return setrlimit(RLIMIT_AS, &cap) == 0;
}

size_t threadsNamed(std::string_view name) {
  size_t count = 0;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string found;
    std::ifstream(task.path() / "comm") >> found;
    count += found == name;
  }
  return count;
}

Plugin::Plugin(const char* path) : handle_(dlopen(path, RTLD_NOW)) {
  if (!handle_) throw std::runtime_error(dlerror());
}

Plugin::~Plugin() { dlclose(handle_); }

void* Plugin::find(const char* symbol) const { return dlsym(handle_, symbol); }

}  // namespace skua::test
