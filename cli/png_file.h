// Pictures as PNG files, by stb.

#pragma once

#include <cstdint>
#include <string>

namespace skua::cli {

// Each channel is a byte, and rows have no gaps. If it returns false, errno says why.
bool writePng(const std::string& path, uint32_t width, uint32_t height, uint32_t channelCount,
              const uint8_t* bytes);

}  // namespace skua::cli
