// Functions of libraries that are loaded at run time.

#pragma once

namespace skua {

// Null if the library or the symbol is missing. The library stays loaded for good.
void* findLibrarySymbol(const char* library, const char* symbol);

}  // namespace skua
