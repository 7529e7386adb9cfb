// AddressSanitizer sees a use after free only if it knows that the memory is free. So code that
// keeps freed memory for later stands aside in such a build.

#pragma once

namespace skua {

// GCC and Clang say it in different ways.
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
