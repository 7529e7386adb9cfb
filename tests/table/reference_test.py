"""docs/reference.md has every public name of skua.h, and explains each declaration."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HEADER = re.sub(r"/\*.*?\*/", "", (ROOT / "include/skua/skua.h").read_text(), flags=re.S)
PAGE = (ROOT / "docs/reference.md").read_text()
# Each heading of the third level, and the text under it.
ENTRIES = dict(re.findall(r"^### (.*)\n((?:(?!#).*\n)*)", PAGE, re.M))


def without_links(text):
    return re.sub(r"\[(`[^`]*`)\]\([^)]*\)", r"\1", text)


class Reference(unittest.TestCase):
    def test_every_name_is_on_the_page(self):
        names = set(re.findall(r"\b(?:wgpu|WGPU)\w*(?:Skua|SKUA)\w*", HEADER))
        names = {name for name in names if not name.endswith("_Force32")}
        self.assertIn("wgpuSkuaBorrowRelease", names)
        self.assertEqual(names - set(re.findall(r"\w+", PAGE)), set())

    def test_every_function_and_callback_is_declared_as_in_the_header(self):
        found = re.findall(r"^(?:WGPU_EXPORT |(?=typedef \S+ \())([^;]*;)", HEADER, re.M)
        declarations = [" ".join(each.split()).replace("( ", "(") for each in found]
        self.assertEqual(len(declarations), HEADER.count(");"))
        self.assertEqual([each for each in declarations if f"`{each}`" not in PAGE], [])

    def test_every_struct_has_its_members_in_order_with_their_types(self):
        structs = re.findall(r"typedef struct (\w+) \{(.*?)\}", HEADER, re.S)
        self.assertTrue(structs)
        for name, body in structs:
            with self.subTest(name):
                members = [(member, type_ + length) for type_, member, length
                           in re.findall(r"(\S.*) (\w+)(\[\d+\])?;", body)
                           if member not in ("chain", "nextInChain")]
                table = without_links(ENTRIES[f"`{name}`"])
                self.assertEqual(re.findall(r"^\| `(\w+)` \| `(.*?)` \|", table, re.M), members)

    def test_every_entry_has_a_contract(self):
        self.assertTrue(ENTRIES)
        self.assertEqual([heading for heading, text in ENTRIES.items()
                          if not re.search(r"^\*[\w ]+\.\* \S.*\.$", text, re.M)], [])

    def test_every_condition_of_a_feature_is_put_in_words(self):
        table = "".join(path.read_text() for path in ROOT.glob("api/skua*.api"))
        self.assertEqual(PAGE.count("\n- Condition: "), table.count("\n  if "))

    def test_every_section_links_to_its_guide(self):
        sections = re.findall(r"^## (?!Contents)(.*)\n\n(.*)", PAGE, re.M)
        self.assertTrue(sections)
        self.assertEqual([title for title, text in sections if ".md" not in text], [])

    def test_no_text_would_be_taken_for_html(self):
        prose = re.sub(r"`[^`]*`|<!--.*?-->", "", PAGE)
        self.assertEqual(re.findall(r"<\w.*", prose), [])


unittest.main()
