// What the tests need of the operating system.

#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

#ifdef _WIN32
// As in POSIX, with UTF-8 text.
int setenv(const char* name, const char* value, int overwrites);
int unsetenv(const char* name);
#endif

namespace skua::test {

// Ends the process after this long, unless it is called again.
void setDeadline(unsigned seconds);

// What a driver keeps in its globals looks like a leak to LeakSanitizer once it has been unloaded.
void keepLibrariesLoaded();

// The bytes in use. Under a sanitizer this heap is unused, and the sanitizer finds leaks instead.
int64_t heapBytes();

// Makes allocations fail beyond this total. Returns whether the system agreed.
bool limitMemory(uint64_t bytes);

// How many of the process's threads have this name.
size_t threadsNamed(std::string_view name);

// A plug-in, which the destructor unloads.
class Plugin {
 public:
  explicit Plugin(const char* path);
  Plugin(const Plugin&) = delete;
  Plugin& operator=(const Plugin&) = delete;
  ~Plugin();

  void* find(const char* symbol) const;

 private:
  void* handle_;
};

}  // namespace skua::test
