#include "replay/objects.h"

#include <algorithm>
#include <utility>

#include "base/format.h"
#include "capture/format.h"
#include "replay/listing.h"

namespace skua::replay {

Object::Object(const Library& library, uint16_t type, void* handle, const ObjectPointer& parent)
    : library(library), type(type), handle(handle) {
  if (parent) {
    instance = parent->type == object::kInstance ? parent : parent->instance;
    adapter = parent->type == object::kAdapter ? parent : parent->adapter;
    device = parent->type == object::kDevice ? parent : parent->device;
  }
}

void Object::release() {
  if (handle) library.release(type, std::exchange(handle, nullptr));
}

std::string Object::name() const {
  const std::string name = skua::format("{}#{}", objectTypeName(type), number);
  return label.empty() ? name : skua::format("{} {}", name, quoted(label));
}

void ObjectTable::add(uint64_t number, ObjectPointer object) {
  if (number < kFirstObject || number <= lastNumber_) {
    throw Damage(format("it gives a new object the number {}", number));
  }
  object->number = lastNumber_ = number;
  held_[number] = {std::move(object), 1};
}

ObjectPointer ObjectTable::find(uint64_t number, uint16_t type) const {
  if (number < kFirstObject) return nullptr;
  ObjectPointer object;
  if (const auto held = held_.find(number); held != held_.end()) {
    object = held->second.object;
  } else if (const auto released = released_.find(number); released != released_.end()) {
    object = released->second.lock();
  } else {
    throw Damage(format("{}#{} does not exist then", objectTypeName(type), number));
  }
  if (object && object->type != type) {
    throw Damage(format("it takes {} for a {}", object->name(), objectTypeName(type)));
  }
  return object;
}

void ObjectTable::addRef(uint64_t number, uint16_t type) {
  if (ObjectPointer object = find(number, type)) {
    ++held_.try_emplace(number, Entry{std::move(object), 0}).first->second.references;
  }
}

void ObjectTable::release(uint64_t number, uint16_t type) {
  const ObjectPointer object = find(number, type);
  const auto held = held_.find(number);
  if (held == held_.end() || --held->second.references != 0) return;
  held_.erase(held);
  if (type == object::kInstance || type == object::kAdapter) {
    released_[number] = object;
  } else if (type == object::kDevice) {
    object->release();  // That destroys it, so it cannot wait for the objects that come from it.
  }
}

std::vector<ObjectPointer> ObjectTable::allOf(uint16_t type) const {
  std::vector<ObjectPointer> all;
  for (const auto& [number, entry] : held_) {
    if (entry.object->type == type) all.push_back(entry.object);
  }
  return all;
}

void ObjectTable::clear() { held_.clear(); }

}  // namespace skua::replay
