// The model of a render pass: what it does to its attachments and its occlusion queries.

#pragma once

#include "model/cells.h"
#include "model/shaders.h"

namespace skua::test::model {

// One plane of an attachment. A read-only one loads and stores.
struct Attachment {
  Part part;
  std::optional<uint32_t> clearValue;  // As the bits of a texel.
  bool discards = false;
  std::optional<Part> resolveTarget;
};

struct Framebuffer {
  uint32_t width = 0;
  uint32_t height = 0;
  std::vector<Attachment> colors;
  std::optional<Attachment> depth;
  std::optional<Attachment> stencil;
  QuerySetPtr querySet;
};

struct Rectangle {
  Range x;
  Range y;
};

// The bindings of a draw.
struct Shading {
  Cells salt;
  Slice vertices;
  std::optional<Cells> source;
  std::optional<Cells> sink;
};

class Raster {
 public:
  // These two do the load and the store operations.
  Raster(const Targets& targets, const Framebuffer& framebuffer);
  void end();

  void drawPoint(const Shading& shading, uint32_t vertex, uint32_t instance);
  void beginQuery(uint32_t index);
  void endQuery();

  Rectangle viewport;
  Rectangle scissor;
  uint32_t stencilReference = 0;

 private:
  std::vector<const Attachment*> attachments() const;
  bool testDepthAndStencil(uint32_t x, uint32_t y, float depth);

  const Targets& targets_;
  const Framebuffer& framebuffer_;
  uint32_t query_ = 0;
  bool sawSamples_ = false;
};

}  // namespace skua::test::model
