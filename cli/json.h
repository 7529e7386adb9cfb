// JSON text, built from the inside out.

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace skua::cli::json {

struct Member {
  std::string_view name;
  std::string value;  // As JSON. A member whose value is empty is left out.
};

std::string string(std::string_view text);

// These go on one line if they are short, and otherwise have a line for each item.
std::string array(const std::vector<std::string>& items);
std::string object(const std::vector<Member>& members);

}  // namespace skua::cli::json
