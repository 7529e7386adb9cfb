// Environment variables, and the loose matching that people expect of their values.

#pragma once

#include <string_view>

namespace skua {

// In UTF-8 and with a terminator. Empty when the variable is not set.
std::string_view environmentVariable(const char* name);

bool equalIgnoringCase(std::string_view a, std::string_view b);
bool containsIgnoringCase(std::string_view text, std::string_view part);

// The text without the spaces, tabs and line ends at its two ends.
std::string_view trimmed(std::string_view text);

// Removes the first item from a list such as "a, b" and returns it, trimmed. Empty items are
// skipped, so the result is empty only at the end of the list.
std::string_view takeListItem(std::string_view& list, std::string_view separators = ",");

}  // namespace skua
