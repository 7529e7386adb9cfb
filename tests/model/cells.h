// A binding as a shader sees it, in the model: a row of numbers.

#pragma once

#include <algorithm>

#include "model/shaders.h"

namespace skua::test::model {

class Cells {
 public:
  explicit Cells(const Slice& slice) : runs_{{slice.data(), slice.range.count}} {}
  // The texels of each mip level in turn. Of a wide texel only the first word counts.
  explicit Cells(const Part& part) : cellBytes_(part.plane().texelBytes) {
    for (Part level = part; level.mips.first < part.mips.end(); ++level.mips.first) {
      if (part.texture->is3D) {
        level.layers.count = part.texture->sizeAt(level.mips.first).depthOrArrayLayers;
      }
      runs_.push_back(level.bytes());
    }
  }

  uint32_t count() const {
    size_t bytes = 0;
    for (const std::span<uint8_t> run : runs_) bytes += run.size();
    return static_cast<uint32_t>(bytes / cellBytes_);
  }
  uint32_t load(uint32_t index) const { return loadNumber(place(index), std::min(cellBytes_, 4U)); }
  void store(uint32_t index, uint32_t value) const { storeNumber(place(index), value); }
  // What saltLoad() gives in a shader.
  uint32_t asSalt() const { return blend(load(0), load(3)); }

 private:
  uint8_t* place(uint32_t index) const {
    size_t offset = size_t{index} * cellBytes_;
    auto run = runs_.begin();
    for (; offset >= run->size(); ++run) offset -= run->size();
    return run->data() + offset;
  }

  std::vector<std::span<uint8_t>> runs_;
  uint32_t cellBytes_ = 4;
};

}  // namespace skua::test::model
