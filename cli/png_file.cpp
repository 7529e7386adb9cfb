#include "png_file.h"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_WRITE_NO_STDIO  // Its own files cannot have every name on Windows.
#include <stb_image_write.h>

#include <cerrno>
#include <climits>

#include "base/file.h"

namespace skua::cli {

bool writePng(const std::string& path, uint32_t width, uint32_t height, uint32_t channelCount,
              const uint8_t* bytes) {
  if ((uint64_t{width} * channelCount + 1) * height > INT_MAX / 2) {  // stb counts in ints.
    errno = EFBIG;
    return false;
  }
  const File file = openFile(path, "wb");
  const auto write = [](void* stream, void* data, int size) {
    std::fwrite(data, 1, size, static_cast<std::FILE*>(stream));
  };
  return file &&
         stbi_write_png_to_func(write, file.get(), static_cast<int>(width),
                                static_cast<int>(height), static_cast<int>(channelCount), bytes,
                                0) &&
         std::fflush(file.get()) == 0 && !std::ferror(file.get());
}

}  // namespace skua::cli
