// Libraries that are loaded at run time.

#pragma once

#include <cstddef>

namespace skua {

// Null if the library or the symbol is missing. The library stays loaded for good.
void* findLibrarySymbol(const char* library, const char* symbol);

// The system's handle for the program itself. On Windows that is its HINSTANCE.
void* programHandle();

// Keeps the shared library that holds this code loaded for good, whoever asks to unload it.
void keepOwnLibraryLoaded();

// The same, for each loaded library that defines `symbol`.
void keepLoadedWhatDefines(const char* symbol);

// Tells apart the libraries that may hold an address at different times. 0 if none holds it.
size_t identifyLibraryAt(const void* address);

}  // namespace skua
