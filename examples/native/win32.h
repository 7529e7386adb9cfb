/* A window from Windows itself. window.h says what the functions do. */

#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "../setup.h"

typedef HWND NativeWindow;

static inline void askToClose(NativeWindow window) { SetWindowLongPtrA(window, GWLP_USERDATA, 1); }

static inline int shouldClose(NativeWindow window) {
  return GetWindowLongPtrA(window, GWLP_USERDATA) != 0;
}

static inline LRESULT CALLBACK onMessage(HWND window, UINT message, WPARAM word, LPARAM value) {
  if (message != WM_CLOSE) return DefWindowProcA(window, message, word, value);
  askToClose(window);
  return 0;
}

static inline void setSize(NativeWindow window, int width, int height) {
  RECT frame = {0, 0, width, height};
  AdjustWindowRect(&frame, WS_OVERLAPPEDWINDOW, FALSE);
  SetWindowPos(window, NULL, 0, 0, frame.right - frame.left, frame.bottom - frame.top,
               SWP_NOMOVE | SWP_NOZORDER);
}

static inline NativeWindow openNativeWindow(const char* title, int width, int height) {
  SetProcessDPIAware(); /* Otherwise Windows stretches the picture on a dense screen. */
  WNDCLASSA kind = {0};
  kind.lpfnWndProc = onMessage;
  kind.hInstance = GetModuleHandleA(NULL);
  kind.hCursor = LoadCursor(NULL, IDC_ARROW);
  kind.lpszClassName = "example";
  RegisterClassA(&kind);
  NativeWindow window =
      CreateWindowA("example", title, WS_OVERLAPPEDWINDOW, CW_USEDEFAULT, CW_USEDEFAULT, width,
                    height, NULL, NULL, kind.hInstance, NULL);
  setSize(window, width, height);
  ShowWindow(window, SW_SHOW);
  return window;
}

static inline WGPUSurface createSurface(WGPUInstance instance, NativeWindow window) {
  WGPUSurfaceSourceWindowsHWND source = WGPU_SURFACE_SOURCE_WINDOWS_HWND_INIT;
  WGPUSurfaceDescriptor descriptor = WGPU_SURFACE_DESCRIPTOR_INIT;
  source.hinstance = GetModuleHandleA(NULL);
  source.hwnd = window;
  descriptor.nextInChain = &source.chain;
  return wgpuInstanceCreateSurface(instance, &descriptor);
}

static inline void handleEvents(int waits) {
  if (waits) MsgWaitForMultipleObjects(0, NULL, FALSE, 10, QS_ALLINPUT);
  MSG message;
  while (PeekMessageA(&message, NULL, 0, 0, PM_REMOVE)) {
    TranslateMessage(&message);
    DispatchMessageA(&message);
  }
}

static inline void getPixelSize(NativeWindow window, int* width, int* height) {
  RECT inside = {0};
  GetClientRect(window, &inside);
  *width = inside.right;
  *height = inside.bottom;
}

static inline double seconds(void) {
  static ULONGLONG start;
  if (start == 0) start = GetTickCount64();
  return (double)(GetTickCount64() - start) / 1000;
}

static inline void closeNativeWindow(NativeWindow window) { DestroyWindow(window); }
