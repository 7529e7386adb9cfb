#include "capture/output.h"

#include <cerrno>
#include <utility>

#include "base/file.h"
#include "base/format.h"
#include "base/process.h"
#include "capture/format.h"
#include "capture/words.h"

namespace skua::capture {
namespace {

constexpr size_t kChunkSize = size_t{256} << 10;

template <typename T>
std::string_view bytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace

int Output::open(std::string_view path) {
  chunk_.assign(sizeof(ChunkHeader), 0);
  path_ = path;
  int status = raw_file::openAlone(path_.c_str(), descriptor_);
  if (status == EWOULDBLOCK) {
    const size_t last = path.find_last_of("./\\");
    const bool hasExtension = last != std::string_view::npos && path[last] == '.';
    path_.insert(hasExtension ? last : path.size(), format(".{}", processId()));
    status = raw_file::openAlone(path_.c_str(), descriptor_);
  }
  return status != 0 ? status : write(std::string(kSignature).append(bytesOf(kFormatVersion)));
}

int Output::append(std::span<const std::string_view> parts) {
  size_t size = 0;
  for (const std::string_view part : parts) size += part.size();
  if (const int status = chunk_.size() + size > kChunkSize ? flush() : 0) {
    return status;
  }
  if (size <= kChunkSize) {
    chunk_.reserve(2 * kChunkSize);  // So that a lack of memory cannot leave half a record.
    for (const std::string_view part : parts) chunk_ += part;
    return 0;
  }
  int status = write(bytesOf(ChunkHeader::of(parts, size_)));
  for (size_t i = 0; i < parts.size() && status == 0; ++i) status = write(parts[i]);
  return status;
}

int Output::flush() {
  const std::string_view records = std::string_view(chunk_).substr(sizeof(ChunkHeader));
  if (records.empty()) {
    return 0;
  }
  store(chunk_.data(), 0, ChunkHeader::of({&records, 1}, size_));
  const int status = write(chunk_);
  chunk_.resize(sizeof(ChunkHeader));
  return status;
}

void Output::close() {
  if (descriptor_ >= 0) {
    raw_file::close(std::exchange(descriptor_, -1));
  }
}

int Output::write(std::string_view bytes) {
  const auto offset = static_cast<int64_t>(std::exchange(size_, size_ + bytes.size()));
  return raw_file::writeAt(descriptor_, bytes, offset);
}

}  // namespace skua::capture
