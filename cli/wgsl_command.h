// `skua wgsl`: checks shaders, and can translate them to SPIR-V or describe them.

#pragma once

#include <string>
#include <vector>

namespace skua::cli {

struct WgslOptions {
  std::vector<std::string> files;     // "-" is standard input.
  std::string spirvDir;               // Empty to write no SPIR-V.
  std::vector<std::string> settings;  // NAME=VALUE.
  bool reflect = false;
};

// Returns the exit status.
int runWgsl(const WgslOptions& options);

}  // namespace skua::cli
