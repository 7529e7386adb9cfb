// While the command runs, its standard streams are as on other systems: bytes pass unchanged, and
// a console shows them as UTF-8.

#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <cstdio>
#include <initializer_list>

namespace {

class PlainStreams {
 public:
  PlainStreams() {
    for (std::FILE* stream : {stdin, stdout, stderr}) {
      _setmode(_fileno(stream), _O_BINARY);
    }
    SetConsoleOutputCP(CP_UTF8);
  }

  // The console outlasts the command.
  ~PlainStreams() {
    std::fflush(nullptr);
    SetConsoleOutputCP(codePage_);
  }

 private:
  const UINT codePage_ = GetConsoleOutputCP();
} const plainStreams;

}  // namespace
