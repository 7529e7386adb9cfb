// Makes the arguments of a call from its record. Each pointer leads to memory of the arena or of
// the file, with all the items that its count says, and each handle is a live one of the right
// type.

#pragma once

#include "replay/objects.h"
#include "replay/reader.h"
#include "replay/report.h"

namespace skua::replay {

class Arguments {
 public:
  struct Context {
    const Library& library;
    const ObjectTable& objects;
    Report& report;
    bool isTrusted;  // Its shaders may go without their checks.
  };

  // The record's shape must be known. Throws Damage.
  Arguments(const Context& context, const Record& record, Arena& arena);

  // Why the call cannot be made, or empty.
  const std::string& obstacle() const { return obstacle_; }

  PreparedCall call() const { return call_; }
  template <typename T>
  T get(size_t word) const {
    return load<T>(call_.words + word);
  }

  // The objects that it names, in order. For a method, the first is its own.
  const std::vector<ObjectPointer>& objects() const { return objects_; }
  // Null if it names none with that handle.
  ObjectPointer objectOf(const void* handle) const;
  // That of its descriptor.
  std::string_view label() const { return label_; }

  // The first link of that shape in any of its chains, even if the library is not to get it.
  template <typename Struct>
  Struct* findLink(ShapeId shape) const {
    for (const auto& [each, link] : links_) {
      if (each == shape) return reinterpret_cast<Struct*>(link);
    }
    return nullptr;
  }

 private:
  char* allocate(size_t size);
  void fillFields(const Definition& definition, const std::vector<Value>& values, char* base);
  void fillField(const Field& field, const FieldDefinition& about, const Value& value, char* base);
  void fillItem(const Field& field, const FieldDefinition& about, const Value& value, char* item);
  void fillHandle(const Field& field, const FieldDefinition& about, uint64_t number, char* item);
  WGPUChainedStruct* makeChain(ShapeId base, const Value& chain);
  WGPUChainedStruct* makeLink(ShapeId base, const Value& value);
  bool isGiven(const Value& link);
  void refuseUnlessSkua(std::string_view field, const char* fault);

  const Context& context_;
  Arena& arena_;
  PreparedCall call_;
  std::string obstacle_;
  std::vector<ObjectPointer> objects_;
  std::vector<std::pair<ShapeId, WGPUChainedStruct*>> links_;
  std::string_view label_;
  int droppedDepth_ = 0;  // How many links that the library does not get are being made.
};

}  // namespace skua::replay
