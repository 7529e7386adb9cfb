"""Looks at another program's X11 window, and does to it what a window manager would."""

import ctypes
from ctypes import POINTER, Structure, byref, c_char_p, c_int, c_long, c_uint, c_ulong, c_void_p
from dataclasses import dataclass

XLIB = ctypes.CDLL("libX11.so.6")
Z_PIXMAP, CLIENT_MESSAGE, NORMAL_STATE, ICONIC_STATE = 2, 33, 1, 3


class XImage(Structure):
    _fields_ = [(name, c_int) for name in ["width", "height", "xoffset", "format"]] + [
        ("data", c_void_p)]


class XClientMessageEvent(Structure):
    _fields_ = [("type", c_int), ("serial", c_ulong), ("send_event", c_int), ("display", c_void_p),
                ("window", c_ulong), ("message_type", c_ulong), ("format", c_int),
                ("data", c_long * 17)]  # With padding up to the size of an XEvent.


XLIB.XOpenDisplay.restype = c_void_p
XLIB.XDefaultRootWindow.restype = XLIB.XInternAtom.restype = c_ulong
XLIB.XGetImage.restype = POINTER(XImage)
DISPLAY = c_void_p(XLIB.XOpenDisplay(None))
if not DISPLAY:
    raise SystemExit("there is no display; run this under scripts/with_display.sh x11")

# A window can go at any moment, and Xlib's own handler of that error ends the process.
IGNORE_ERRORS = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)(lambda display, error: 0)
XLIB.XSetErrorHandler(IGNORE_ERRORS)


def atom(name):
    return c_ulong(XLIB.XInternAtom(DISPLAY, name.encode(), False))


@dataclass
class Screenshot:
    width: int
    height: int
    rgb: bytearray

    def at(self, x, y):
        start = 3 * (int(y) * self.width + int(x))
        return tuple(self.rgb[start:start + 3])

    def colours(self):
        return set(zip(self.rgb[0::3], self.rgb[1::3], self.rgb[2::3]))

    def save_as_jpeg(self, path):
        pixels = bytes(self.rgb)
        stb = ctypes.CDLL("libstb.so.0")
        if not stb.stbi_write_jpg(bytes(path), self.width, self.height, 3, pixels, 85):
            raise OSError(f"cannot write {path}")


class Window:
    def __init__(self, handle):
        self.handle = c_ulong(handle)

    @classmethod
    def find(cls, title):
        """Returns None if no window has the title."""
        unused, children, count = c_ulong(), POINTER(c_ulong)(), c_uint()
        XLIB.XQueryTree(DISPLAY, c_ulong(XLIB.XDefaultRootWindow(DISPLAY)), byref(unused),
                        byref(unused), byref(children), byref(count))
        windows = [cls(handle) for handle in children[:count.value]]
        XLIB.XFree(children)
        return next((window for window in windows if window.title() == title), None)

    def title(self):
        name = c_char_p()
        XLIB.XFetchName(DISPLAY, self.handle, byref(name))
        title = (name.value or b"").decode()
        XLIB.XFree(name)
        return title

    def screenshot(self):
        """Returns None if the window is not on the screen."""
        unused, width, height = c_ulong(), c_uint(), c_uint()
        XLIB.XGetGeometry(DISPLAY, self.handle, *map(byref, [unused] * 3 + [width, height]),
                          byref(unused), byref(unused))
        image = XLIB.XGetImage(DISPLAY, self.handle, 0, 0, width, height, c_long(-1), Z_PIXMAP)
        if not image:
            return None
        bgrx = ctypes.string_at(image.contents.data, 4 * width.value * height.value)
        XLIB.XDestroyImage(image)
        rgb = bytearray(len(bgrx) // 4 * 3)
        rgb[0::3], rgb[1::3], rgb[2::3] = bgrx[2::4], bgrx[1::4], bgrx[0::4]
        return Screenshot(width.value, height.value, rgb)

    def resize(self, width, height):
        XLIB.XMoveResizeWindow(DISPLAY, self.handle, 0, 0, width, height)
        XLIB.XSync(DISPLAY, False)

    def set_minimised(self, minimised):
        state = (c_long * 2)(ICONIC_STATE if minimised else NORMAL_STATE)
        XLIB.XChangeProperty(DISPLAY, self.handle, atom("WM_STATE"), atom("WM_STATE"), 32, 0, state,
                             2)
        (XLIB.XUnmapWindow if minimised else XLIB.XMapWindow)(DISPLAY, self.handle)
        XLIB.XSync(DISPLAY, False)

    def close(self):
        event = XClientMessageEvent(type=CLIENT_MESSAGE, window=self.handle,
                                    message_type=atom("WM_PROTOCOLS"), format=32)
        event.data[0] = atom("WM_DELETE_WINDOW").value
        XLIB.XSendEvent(DISPLAY, self.handle, False, c_long(0), byref(event))
        XLIB.XSync(DISPLAY, False)
