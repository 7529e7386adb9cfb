// Reporting what is wrong with a program.
// The first error ends the work: `fail` throws a Report, which `compile` and `specialize` catch.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/compiler.h"
#include "base/format.h"
#include "wgsl/types.h"
#include "wgsl/wgsl.h"

namespace skua::wgsl {

// The span of a report that is about no part of the source.
inline constexpr Span kNowhere = {UINT32_MAX, 0};

struct Note {
  Span span;
  std::string text;
};

struct Report {
  Span span;
  // The first line says what is wrong. Each further line is a hint, and is shown as a note.
  std::string message;
  std::vector<Note> notes = {};
  Severity severity = Severity::Error;
};

[[noreturn]] void raise(Report&& report);

// Out of line, so that a message costs its caller neither time nor stack.
template <typename... Args>
[[noreturn]] SKUA_COLD SKUA_NOINLINE void fail(Span span, FormatString<Args...> pattern,
                                               const Args&... args) {
  raise({span, skua::format(pattern, args...)});
}

// Fails with a second place to look at.
template <typename... Args>
[[noreturn]] SKUA_COLD SKUA_NOINLINE void failWithNote(Span span, Span noteSpan, const char* note,
                                                       FormatString<Args...> pattern,
                                                       const Args&... args) {
  raise({span, skua::format(pattern, args...), {{noteSpan, note}}});
}

// Marks a place that the compiler's own invariants rule out, such as a case of a switch for a kind
// that an earlier pass removes. Without SKUA_CHECKS, reaching it is an error in the shader's
// report.
[[noreturn]] void failUnreachable(const char* file = SKUA_CALLER_FILE, int line = SKUA_CALLER_LINE);

// The source at `span`, as one short line for a message.
std::string quote(std::string_view source, Span span);

// `source` must be followed by a null byte.
std::vector<Diagnostic> render(std::span<const Report> reports, std::string_view name,
                               std::string_view source);
Diagnostic render(const Report& report, std::string_view name, std::string_view source);

}  // namespace skua::wgsl
