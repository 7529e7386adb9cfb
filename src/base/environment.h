// Environment variables, and the loose matching that people expect of their values.

#pragma once

#include <string_view>

namespace skua {

// In UTF-8 and with a terminator. Empty when the variable is not set.
std::string_view environmentVariable(const char* name);

bool equalIgnoringCase(std::string_view a, std::string_view b);
bool containsIgnoringCase(std::string_view text, std::string_view part);

}  // namespace skua
