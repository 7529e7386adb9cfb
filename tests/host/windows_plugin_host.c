/* Loads plugin.c as a DLL, uses it on a thread that outlasts it, and unloads it, again and again.
 * Then it ends while the plug-in has a busy device. The arguments are the DLL's path and how to
 * end: "return", or "ExitProcess", which runs no exit handler of the program's. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

static const char* path;

static HMODULE load(void) {
  const HMODULE plugin = LoadLibraryA(path);
  if (!plugin) {
    printf("cannot load %s: error %lu\n", path, GetLastError());
    exit(1);
  }
  return plugin;
}

static DWORD WINAPI useAndUnload(void* way) {
  const HMODULE plugin = load();
  ((void (*)(int))(void*)GetProcAddress(plugin, "runPlugin"))(*(int*)way);
  return FreeLibrary(plugin) ? 0 : 1;
}

int main(int argc, char** argv) {
  path = argv[1];
  for (int round = 0; round < 6; ++round) {
    int way = round % 3;
    const HANDLE thread = CreateThread(NULL, 0, useAndUnload, &way, 0, NULL);
    DWORD status = 1;
    WaitForSingleObject(thread, INFINITE);
    GetExitCodeThread(thread, &status);
    CloseHandle(thread);
    if (status != 0) return 1;
  }
  puts(GetModuleHandleA(path) ? "the plug-in stayed" : "the plug-in went");
  fflush(stdout);

  ((void (*)(void))(void*)GetProcAddress(load(), "leavePluginBusy"))();
  if (strcmp(argv[2], "ExitProcess") == 0) ExitProcess(0);
  return 0;
}
