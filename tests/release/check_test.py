#!/usr/bin/python3
"""The check of the release promise reports each kind of change, and allows additions.

usage: check_test.py BUILD_DIR
"""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import check
import interface
import release

BUILD = sys.argv.pop(1)

HEADER = """
#include <stdint.h>
extern "C" {
typedef enum WGPUMode { WGPUMode_Fill = 1, WGPUMode_Line = 2 } WGPUMode;
#define WGPUMode_SkuaPoint ((WGPUMode)0x534B0001)
typedef uint64_t WGPUUsage;
static const WGPUUsage WGPUUsage_Read = 0x1;
#define WGPU_WHOLE UINT64_MAX
typedef void (*WGPUCallback)(WGPUMode mode, void* userdata);
typedef struct WGPUSize { uint32_t width; uint32_t height; } WGPUSize;
typedef struct WGPUOptions { uint64_t bytes; WGPUSize size; float scale; } WGPUOptions;
#define WGPU_OPTIONS_INIT {256, {0, 1}, 0.5f}
void wgpuDraw(uint32_t count);
}
namespace wgpu {
enum class Mode : uint32_t { Fill = 1, Line = 2 };
inline constexpr uint32_t kMost = 64;
struct Size { uint32_t depth = 1; };
class Handle { public: Handle(void* raw); friend bool operator==(Handle a, Handle b) noexcept; };
class Pass : public Handle {
 public:
  using Handle::Handle;
  void Draw(uint32_t vertices, uint32_t instances = 1) const;
 private:
  int hidden_;
};
}
"""

# A change to the header, and the start of a sentence that must report it.
BREAKS = [
    ("WGPUMode_Line = 2", "WGPUMode_Line = 3", "WGPUMode_Line was '0x2 of WGPUMode', and is '0x3"),
    ("WGPUMode_Fill = 1, ", "", "WGPUMode_Fill was '0x1 of WGPUMode', and is gone"),
    ("0x534B0001", "0x534B0002", "WGPUMode_SkuaPoint was"),
    ("((WGPUMode)0x534B0001)", "0x534B0001", "WGPUMode_SkuaPoint was"),
    ("Read = 0x1", "Read = 0x2", "WGPUUsage_Read was"),
    ("uint64_t WGPUUsage", "uint32_t WGPUUsage", "the type WGPUUsage was"),
    ("UINT64_MAX", "UINT32_MAX", "WGPU_WHOLE was"),
    ("WGPUMode mode, void* userdata", "void* userdata", "the type WGPUCallback was"),
    ("width; uint32_t height", "height; uint32_t width", "WGPUSize::width was"),
    ("uint32_t width", "int32_t width", "WGPUSize::width was"),
    ("float scale;", "float scale; uint32_t inPadding;", "the members of WGPUOptions was"),
    ("struct WGPUSize {", "struct alignas(8) WGPUSize {", "the size of WGPUSize was"),
    ("{0, 1}", "{0, 0}", "WGPU_OPTIONS_INIT.size.height was"),
    ("0.5f", "1.0f", "WGPU_OPTIONS_INIT.scale was"),
    ("_INIT {256", "_INIT WGPUOptions{256", "the macro WGPU_OPTIONS_INIT was 'braces'"),
    ("wgpuDraw(uint32_t", "wgpuDraw(uint64_t", "wgpuDraw() was"),
    ("void wgpuDraw(uint32_t count);", "", "wgpuDraw() was"),
    ("Fill = 1, Line = 2", "Fill = 1, Line = 4", "wgpu::Mode::Line was"),
    ("kMost = 64", "kMost = 65", "wgpu::kMost was"),
    ("depth = 1", "depth = 0", "wgpu::Size{}.depth was"),
    ("instances = 1", "instances = 0", "the default of argument 2 of wgpu::Pass::Draw"),
    ("instances = 1) const;", "instances = 1) const = delete;", "wgpu::Pass::Draw as"),
    ("Handle(void*", "explicit Handle(void*", "the implicit use of wgpu::Handle::Handle"),
    ("friend bool operator==(Handle a, Handle b) noexcept;", "", "wgpu::Handle::operator== as"),
    ("Handle b) noexcept;", "Handle b);", "the noexcept of wgpu::Handle::operator=="),
    ("Pass : public Handle", "Pass : private Handle", "the members of wgpu::Pass was"),
    ("using Handle::Handle;", "", "the using-declaration of wgpu::Pass::"),
    ("\n public:", "\n private:", "wgpu::Pass::Draw as"),
]

HARMLESS = [
    ("instances = 1) const;", "instances = 1) const noexcept;"),
    ("WGPUMode_Line = 2", "WGPUMode_Line = 0x2, WGPUMode_New = 3"),
    ("void wgpuDraw(uint32_t count);", "void wgpuNew(void); void wgpuDraw(unsigned int renamed);"),
    ("{256, {0, 1}, 0.5f}", "{1 << 8, {0, 1u}, 0.5}"),
    (" private:\n  int hidden_;", "  void Draw() const;\n private:\n  int renamed_;"),
]


def replaced(text, old, new):
    assert text.count(old) == 1, old
    return text.replace(old, new)


def plant(file, old, new):
    contents = file.read_bytes()
    assert old in contents, (file, old)
    file.write_bytes(contents.replace(old, new))


class Check(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def describe(self, text):
        (self.folder / "api.h").write_text(text)
        return interface.describe(self.folder, ["api.h"])

    def test_each_break_of_a_header_is_reported(self):
        released = self.describe(HEADER)
        for old, new, report in BREAKS:
            with self.subTest(old=old, new=new):
                changes = interface.changes(released, self.describe(replaced(HEADER, old, new)))
                self.assertTrue(any(each.startswith(report) for each in changes), changes)

    def test_additions_and_other_spellings_pass(self):
        text = HEADER
        for old, new in HARMLESS:
            text = replaced(text, old, new)
        self.assertEqual(interface.changes(self.describe(HEADER), self.describe(text)), [])

    def test_a_function_must_be_exported_and_found_by_name(self):
        library = self.folder / "library.so"
        subprocess.run(["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", library], check=True,
                       text=True, input="""
            void wgpuA(void) {}
            void wgpuB(void) {}
            void* wgpuGetProcAddress(void) { return wgpuA; }""")
        self.assertEqual(interface.c_functions(self.describe(HEADER)), ["wgpuDraw"])
        self.assertEqual(check.missing_functions(library, ["wgpuA"]), [])
        self.assertEqual(check.missing_functions(library, ["wgpuC"]), ["wgpuC is not exported"])
        self.assertEqual(check.missing_functions(library, ["wgpuB"]),
                         ["wgpuGetProcAddress does not give the exported wgpuB"])

    def test_a_file_must_stay_where_it_was_installed(self):
        (self.folder / "old").mkdir()
        (self.folder / "old/api.h").touch()
        faults = check.missing_files(self.folder / "old", self.folder / "new")
        self.assertIn("api.h is not installed", faults)
        self.assertIn("lib/libskua.so.0 is not installed", faults)

    def test_breaks_in_each_of_the_real_libraries_fail_the_check(self):
        prefix = self.folder / "today"
        release.run("cmake", "--install", BUILD, "--prefix", prefix)
        for library, header in zip(check.LIBRARIES, ["webgpu/webgpu.h", "webgpu/webgpu.h",
                                                     "dawn/webgpu_standard.h"], strict=True):
            plant(prefix / library.file, b"wgpuSamplerSetLabel\0", b"wgpuSamplerSetLabe_\0")
            header = prefix / library.include_folder / header
            plant(header, b"  uint32_t x;\n  uint32_t y;\n", b"  uint32_t y;\n  uint32_t x;\n")
            plant(header, b"WGPUOptionalBool_True = 1,", b"WGPUOptionalBool_True = 7,")
        with self.assertRaises(release.Failure) as caught:
            check.check(release.commits()[0], prefix, self.folder / "release")
        for library in check.LIBRARIES:
            for report in ["wgpuSamplerSetLabel is not exported",
                           "WGPUOrigin3D::x was 'unsigned int at byte 0', and is 'unsigned int at",
                           "WGPUOptionalBool_True was '0x1 of WGPUOptionalBool', and is '0x7"]:
                self.assertIn(f"{Path(library.file).name}: {report}", str(caught.exception))

    def commit_files(self, text):
        """Returns the hash of a new commit of self.folder/origin, in whose files is `text`."""
        origin = self.folder / "origin"
        for folder in [*release.FOLDERS, "src"]:
            (origin / folder).mkdir(parents=True, exist_ok=True)
            (origin / folder / "file").write_text(f"{text} {folder}")
        git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@invalid"]
        for arguments in [["init"], ["add", "."], ["commit", "--message", text]]:
            release.run(*git, *arguments)
        return release.run(*git, "rev-parse", "HEAD").strip()

    def test_a_pack_gives_the_files_of_its_own_commit_and_of_no_other(self):
        first, second = self.commit_files("first"), self.commit_files("second")
        pack = self.folder / "second.pack"
        release.write_pack(self.folder / "origin", second, pack)
        tree = release.unpack(pack, second, self.folder / "right")
        self.assertEqual((tree / "include/file").read_text(), "second include")
        with self.assertRaisesRegex(release.Failure, "does not hold the commit"):
            release.unpack(pack, first, self.folder / "wrong")

    def test_a_release_with_neither_a_pack_nor_its_commit_is_an_error(self):
        self.commit_files("unrelated")
        with self.assertRaisesRegex(release.Failure, "only in a clone that has the commit"):
            release.write_pack(self.folder / "origin", release.commits()[0], self.folder / "a.pack")


unittest.main()
