// Guessing what a misspelt name was meant to be.

#pragma once

#include <string>
#include <string_view>

#include "wgsl/types.h"

namespace skua::wgsl {

// Finds the name that a misspelt one was most likely meant to be.
class Suggestion {
 public:
  explicit Suggestion(std::string_view written) : written_(written) {}

  void consider(std::string_view candidate);
  void consider(Spellings candidates);

  // "\ndid you mean 'x'?" to end a message with, or nothing if no candidate is close.
  std::string hint() const;

 private:
  std::string_view written_;
  std::string_view best_;
  size_t bestDistance_ = SIZE_MAX;
  size_t effort_ = 0;
};

// A line for a message that gives WGSL's word for a name from GLSL or HLSL, or else nothing.
std::string translateName(std::string_view name);

// Fails because `written` is not one of `choices`, which are each a `what`.
[[noreturn]] void failUnknown(Span span, std::string_view what, std::string_view written,
                              Spellings choices);

}  // namespace skua::wgsl
