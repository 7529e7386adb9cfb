// Turns calls and events into records, by walking their shapes, and gives objects their numbers.
// It is for one thread at a time, and any of it may throw std::bad_alloc.

#pragma once

#include <bitset>
#include <map>
#include <string>
#include <vector>

#include "capture/format.h"
#include "capture/output.h"
#include "capture/shapes.h"

namespace skua::capture {

class Writer {
 public:
  Output& output() { return output_; }
  // The errno value of the first write that failed, or 0.
  int status() const { return status_; }

  // Returns the call's number. The first is 1.
  uint64_t writeCall(ShapeId shape, const void* words);
  // A call that has failed has written no output but its result.
  void writeReturn(ShapeId shape, uint64_t call, const void* words, bool hasFailed);
  // `call` is the one that the event comes of, or 0.
  void writeEvent(ShapeId shape, uint64_t call, const void* words);
  void writeEnd();
  void flush();

  uint64_t recordCount() const { return recordCount_; }

 private:
  // The library may give out one object many times, and another library may not. So each time has
  // a number of its own, and a call is taken to mean the latest that the program still holds.
  struct Object {
    uint16_t type = 0;
    uint64_t latest = kStranger;
    std::vector<uint64_t> references;  // The number of each.
  };

  // Bytes that belong in the record at `position`, and are not copied there.
  struct Insert {
    size_t position;
    std::string_view bytes;
  };

  void begin(RecordType type);
  void end();
  void putNumber(uint64_t number);
  void putBytes(const void* data, size_t size);
  void putString(WGPUStringView text);
  void putShape(ShapeId shape, uint64_t bias = 0);
  void putFields(ShapeId shape, const void* base);
  void putField(const Field& field, const void* base);
  void putItem(const Field& field, const void* item);
  void putChain(ShapeId base, const WGPUChainedStruct* link);
  void putHandle(uint16_t type, const void* handle);
  void define(ShapeId shape);
  void countReference(const Shape& call, const void* handle);

  Output output_;
  int status_ = 0;
  uint64_t callCount_ = 0;
  uint64_t recordCount_ = 0;
  uint64_t nextObject_ = kFirstObject;
  std::map<const void*, Object> objects_;
  std::bitset<kShapeCount> isDefined_;
  uint64_t thread_ = 0;  // That of the last call.
  std::map<uint64_t, uint64_t> threadNumbers_;

  // The record that is being made.
  std::string record_;
  std::vector<Insert> inserts_;
  std::vector<std::string_view> parts_;
  bool makesObjects_ = false;  // Its handles are new references for the program.
};

}  // namespace skua::capture
