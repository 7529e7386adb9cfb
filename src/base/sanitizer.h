// Whether this is a build under AddressSanitizer, which GCC and Clang say in different ways.

#pragma once

namespace skua {

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SKUA_ADDRESS_SANITIZER
#endif
#endif

#if defined(SKUA_ADDRESS_SANITIZER) || defined(__SANITIZE_ADDRESS__)
inline constexpr bool kAddressSanitizer = true;
#else
inline constexpr bool kAddressSanitizer = false;
#endif

}  // namespace skua
