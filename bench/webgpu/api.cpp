#include "api.h"

#include <dlfcn.h>
#include <elf.h>
#include <link.h>

#include <cstring>
#include <fstream>
#include <mutex>
#include <vector>

#include "common/harness.h"

// Dawn's Node addon takes the address of these two Node functions as it loads. It never calls them.
extern "C" [[gnu::visibility("default")]] void napi_create_error() {}
extern "C" [[gnu::visibility("default")]] void napi_create_type_error() {}

namespace bench {
namespace {

// Dawn's Node addon holds the whole C API, but does not export this way in.
constexpr std::string_view kDawnGetProc = "_ZN4dawn6native20NativeGetProcAddressE14WGPUStringView";
using GetProc = WGPUProc (*)(WGPUStringView);

template <typename T>
std::vector<T> readArray(std::ifstream& file, uint64_t offset, uint64_t bytes) {
  std::vector<T> items(bytes / sizeof(T));
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(items.data()),
            static_cast<std::streamsize>(items.size() * sizeof(T)));
  check(file.good(), "the library's symbol table cannot be read");
  return items;
}

// The address of a symbol that is in a loaded library's full symbol table, or 0.
uintptr_t findUnexported(void* library, std::string_view name) {
  link_map* map = nullptr;
  check(dlinfo(library, RTLD_DI_LINKMAP, &map) == 0, "the library has no link map");
  std::ifstream file(map->l_name, std::ios::binary);
  const Elf64_Ehdr header = readArray<Elf64_Ehdr>(file, 0, sizeof(Elf64_Ehdr))[0];
  const auto sections =
      readArray<Elf64_Shdr>(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type != SHT_SYMTAB) continue;
    const Elf64_Shdr& strings = sections.at(section.sh_link);
    const auto names = readArray<char>(file, strings.sh_offset, strings.sh_size);
    for (const Elf64_Sym& symbol : readArray<Elf64_Sym>(file, section.sh_offset, section.sh_size)) {
      if (name == &names.at(symbol.st_name)) return map->l_addr + symbol.st_value;
    }
  }
  return 0;
}

bool isAddon = false;

class Library {
 public:
  // Lazy binding lets the addon load although the other Node functions that it imports are absent.
  explicit Library(const std::string& path) : handle_(dlopen(path.c_str(), RTLD_LAZY)) {
    if (!handle_) check(false, dlerror());
    if (dlsym(handle_, "wgpuCreateInstance")) return;
    getProc_ = reinterpret_cast<GetProc>(findUnexported(handle_, kDawnGetProc));
    check(getProc_, path + " is neither a webgpu.h library nor Dawn's Node addon");
    isAddon = true;
  }

  template <typename Function>
  void load(Function& function, const char* name) const {
    function = getProc_ ? reinterpret_cast<Function>(getProc_({name, std::strlen(name)}))
                        : reinterpret_cast<Function>(dlsym(handle_, name));
    check(function, std::string("the library lacks ") + name);
  }

 private:
  void* handle_;
  GetProc getProc_ = nullptr;
};

// Puts a function in the place of `pointer` that reports the first call, and passes on every call.
template <auto& pointer, typename Result, typename... Arguments>
void reportFirstCall(Result (*loaded)(Arguments...), const char* loadedName) {
  static const auto original = loaded;
  static const char* const name = loadedName;
  static std::once_flag reported;
  pointer = [](Arguments... arguments) {
    std::call_once(reported, reportCall, name);
    return original(arguments...);
  };
}

}  // namespace

bool isDawnAddon() { return isAddon; }

void loadApi(const std::string& path) {
  if (wgpuCreateInstance) return;
  check(!path.empty(), "name the implementation with --library");
  const Library library(path);
#define BENCH_LOAD_FUNCTION(name) library.load(wgpu##name, "wgpu" #name);
#define BENCH_LOAD_RELEASE(name) BENCH_LOAD_FUNCTION(name##Release)
  BENCH_FUNCTIONS(BENCH_LOAD_FUNCTION)
  BENCH_OBJECTS(BENCH_LOAD_RELEASE)
  if (!options().quick) return;
#define BENCH_WATCH_FUNCTION(name) reportFirstCall<wgpu##name>(wgpu##name, "wgpu" #name);
  BENCH_FUNCTIONS(BENCH_WATCH_FUNCTION)
}

}  // namespace bench
