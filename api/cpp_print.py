"""Writes webgpu_cpp_print.h: the stream operators of the wgpu:: enums and flags."""

from collections.abc import Iterator

from c_syntax import NOTICE
from cpp_header import entry_name
from model import Api

_OPENING = f"""\
// {NOTICE}
//
// Writes the enums, flags and strings of webgpu_cpp.h to a stream, as "TextureFormat::R8Unorm" or
// "BufferUsage::(MapRead|CopyDst)". A value that has no name is written as a number.
// clang-format off
#if defined(SKUA_DAWN_HEADERS) && !defined(SKUA_DAWN_WEBGPU_CPP_PRINT_H_)
#define SKUA_DAWN_WEBGPU_CPP_PRINT_H_  // As in webgpu_cpp.h.
#include <dawn/webgpu_cpp_print.h>
#endif
#ifndef WEBGPU_CPP_PRINT_H_
#define WEBGPU_CPP_PRINT_H_

#include <{{cpp_header}}>
"""

_HELPERS = """\
#include <cstdio>
#include <initializer_list>
#include <iomanip>
#include <ostream>

namespace wgpu {
namespace detail {

using Names = std::initializer_list<std::pair<uint64_t, const char*>>;

inline std::string EnumText(uint64_t value, Names names) {
  for (const auto& [number, name] : names) {
    if (number == value) return name;
  }
  char digits[24];
  std::snprintf(digits, sizeof digits, "0x%llx", static_cast<unsigned long long>(value));
  return digits;
}

inline std::string FlagsText(uint64_t value, Names names) {
  if (HasZeroOrOneBits(value)) return EnumText(value, names);
  std::string text;
  for (uint64_t rest = value; rest != 0; rest &= rest - 1) {
    text += (text.empty() ? "(" : "|") + EnumText(rest & ~(rest - 1), names);
  }
  return text + ")";
}

}  // namespace detail

template <typename Char, typename Traits>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out,
                                             StringView text) {
  return out << std::string_view(text);
}

template <typename Char, typename Traits, typename Flags>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out,
                                             detail::Masked<Flags> masked) {
  return out << Flags(masked.value);
}
"""


def header(api: Api, cpp_header: str) -> Iterator[str]:
    yield _OPENING.format(cpp_header=cpp_header)
    yield _HELPERS
    stream = "std::basic_ostream<Char, Traits>&"
    for function, kinds in (("EnumText", api.enums), ("FlagsText", api.flags)):
        for name, values in kinds.items():
            if name == "OptionalBool":
                continue
            yield "template <typename Char, typename Traits>"
            yield f"{stream} operator<<({stream} out, {name} value) {{"
            yield f'  return out << ("{name}::" + detail::{function}(uint64_t(value), {{'
            yield from (f'    {{{n:#x}, "{entry_name(e)}"}},' for e, n in values.entries.items())
            yield "  })).c_str();\n}\n"
    yield "}  // namespace wgpu\n\n#endif  // WEBGPU_CPP_PRINT_H_"
