"""Runs programs and the command, and reads and forges captures as docs/capture.md describes them.

The environment has the path of each program and library that the build has, as TEST_name.
"""

import json
import os
import struct
import subprocess
import tempfile
import unittest
import zlib
from pathlib import Path

HERE = Path(__file__).resolve().parent
HEADER = b"\x89SKUACAP\r\n\x1a\n" + struct.pack("<I", 1)
DEFINITION, CALL, RETURN, EVENT, THREAD, END = range(1, 7)
IS_WINDOWS = os.environ["TEST_skua"].endswith(".exe")


def path_of(name):
    return os.environ.get(f"TEST_{name}")


def needs(*names):
    return unittest.skipUnless(all(map(path_of, names)), f"the build lacks one of {names}")


def xxh64(data, seed=0):
    p1, p2, p3, p4, p5 = (0x9E3779B185EBCA87, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9,
                          0x85EBCA77C2B2AE63, 0x27D4EB2F165667C5)
    mask = 2**64 - 1

    def rotate(value, bits):
        return ((value & mask) << bits | (value & mask) >> 64 - bits) & mask

    def mix(value, word):
        return rotate(value + word * p2, 31) * p1 & mask

    at, value = len(data) // 32 * 32, seed + p5
    if at:
        lanes = [seed + p1 + p2, seed + p2, seed, seed - p1]
        for words in struct.iter_unpack("<4Q", data[:at]):
            lanes = list(map(mix, lanes, words))
        value = sum(map(rotate, lanes, (1, 7, 12, 18)))
        for lane in lanes:
            value = (value ^ mix(0, lane)) * p1 + p4 & mask
    value += len(data)
    for size in (8, 4, 1):
        while at + size <= len(data):
            word = int.from_bytes(data[at:(at := at + size)], "little")
            value = {8: rotate(value ^ mix(0, word), 27) * p1 + p4,
                     4: rotate(value ^ word * p1, 23) * p2 + p3,
                     1: rotate(value ^ word * p5, 11) * p1}[size]
    for shift, factor in ((33, p2), (29, p3), (32, 1)):
        value = ((value & mask) ^ (value & mask) >> shift) * factor
    return value


def number(value):
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + number(value >> 7)


def records_of(file):
    """Each record, without its length."""
    records, at = [], len(HEADER)
    while at < len(file):
        end = at + 24 + struct.unpack_from("<Q", file, at)[0]
        at += 24
        while at < end:
            size = shift = 0
            while True:
                size, shift, at = size | (file[at] & 0x7F) << shift, shift + 7, at + 1
                if file[at - 1] < 0x80:
                    break
            records.append(file[at:(at := at + size)])
    return records


def file_of(records):
    chunk = b"".join(number(len(record)) + record for record in records)
    start = struct.pack("<QQ", len(chunk), xxh64(chunk))
    return HEADER + start + struct.pack("<Q", xxh64(start, len(HEADER))) + chunk


def record(kind, *parts):
    """A part is a number, or bytes to go in as they are."""
    return bytes([kind]) + b"".join(number(p) if isinstance(p, int) else p for p in parts)


def changed(file, old, new):
    """The file with a change in the last record that has `old`, and with good checksums."""
    records = records_of(file)
    last = max(i for i, each in enumerate(records) if old in each)
    records[last] = records[last].replace(old, new)
    return file_of(records)


def read_png(path, y=0):
    """The width, the height and the bytes of the row `y`."""
    data = path.read_bytes()
    width, height, _, kind = struct.unpack_from(">IIBB", data, 16)
    step = {0: 1, 2: 3, 6: 4}[kind]
    size = width * step
    rows = zlib.decompress(data[data.index(b"IDAT") + 4:data.rindex(b"IEND") - 8])
    row = bytearray(step + size)
    for start in range(0, (y + 1) * (size + 1), size + 1):
        above, row = row, bytearray(step) + rows[start + 1:start + 1 + size]
        for i in range(step, step + size if rows[start] else 0):
            a, b, c = row[i - step], above[i], above[i - step]
            nearest = min((a, b, c), key=lambda each: abs(a + b - c - each))
            row[i] = row[i] + (0, a, b, (a + b) // 2, nearest)[rows[start]] & 255
    return width, height, bytes(row[step:])


class CaptureTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_program(self, *command, status=0, **variables):
        """Returns all that it prints."""
        result = subprocess.run(command, cwd=self.folder, env=os.environ | variables, check=False,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=200)
        output = result.stdout.decode().replace("\r\n", "\n")
        self.assertEqual(result.returncode, status, output)
        return output

    def skip_unless_offered(self, feature):
        info = subprocess.run([path_of("skua"), "info", "--json"], capture_output=True, check=True)
        adapter, = (each for each in json.loads(info.stdout)["adapters"] if each["default"])
        if feature not in adapter["features"]:
            self.skipTest(f"the adapter lacks {feature}")

    def capture(self, program, *arguments, status=0, **variables):
        """Returns the bytes of the capture."""
        self.output = self.run_program(path_of(program), *arguments, status=status,
                                       SKUA_CAPTURE="made.skua", **variables)
        return (self.folder / "made.skua").read_bytes()

    def replay(self, file, *options, status=0, **variables):
        (self.folder / "given.skua").write_bytes(file)
        return self.run_program(path_of("skua"), "replay", "given.skua", *options, status=status,
                                **variables)

    def assert_replays(self, file, count, *options):
        """It has `count` read-backs, which are all equal, and gives no warning."""
        output = self.replay(file, *options)
        self.assertRegex(output, rf"\AReplayed \d+ calls[^\n]*\nRead-backs: {count} equal, 0 diff")
        return output
