"""The check of enumerations reports what it is there to report."""

import subprocess
import tempfile
import unittest
from pathlib import Path

CHECK = Path(__file__).parents[2] / "scripts/check_enums.py"
ENUM = "enum class Suit : uint8_t {\n  Clubs,  // Black, like spades.\n  Hearts = 4,\n};"


def faulty_lines(code, name="queue/a.cpp"):
    with tempfile.TemporaryDirectory() as source:
        for path, text in [("wgsl/suit.h", ENUM), (name, code)]:
            file = Path(source, path)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        result = subprocess.run([CHECK, source], capture_output=True, text=True, check=False)
    lines = result.stdout.splitlines() if result.returncode else []
    assert not result.stderr, result.stderr
    return [int(line.split(":")[1]) for line in lines]


class Enums(unittest.TestCase):
    def test_a_default_beside_an_own_enumerator_fails(self):
        for label in ["Suit::Hearts", "wgsl::Suit::Clubs", "Hearts"]:
            code = f"switch (s) {{\ncase {label}: {{ f('}}'); }}\ndefault: break; }}"
            self.assertEqual(faulty_lines(code), [3], label)

    def test_other_switches_may_have_one(self):
        for label in ["VK_SUCCESS", "spv::Hearts", "'x'", "3"]:
            self.assertEqual(faulty_lines(f"switch (s) {{ case {label}: default: ; }}"), [], label)

    def test_nested_switches_are_kept_apart(self):
        inner = "switch (r) { case VK_SUCCESS: default: ; }"
        self.assertEqual(faulty_lines(f"switch (s) {{ case Suit::Clubs: {inner} }}"), [])
        self.assertEqual(faulty_lines(f"switch (s) {{ case Clubs: {inner}\ndefault: ; }}"), [2])

    def test_comments_and_strings_do_not_count(self):
        code = 'switch (s) { case Clubs: f("default:", R"(\ndefault:)"); // default:\n}'
        self.assertEqual(faulty_lines(code), [])

    def test_the_compiler_may_not_rely_on_order(self):
        for code in ["s >= Suit::Hearts", "Suit::Clubs < s", "static_cast<Suit>(1)"]:
            self.assertEqual(faulty_lines(f"\nreturn {code};", "wgsl/a.cpp"), [2], code)
        self.assertEqual(faulty_lines("is<Suit::Clubs>(s) == Suit::Clubs", "wgsl/a.cpp"), [])

    def test_an_enumerator_without_its_prefix_counts_after_using_enum(self):
        for code in ["s <= Hearts", "Clubs > s"]:
            self.assertEqual(faulty_lines(f"using enum Suit;\nreturn {code};", "wgsl/a.cpp"), [2])
            self.assertEqual(faulty_lines(f"return {code};", "wgsl/a.cpp"), [])

    def test_the_compiler_may_not_go_by_way_of_numbers(self):
        for code in ["numberOf(s) < 2", "2 >= numberOf(s)", "kAll<Suit>[numberOf(s) + 1]",
                     "n - static_cast<int>(wgsl::Suit::Clubs)", "uint32_t(Suit::Hearts)"]:
            self.assertEqual(faulty_lines(f"\nreturn {code};", "wgsl/a.cpp"), [2], code)
        self.assertEqual(faulty_lines("a[numberOf(s)] | numberOf(s) << 8", "wgsl/a.cpp"), [])


unittest.main()
