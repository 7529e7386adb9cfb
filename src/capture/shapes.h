// What a capture knows of the API. Each call, struct and event is a *shape*: a list of fields,
// which say what lies where in memory. Those of a call or an event lie in words (words.h).
//
// api/capture_shapes.py works them out from the API table, and shape_table.cpp holds them. The
// tables have no pointers, so they cost the loader nothing.

#pragma once

#include <webgpu/webgpu.h>

#include <cstdint>
#include <span>
#include <string>

#include "capture/shape_ids.h"

namespace skua::capture {

using ShapeId = uint16_t;
inline constexpr ShapeId kNoShape = UINT16_MAX;

// The offset of a name in kNames.
using NameAt = uint16_t;

enum class Kind : uint8_t {
  Unsigned,  // Also a bool, an enum or flags.
  Signed,
  Float,
  Double,
  String,
  CString,
  Handle,
  Struct,
  Chain,
  Bytes,    // Always an array.
  Address,  // A pointer to something that the API says nothing of.
};

enum class Form : uint8_t { Value, Pointer, Array, Fixed };

struct Field {
  Kind kind;
  Form form;
  uint8_t size : 5;  // Of one item, unless that is a struct.
  uint8_t countSize : 4;
  uint8_t isOutput : 1;  // The call writes it.
  uint8_t isOptional : 1;
  // That of a handle, the shape of a struct or of what a chain extends, or the name of an enum.
  uint16_t type;
  uint16_t offset;
  uint16_t count;  // The offset of an array's count, or the length of a fixed array.
  NameAt name;

  size_t itemSize() const;
};

namespace trait {
inline constexpr uint16_t kCall = 1 << 0;
inline constexpr uint16_t kEvent = 1 << 1;
inline constexpr uint16_t kAddRef = 1 << 2;
inline constexpr uint16_t kRelease = 1 << 3;
inline constexpr uint16_t kCommand = 1 << 4;     // An encoder only takes note of it.
inline constexpr uint16_t kQuery = 1 << 5;       // It changes nothing.
inline constexpr uint16_t kPoll = 1 << 6;        // Programs make it over and over while they wait.
inline constexpr uint16_t kOrdered = 1 << 7;     // It has a place in the order of a queue.
inline constexpr uint16_t kReturns = 1 << 8;     // It has outputs.
inline constexpr uint16_t kStatus = 1 << 9;      // Its result says whether they were written.
inline constexpr uint16_t kOutside = 1 << 10;    // It reaches what no capture holds.
inline constexpr uint16_t kExtension = 1 << 11;  // It is one of Skua's additions.
inline constexpr uint16_t kHook = 1 << 12;       // It is given a function of the program's.
}  // namespace trait

struct Shape {
  NameAt prefix, name;  // The prefix of a method is wgpu and the type of its object.
  uint16_t firstField;
  uint16_t fieldCount;
  uint16_t size;  // Of the struct, or of the arguments.
  uint16_t traits;
  ShapeId callback;  // If it is a call that starts a future. Its last argument is the info.

  bool has(uint16_t anyOf) const { return (traits & anyOf) != 0; }
  std::span<const Field> fields() const;
  // Its name and those of its fields with their types, as a file has them.
  std::string definition() const;
};

// The struct `shape` may be in the chain of `base`.
struct Link {
  WGPUSType sType;
  ShapeId shape;
  ShapeId base;
};

// What the callback infos of all futures look like.
struct AnyCallbackInfo {
  WGPUChainedStruct* nextInChain;
  WGPUCallbackMode mode;
  WGPUProc callback;
  void* userdata1;
  void* userdata2;
};

extern const char kNames[];
extern const NameAt kObjectNames[];
extern const Field kFields[];
extern const Shape kShapes[kShapeCount];
std::span<const Link> links();

inline size_t Field::itemSize() const { return kind == Kind::Struct ? kShapes[type].size : size; }
inline std::span<const Field> Shape::fields() const { return {kFields + firstField, fieldCount}; }

}  // namespace skua::capture
