// The scene of the frame workload, and the picture that it must give.
//
// Boxes stand on a floor, one to a cell of a grid, and are seen from straight above. A unit is a
// pixel, with y down and z up, and the sun shines along (1, 0, -1). Every edge, of a shadow too,
// falls between pixels, so the whole picture can be predicted without a rasteriser.

#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace bench {

class Town {
 public:
  static constexpr uint32_t kMaterials = 128;
  static constexpr uint32_t kFinishes = 4;  // Each is a pipeline of its own.
  static constexpr uint32_t kTextureSize = 32;
  static constexpr uint32_t kFramesPerCycle = 4;  // Every box moves once in this many frames.

  using Color = std::array<float, 4>;
  using Matrix = std::array<float, 16>;  // By columns.
  using Size = std::array<uint32_t, 3>;  // Of a box, which is all that tells meshes apart.

  struct Object {
    uint32_t mesh;
    uint32_t material;
    uint32_t cell;
    int x, y, z;
    Color tint;
  };

  // These three have the layouts of their namesakes in the shaders.
  struct Vertex {
    std::array<float, 3> position, normal;
    std::array<float, 2> uv;
  };
  struct Placement {
    Matrix model;
    Color tint;
  };
  struct View {
    Matrix camera, sun;
    float sunshine, ambient;
    std::array<float, 2> padding;
  };

  Town(uint32_t columns, uint32_t rows);

  uint32_t width() const { return columns_ * kCell; }
  uint32_t height() const { return rows_ * kCell; }
  const std::vector<Size>& meshes() const { return meshes_; }
  // The boxes, sorted by finish and material, and then the floor.
  const std::vector<Object>& objects() const { return objects_; }
  size_t boxCount() const { return objects_.size() - 1; }
  View view() const;

  // The triangles of a box, clockwise from outside.
  static std::vector<Vertex> vertices(const Size& size);
  static std::vector<uint16_t> indices();
  static Placement placement(const Object& object);
  static uint32_t finish(uint32_t material) { return material * kFinishes / kMaterials; }
  static Color color(uint32_t material);
  static uint32_t texel(uint32_t material, uint32_t x, uint32_t y);

  // Goes on to the next frame, in which the sunshine differs, and tells which objects moved.
  std::vector<uint32_t> advance();
  void checkPicture(std::span<const uint32_t> pixels) const;

 private:
  static constexpr uint32_t kCell = 12;  // Holds a box and its shadow, wherever the box has moved.

  void checkPixel(uint32_t pixel, const Object& box, int x, int y) const;

  uint32_t columns_;
  uint32_t rows_;
  uint32_t frame_ = 0;
  std::vector<Size> meshes_;
  std::vector<Object> objects_;
};

}  // namespace bench
