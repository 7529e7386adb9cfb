// What posix/process.cpp needs of each system.

#pragma once

namespace skua {

bool isMainThread();

}  // namespace skua
