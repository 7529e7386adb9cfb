#include "town.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "common/harness.h"

namespace bench {
namespace {

constexpr uint32_t kBoxMeshes = 64;
constexpr int kPlaces = 3;  // Where a box can stand in its cell.

Town::Color brightColor(uint32_t seed) {
  const uint32_t bits = (seed + 1) * 2654435761u;
  const auto channel = [&](int shift) { return 0.5f + (bits >> shift & 255) / 510.0f; };
  return {channel(8), channel(16), channel(24), 1};
}

}  // namespace

Town::Town(uint32_t columns, uint32_t rows) : columns_(columns), rows_(rows) {
  for (uint32_t i = 0; i < kBoxMeshes; ++i) meshes_.push_back({3 + i % 4, 3 + i / 8, 1 + i % 3});
  meshes_.push_back({width(), height(), 1});

  std::minstd_rand random;
  for (uint32_t cell = 0; cell < columns * rows; ++cell) {
    objects_.push_back({.mesh = static_cast<uint32_t>(random() % kBoxMeshes),
                        .material = static_cast<uint32_t>(random() % kMaterials),
                        .cell = cell,
                        .x = static_cast<int>(cell % columns * kCell),
                        .y = static_cast<int>(cell / columns * kCell + 1),
                        .tint = brightColor(cell)});
  }
  std::stable_sort(objects_.begin(), objects_.end(),
                   [](const Object& a, const Object& b) { return a.material < b.material; });
  objects_.push_back({.mesh = kBoxMeshes, .z = -1, .tint = {1, 1, 1, 1}});
}

Town::View Town::view() const {
  const float x = 2.0f / static_cast<float>(width());
  const float y = -2.0f / static_cast<float>(height());
  return {.camera = {x, 0, 0, 0, 0, y, 0, 0, 0, 0, -0.125f, 0, -1, 1, 0.75f, 1},
          .sun = {x, 0, 0, 0, 0, y, 0, 0, x, 0, -0.125f, 0, -1, 1, 0.75f, 1},
          .sunshine = 2 + static_cast<float>(frame_ % 7) / 2,
          .ambient = 0.3f};
}

std::vector<Town::Vertex> Town::vertices(const Size& size) {
  std::vector<Vertex> all;
  for (uint32_t face = 0; face < 6; ++face) {
    const uint32_t axis = face / 2;
    const bool isFar = face % 2;
    const uint32_t u = (axis + (isFar ? 1 : 2)) % 3;
    const uint32_t v = (axis + (isFar ? 2 : 1)) % 3;
    for (uint32_t corner = 0; corner < 4; ++corner) {
      Vertex& vertex = all.emplace_back();
      vertex.position[axis] = static_cast<float>(isFar ? size[axis] : 0);
      vertex.position[u] = static_cast<float>(corner & 1 ? size[u] : 0);
      vertex.position[v] = static_cast<float>(corner & 2 ? size[v] : 0);
      vertex.normal[axis] = isFar ? 1 : -1;
      vertex.uv = {vertex.position[u] / kTextureSize, vertex.position[v] / kTextureSize};
    }
  }
  return all;
}

std::vector<uint16_t> Town::indices() {
  std::vector<uint16_t> all;
  for (int face = 0; face < 6; ++face) {
    for (const int corner : {0, 1, 3, 0, 3, 2}) {
      all.push_back(static_cast<uint16_t>(face * 4 + corner));
    }
  }
  return all;
}

Town::Placement Town::placement(const Object& object) {
  const auto x = static_cast<float>(object.x);
  const auto y = static_cast<float>(object.y);
  const auto z = static_cast<float>(object.z);
  return {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1}, object.tint};
}

Town::Color Town::color(uint32_t material) { return brightColor(~material); }

uint32_t Town::texel(uint32_t material, uint32_t x, uint32_t y) {
  return (material * 61 + (x / 2 + y / 2) % 2) * 2246822519u | 0xFF808080;
}

std::vector<uint32_t> Town::advance() {
  std::vector<uint32_t> moved;
  for (uint32_t i = ++frame_ % kFramesPerCycle; i < boxCount(); i += kFramesPerCycle) {
    const int place = objects_[i].x % static_cast<int>(kCell);
    objects_[i].x += (place + 1) % kPlaces - place;
    moved.push_back(i);
  }
  return moved;
}

void Town::checkPicture(std::span<const uint32_t> pixels) const {
  for (const Object& box : std::span(objects_).first(boxCount())) {
    for (uint32_t i = 0; i < kCell * kCell; ++i) {
      const uint32_t x = box.cell % columns_ * kCell + i % kCell;
      const uint32_t y = box.cell / columns_ * kCell + i / kCell;
      checkPixel(pixels[y * width() + x], box, static_cast<int>(x), static_cast<int>(y));
    }
  }
}

void Town::checkPixel(uint32_t pixel, const Object& box, int x, int y) const {
  const Size& size = meshes_[box.mesh];
  const auto within = [&](uint32_t length) {
    return static_cast<uint32_t>(x - box.x) < length && static_cast<uint32_t>(y - box.y) < size[1];
  };
  const bool onBox = within(size[0]);
  const bool inShadow = !onBox && within(size[0] + size[2]);
  const Object& seen = onBox ? box : objects_.back();

  const View lights = view();
  const double facing = std::pow(M_SQRT1_2, 1 + finish(seen.material));
  const double light = lights.ambient + (inShadow ? 0 : lights.sunshine * facing);
  const uint32_t albedo =
      texel(seen.material, (x - seen.x) % kTextureSize, (y - seen.y) % kTextureSize);
  for (uint32_t channel = 0; channel < 3; ++channel) {
    const double linear = (albedo >> 8 * channel & 255) / 255.0 * color(seen.material)[channel] *
                          seen.tint[channel] * light;
    check(std::abs(255 * linear / (1 + linear) - (pixel >> 8 * channel & 255)) < 3,
          "a pixel of the frame is wrong");
  }
}

}  // namespace bench
