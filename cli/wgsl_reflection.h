// What `skua wgsl --reflect` prints. docs/cli.md describes the fields.

#pragma once

#include <span>
#include <string>

#include "wgsl/wgsl.h"

namespace skua::cli {

// `shaders` has one for each entry point; any of them may have failed.
std::string reflectionJson(const wgsl::Module& module, std::span<const wgsl::Shader> shaders);

}  // namespace skua::cli
