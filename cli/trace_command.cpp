#include "trace_command.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "base/file.h"
#include "trace/escape.h"
#include "trace_summary.h"

namespace skua::cli {
namespace {

Result<> read(const std::string& path, Trace& trace) {
  if (path == "-") return readTrace(std::cin, trace);
  std::error_code ignored;
  REQUIRE(!std::filesystem::is_directory(toPath(path), ignored), "it is a directory");
  std::ifstream file(toPath(path), std::ios::binary);
  REQUIRE(file, "{}", std::strerror(errno));
  return readTrace(file, trace);
}

}  // namespace

int runTrace(const TraceOptions& options) {
  Trace contents;
  const std::string path = trace::escaped(options.file);
  if (const Result<> outcome = read(options.file, contents); !outcome) {
    std::fputs(format("error: cannot read {}: {}\n", path, outcome.error().message()).c_str(),
               stderr);
    return 1;
  }
  if (contents.isCutShort) {
    std::fprintf(stderr, "warning: %s is cut short; this is of the part that it has\n",
                 path.c_str());
  }

  printSummary(contents, options);
  return 0;
}

}  // namespace skua::cli
