// The references that the application holds, so that releasing an instance can list the leaked
// objects. They are counted only once an instance has been made with the log at the debug level.
//
// Every reference that leaves the library goes through giveToProgram() or noteAddRef(). One that is
// missed, for lack of memory or because counting began later, is only left out of the list.

#pragma once

#include <atomic>
#include <string>

#include "base/ref.h"
#include "device/held_object.h"

namespace skua {

namespace detail {

inline std::atomic<bool> countsReferences{false};

struct Referent {
  const void* object;
  const Instance* instance;
  std::string (*describe)(const void* object);
};

void countReference(const Referent& referent) noexcept;
void uncountReference(const void* object) noexcept;
std::string describeLeak(std::string_view type, const std::string& label);

template <typename T>
const Instance* instanceOf(const T& object) {
  if constexpr (std::is_same_v<T, Surface>) {
    return object.creator();
  } else if constexpr (std::is_same_v<T, Adapter>) {
    return &object.instance();
  } else if constexpr (std::is_same_v<T, Device>) {
    return &object.adapter().instance();
  } else {
    return instanceOf(object.device());
  }
}

template <typename T>
std::string describeLeak(const void* pointer) {
  const T& object = *static_cast<const T*>(pointer);
  if constexpr (std::is_same_v<T, Adapter>) {
    return "adapter";
  } else if constexpr (std::is_same_v<T, Device>) {
    return describeLeak("device", object.label());
  } else if constexpr (std::is_same_v<T, Queue>) {
    return describeLeak("queue", object.label());
  } else if constexpr (std::is_same_v<T, Surface>) {
    return describeLeak("surface", object.label());
  } else {
    return describeLeak(typeName(object.type()), object.label());
  }
}

}  // namespace detail

// For a new instance.
void countReferencesIfLogged() noexcept;

template <typename T>
void noteAddRef(const T& object) noexcept {
  if (detail::countsReferences.load(std::memory_order_relaxed)) [[unlikely]] {
    detail::countReference({&object, detail::instanceOf(object), &detail::describeLeak<T>});
  }
}

// Before the reference is released.
inline void noteRelease(const void* object) noexcept {
  if (detail::countsReferences.load(std::memory_order_relaxed)) [[unlikely]] {
    detail::uncountReference(object);
  }
}

// Gives a reference, or null, to the application.
template <typename T>
auto giveToProgram(Ref<T>&& object) noexcept {
  if (object) {
    noteAddRef(*object);
    if constexpr (std::is_base_of_v<HeldObject, T>) {
      object->makeHold();
    }
  }
  return toApi(object.detach());
}

// The application's AddRef and Release.
template <typename T>
void addHandle(T& object) noexcept {
  noteAddRef(object);
  if constexpr (std::is_base_of_v<HeldObject, T>) {
    object.addHold();
  } else {
    object.addRef();
  }
}

template <typename T>
void releaseHandle(T& object) noexcept {
  noteRelease(&object);
  if constexpr (std::is_base_of_v<HeldObject, T>) {
    object.releaseHold();
  } else {
    object.release();
  }
}

void logLeaks(const Instance& instance) noexcept;

}  // namespace skua
