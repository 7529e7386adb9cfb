// The steps that create, destroy and release resources.

#include <algorithm>
#include "model/operands.h"
#include "model/steps.h"

namespace skua::test::model {
namespace {

const Case kDestroyedWhileMapped("a buffer is destroyed while it is mapped or about to be");

constexpr size_t kMostBuffers = 16;
constexpr size_t kMostTextures = 12;
constexpr size_t kMostQuerySets = 2;

bool hasUnsubmittedUse(const World& world, const Resource& resource) {
  const auto usesIt = [&](const EncoderPtr& encoder) { return encoder->isUsing(resource); };
  return std::any_of(world.encoders.begin(), world.encoders.end(), usesIt) ||
         std::any_of(world.finished.begin(), world.finished.end(), usesIt);
}

void destroyHandle(World& world, BufferModel& buffer) {
  wgpuBufferDestroy(buffer.handle);
  if (buffer.mapping) kDestroyedWhileMapped.count();
  if (buffer.mapping && buffer.mapping->future) world.wait(*buffer.mapping->future);
}
void destroyHandle(World&, TextureModel& texture) { wgpuTextureDestroy(texture.handle); }
void destroyHandle(World&, QuerySetModel& set) { wgpuQuerySetDestroy(set.handle); }

// A snapshot shows what the resource held, but its submit also flushes the pending writes. So only
// some resources get one.
template <typename T>
void retire(World& world, std::vector<std::shared_ptr<T>>& list, std::shared_ptr<T> resource,
            bool destroys) {
  if constexpr (!std::is_same_v<T, QuerySetModel>) {
    if (world.random.oneIn(2)) takeSnapshot(world, resource);
  }
  if constexpr (std::is_same_v<T, BufferModel>) {
    // Commands may still use a released buffer, and nothing could unmap it for them.
    if (!destroys) endMapping(world, resource);
  }
  std::erase(list, resource);
  world.list("{} {}", destroys ? "destroy and release" : "release", resource->name);
  if (destroys) destroyHandle(world, *resource);
  resource->isDestroyed = destroys;
  resource->isReleased = true;
  resource->handle.reset();
}

// It is seldom one that unsubmitted commands use, since those would be lost.
template <auto kList>
bool destroySome(World& world) {
  const bool sparesCommands = !world.random.oneIn(8);
  const auto resource = chooseRecent(world.random, world.*kList, [&](const Resource& each) {
    return !sparesCommands || !hasUnsubmittedUse(world, each);
  });
  if (resource) retire(world, world.*kList, resource, true);
  return resource != nullptr;
}

template <auto kList>
bool releaseSome(World& world) {
  const auto any = [](const Resource&) { return true; };
  const auto resource = chooseRecent(world.random, world.*kList, any);
  if (resource) retire(world, world.*kList, resource, false);
  return resource != nullptr;
}

// The new one is likely to get the memory of the old one, if that is free.
template <auto kList, auto kCreate>
bool replaceSome(World& world) {
  const auto resource = chooseRecent(world.random, world.*kList, [&](const Resource& each) {
    return !hasUnsubmittedUse(world, each);
  });
  if (!resource) return false;
  retire(world, world.*kList, resource, world.random.oneIn(2));
  kCreate(world, *resource);
  return true;
}

bool createSomeBuffer(World& world) {
  createBuffer(world, randomBufferShape(world.random));
  return true;
}

bool createSomeTexture(World& world) {
  createTexture(world, randomTextureShape(world.random));
  return true;
}

// Retires those that have gone unchosen for longest.
template <typename T>
void shorten(World& world, std::vector<std::shared_ptr<T>>& list, size_t most) {
  while (list.size() > most) {
    const bool destroys = !hasUnsubmittedUse(world, *list[0]) && world.random.oneIn(2);
    retire(world, list, list[0], destroys);
  }
}

const Step kSteps[] = {
    {"createBuffer", Place::Queue, 3, createSomeBuffer},
    {"createTexture", Place::Queue, 2, createSomeTexture},
    {"a buffer is destroyed", Place::Queue, 2, destroySome<&World::buffers>},
    {"a texture is destroyed", Place::Queue, 2, destroySome<&World::textures>},
    {"a query set is destroyed", Place::Queue, 1, destroySome<&World::querySets>},
    {"a buffer is released", Place::Queue, 2, releaseSome<&World::buffers>},
    {"a texture is released", Place::Queue, 2, releaseSome<&World::textures>},
    {"a query set is released", Place::Queue, 1, releaseSome<&World::querySets>},
    {"a buffer is replaced", Place::Queue, 3, replaceSome<&World::buffers, createBuffer>},
    {"a texture is replaced", Place::Queue, 2, replaceSome<&World::textures, createTexture>},
};

}  // namespace

void makeRoom(World& world) {
  shorten(world, world.buffers, kMostBuffers);
  shorten(world, world.textures, kMostTextures);
  shorten(world, world.querySets, kMostQuerySets);
}

std::span<const Step> lifetimeSteps() { return kSteps; }

}  // namespace skua::test::model
