// `skua replay`: runs a capture again, or lists its calls.

#pragma once

#include <string>
#include <vector>

namespace skua::cli {

struct ReplayOptions {
  std::string file;
  std::string library;
  std::string framesDir;
  double tolerance = 0;
  std::string type;
  std::vector<std::string> ignored;
  std::vector<std::string> dawnToggles;
  bool list = false;
  bool full = false;
  bool time = false;
  bool trust = false;
};

// The names that `type` may have.
std::vector<std::string> numberTypeNames();

// Returns the exit status.
int runReplay(const ReplayOptions& options);

}  // namespace skua::cli
