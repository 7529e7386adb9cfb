// What a folder holds. The standard library's iterator ends the process if it runs out of memory.

#pragma once

#include <string>
#include <vector>

namespace skua {

// The names in it, in no order. None if it cannot be read.
std::vector<std::string> listFolder(const std::string& path);

}  // namespace skua
