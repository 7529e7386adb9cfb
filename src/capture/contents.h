// The data that passes between the program and a resource, where the shape of a call does not say
// enough. This is the only part of capture that looks inside objects.

#pragma once

#include <memory>

#include "capture/shapes.h"
#include "capture/words.h"

namespace skua::capture {

// The arguments of a call as they are to be recorded. They lead to no byte that the library would
// not read, since a program need not have those bytes, and may not want them in a file.
class RecordedArguments {
 public:
  // It may throw std::bad_alloc.
  RecordedArguments(ShapeId shape, const Word* words) : words_(words) { trim(shape, words); }

  const Word* words() const { return words_; }

 private:
  void trim(ShapeId shape, const Word* words);
  void packTexels();

  const Word* words_;
  Word copy_[8] = {};
  WGPUTexelCopyBufferLayout layout_ = {};
  std::unique_ptr<std::byte[]> texels_;
};

// Records what the program has written to a mapping, if this call is about to end that.
void noteContentsBefore(ShapeId shape, const Word* words) noexcept;

// Records what the call, which has the number `call` and has succeeded, has done with a mapping.
void noteContentsAfter(ShapeId shape, const Word* words, uint64_t call) noexcept;

}  // namespace skua::capture
