// The Windows API, for the files of this folder alone, and its UTF-16 text.

#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <span>
#include <string>
#include <string_view>

namespace skua::win32 {

// In both directions, what is ill-formed becomes U+FFFD.
std::wstring toUtf16(std::string_view text);
std::string toUtf8(std::wstring_view text);

// These do not allocate. The result lies in `room` and has a terminator; it is empty if it does not
// fit.
std::wstring_view toUtf16(std::string_view text, std::span<wchar_t> room) noexcept;
std::string_view toUtf8(std::wstring_view text, std::span<char> room) noexcept;

// A function that not every Windows has, or null. It loads no library.
template <typename Function>
Function* findLoaded(const wchar_t* library, const char* name) noexcept {
  const HMODULE module = GetModuleHandleW(library);
  return module ? reinterpret_cast<Function*>(reinterpret_cast<void*>(GetProcAddress(module, name)))
                : nullptr;
}

}  // namespace skua::win32
