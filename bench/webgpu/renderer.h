// A forward renderer for the town, written as an engine would be: a shadow pass, an opaque pass
// sorted by pipeline and material, and a post pass that maps the tones.

#pragma once

#include <vector>

#include "gpu.h"
#include "town.h"

namespace bench {

class Renderer {
 public:
  Renderer(const Gpu& gpu, Town& town);

  // Advances the town, uploads what changed and submits the three passes.
  void submitFrame();
  std::vector<uint32_t> readPicture() const { return gpu_.read(picture_, size()); }

 private:
  struct Mesh {
    Buffer vertices;
    Buffer indices;
    uint32_t indexCount;
  };
  // A uniform buffer, and the bind group that holds it.
  struct Bound {
    Buffer uniforms;
    BindGroup group;
  };

  WGPUExtent3D size() const { return {town_.width(), town_.height(), 1}; }
  void createPipelines();
  void createTargets();
  void loadMaterials();
  void loadObjects();

  void draw(WGPURenderPassEncoder pass, size_t object) const;
  void encodeShadows(WGPUCommandEncoder encoder) const;
  void encodeOpaque(WGPUCommandEncoder encoder) const;
  void encodePost(WGPUCommandEncoder encoder) const;

  const Gpu& gpu_;
  Town& town_;
  BindGroupLayout uniformLayout_, litLayout_, materialLayout_, postLayout_;
  RenderPipeline shadowPipeline_, postPipeline_;
  std::vector<RenderPipeline> opaquePipelines_;
  TextureView shadowMap_, depth_, radiance_;
  Texture picture_;
  Buffer view_;
  BindGroup shadowGroup_, litGroup_;
  std::vector<Mesh> meshes_;
  std::vector<Bound> materials_, objects_;
};

}  // namespace bench
