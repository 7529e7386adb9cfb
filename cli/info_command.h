// `skua info`: every adapter, with its features and limits.

#pragma once

namespace skua::cli {

struct InfoOptions {
  bool json = false;
};

// Returns the exit status.
int runInfo(const InfoOptions& options);

}  // namespace skua::cli
