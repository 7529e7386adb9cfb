"""What the manual points to exists: links, paths, names in the API and tasks of ./dev."""

import re
import unittest

from manual import ROOT, pages

PAGES = {page.path: page for page in pages()}


def text_of(*patterns):
    return "".join(path.read_text() for pattern in patterns for path in ROOT.glob(pattern))


class Pages(unittest.TestCase):
    def expect_all(self, pattern, is_good):
        found = [(page, match) for page in PAGES.values()
                 for match in re.findall(pattern, page.prose)]
        self.assertTrue(found)
        self.assertEqual([(page.name, match) for page, match in found if not is_good(page, match)],
                         [])

    def test_links_lead_to_a_file_and_a_section(self):
        def leads_somewhere(page, link):
            name, _, section = link.partition("#")
            path = (page.path.parent / name).resolve() if name else page.path
            return path.exists() and (not section or section in PAGES[path].sections)

        self.expect_all(r"\]\((?!https?:)([^)]*)\)", leads_somewhere)

    def test_paths_exist(self):
        folders = "api|bench|bindings|cli|compat|examples|include/skua|scripts|src|tests"
        self.expect_all(rf"`((?:{folders})/[\w./-]*)`",
                        lambda page, path: any((base / path).exists()
                                               for base in [ROOT, ROOT / "bindings/node"]))

    def test_names_are_in_the_headers(self):
        headers = text_of("include/*/*", "compat/*/include/**/*.h")
        self.expect_all(r"\b(?:wgpu|WGPU)[A-Z]\w*", lambda page, name: name in headers)

    def test_variables_and_options_are_read_somewhere(self):
        code = text_of("CMakeLists.txt", "src/**/*.cpp", "bindings/node/lib/*.js", "tests/*/*.*",
                       "dev")
        self.expect_all(r"\bSKUA_\w+", lambda page, name: re.search(rf"\b{name}\b", code))

    def test_every_variable_of_the_library_is_listed(self):
        read = re.findall(r'environmentVariable\("(SKUA_\w+)', text_of("src/**/*.cpp"))
        listed = re.findall(r"^\| `(SKUA_\w+)`", text_of("docs/cli.md"), re.M)
        self.assertEqual(set(read), set(listed))

    def test_the_tasks_are_those_of_dev(self):
        tasks = set(re.findall(r"^task_(\w+)\(\)", text_of("dev"), re.M))
        self.expect_all(r"`\./dev (\w+)", lambda page, task: task in tasks)
        self.assertEqual(set(re.findall(r"\| `\./dev (\w+)`", text_of("docs/contributing.md"))),
                         tasks)

    def test_the_readme_lists_every_page(self):
        listed = re.findall(r"\]\((docs/.*?)\)", text_of("README.md").split("## Manual")[1])
        self.assertEqual({ROOT / name for name in listed}, set(ROOT.glob("docs/*.md")))

    def test_code_is_fenced_so_that_it_is_run(self):
        self.assertEqual([page.name for page in PAGES.values() if "\n\n    " in page.prose], [])


unittest.main()
