// Checks on what the WGSL front end makes of a source text.

#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>

#include "wgsl/wgsl.h"

namespace skua::wgsl::test {

// The report of the error in `source`, or nothing if it is valid.
inline std::string errorIn(const std::string& source, const Options& options = {}) {
  const auto module = compile(source, options);
  return module->valid() ? "" : module->diagnostics.back().text;
}

inline void expectContains(const std::string& text, const std::string& part,
                           const std::string& about = "") {
  EXPECT_NE(text.find(part), std::string::npos)
      << "expected: " << part << "\nfound: " << text.substr(0, 2000)
      << "\nfor: " << about.substr(0, 500);
}

struct Case {
  const char* source;
  const char* error = nullptr;  // A part of the message, or null if the source is valid.
};

// Compiles each case between `before` and `after`.
inline void expectCases(const std::string& before, const std::string& after,
                        std::initializer_list<Case> cases) {
  for (const Case& test : cases) {
    const auto module =
        compile(std::string(before).append("\n").append(test.source).append("\n").append(after));
    // Not the whole report, whose quotation of the source could match by accident.
    const std::string message = module->valid() ? "" : module->diagnostics.back().message;
    if (test.error) {
      expectContains(message, test.error, test.source);
    } else {
      EXPECT_EQ(message, "") << "for: " << test.source;
    }
  }
}

inline void expectModules(std::initializer_list<Case> cases) { expectCases("", "", cases); }

// Each case is the body of a function that follows `declarations`.
inline void expectBodies(const std::string& declarations, std::initializer_list<Case> cases) {
  expectCases(declarations + "\nfn body() {", "}", cases);
}

}  // namespace skua::wgsl::test
