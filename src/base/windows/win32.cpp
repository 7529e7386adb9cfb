#include "base/windows/win32.h"

namespace skua::win32 {

std::wstring_view toUtf16(std::string_view text, std::span<wchar_t> room) noexcept {
  const size_t size = MultiByteToWideChar(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                          room.data(), static_cast<int>(room.size() - 1));
  room[size] = 0;
  return {room.data(), size};
}

std::string_view toUtf8(std::wstring_view text, std::span<char> room) noexcept {
  const size_t size =
      WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), room.data(),
                          static_cast<int>(room.size() - 1), nullptr, nullptr);
  room[size] = 0;
  return {room.data(), size};
}

std::wstring toUtf16(std::string_view text) {
  std::wstring result(text.size() + 1, 0);
  result.resize(toUtf16(text, result).size());
  return result;
}

std::string toUtf8(std::wstring_view text) {
  std::string result(3 * text.size() + 1, 0);
  result.resize(toUtf8(text, result).size());
  return result;
}

}  // namespace skua::win32
