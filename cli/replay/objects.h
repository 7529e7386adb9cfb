// The objects of a replay, by the numbers that the capture has for them. This is the only way from
// a number to a handle, so the library never gets one that is released or of the wrong type.

#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/arena.h"
#include "replay/comparison.h"
#include "replay/library.h"

namespace skua::replay {

struct Object;
using ObjectPointer = std::shared_ptr<Object>;

// A call whose arguments are ready.
struct PreparedCall {
  ShapeId shape;
  Word* words;
  uint64_t number;
};

// What a command does to the origins of a buffer's bytes, when it is submitted.
struct Transfer {
  ObjectPointer to;
  uint64_t offset, size;
  Origin origin;
  ObjectPointer from;  // If there is one, the origins are those of its bytes.
  uint64_t fromOffset = 0;
  ImageLayout image;  // For a copy of a texture.
};

// What the replayer keeps of the commands of an encoder, its passes and its command buffer.
struct Commands {
  std::vector<Transfer> transfers;

  // For a library that cannot submit a command buffer twice, the *script* is the calls that encode
  // it again. Their arguments lie in the arena, and name the objects that are `used`.
  std::vector<PreparedCall> script;
  Arena arena;
  std::vector<ObjectPointer> used;
  bool isReusable = false;
  bool wasSubmitted = false;
};

struct BufferState {
  uint64_t size = 0;
  bool isStorage = false;
  Origins origins;
  ImageLayout image;  // The last that was copied to it.

  struct Mapping {
    WGPUMapMode mode = WGPUMapMode_None;
    uint64_t offset = 0, size = 0;
    char* data = nullptr;  // All of it, once the library has been asked.
  } mapping;
  uint64_t pendingMap = 0;  // The call that has started one.
  uint64_t unmapCount = 0;
};

struct SurfaceState {
  WGPUTextureDescriptor descriptor = {};
  std::vector<WGPUTextureFormat> viewFormats;
  bool isOpaque = true;
  ObjectPointer frame;
};

// It has one reference to its handle, however many the program had.
struct Object {
  Object(const Library& library, uint16_t type, void* handle, const ObjectPointer& parent);
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  ~Object() { release(); }

  void release();
  template <typename Handle>
  Handle as() const {
    return static_cast<Handle>(handle);
  }
  // As the list of calls has it, and with its label.
  std::string name() const;
  // Whether it could not be made. A surface has no handle, and is not missing.
  bool isMissing() const { return !handle && !surface; }
  // Of a device: it can be given work, and its buffers keep their mappings.
  bool isWorking() const { return handle && !isDestroyed && !(isLost && *isLost); }

  const Library& library;
  const uint16_t type;
  void* handle;
  uint64_t number = 0;
  std::string label;
  ObjectPointer instance, adapter, device;  // Those that it comes from.

  bool isDestroyed = false;
  const std::atomic<bool>* isLost = nullptr;  // A device's.
  WGPURequestAdapterOptions options = {};     // An adapter's.
  bool hasMadeDevice = false;                 // The same.
  bool needsPortableWgsl = false;             // An instance's.
  WGPUTextureFormat format = {};              // A texture's.
  bool hasTimestamps = false;                 // A query set's.
  std::shared_ptr<Commands> commands;
  std::unique_ptr<BufferState> buffer;
  std::unique_ptr<SurfaceState> surface;
};

class ObjectTable {
 public:
  // These throw Damage if the file names an object wrongly.

  void add(uint64_t number, ObjectPointer object);
  // Null for the null handle, for a stranger, and for an instance or an adapter that is gone.
  ObjectPointer find(uint64_t number, uint16_t type) const;
  void addRef(uint64_t number, uint16_t type);
  void release(uint64_t number, uint16_t type);

  std::vector<ObjectPointer> allOf(uint16_t type) const;
  void clear();

 private:
  struct Entry {
    ObjectPointer object;
    uint64_t references;
  };

  uint64_t lastNumber_ = 0;
  std::unordered_map<uint64_t, Entry> held_;
  // Instances and adapters stay for as long as what comes from them, and can be had again.
  std::map<uint64_t, std::weak_ptr<Object>> released_;
};

}  // namespace skua::replay
