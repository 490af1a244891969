"""The folders of core depend on each other in one direction, and each has its namespace."""

import re
import unittest

from command import ROOT

SHARED = {"base", "device", "results", "cases"}
# What each folder may include, besides itself.
ALLOWED = {
    "base": set(),
    "device": {"base"},
    "results": {"base", "device"},
    "cases": {"base", "device", "results"},
    # In a worker.
    "experiment": SHARED,
    "metrics": {"base"},
    "simt": {"base", "device", "results"},
    "engine": SHARED | {"experiment", "metrics", "simt"},
    "cpu": {"base", "device", "simt"},
    "cuda": {"base", "device", "metrics"},
    "ptx": {"base", "device", "results", "simt"},
    # In the command.
    "model": {"base", "device", "results"},
    "report": {"base", "device", "results", "model"},
    "sweep": SHARED | {"model"},
    "cli": SHARED | {"model", "report", "sweep"},
}
# These make up the public library, whose templates share cuvette::detail.
PUBLIC = {"device", "experiment"}
PLUMBING = ("fmt/", "spdlog/", "CLI/", "nlohmann/", "rapidjson/", "boost/")


def sources(folder):
    return [p for p in folder.rglob("*") if p.suffix in {".cpp", ".hpp", ".cu", ".cuh", ".h"}]


def includes(path):
    return re.findall(r'^#include [<"](.+)[>"]', path.read_text(), re.MULTILINE)


FOLDERS = {path.name: path for path in (ROOT / "core").iterdir() if path.is_dir()}
FOLDERS["cli"] = ROOT / "apps/cli"
# The folder of each header, by the name that includes it. CUDA's names may mean the real ones.
OWNERS = {
    str(path.relative_to(root)): name
    for name, folder in FOLDERS.items()
    for root, place in [(folder.parent, folder), (folder / "include", folder / "include/cuvette")]
    for path in sources(place)
}


class Folders(unittest.TestCase):
    def test_every_folder_has_a_rule(self):
        self.assertEqual(set(FOLDERS), set(ALLOWED))

    def test_each_includes_only_what_it_may(self):
        for name, folder in FOLDERS.items():
            files = [path for path in sources(folder) if path.name != "starter.cu"]
            used = {(OWNERS.get(each), path.name) for path in files for each in includes(path)}
            self.assertIn(name, {owner for owner, _ in used})
            forbidden = {use for use in used if use[0] not in ALLOWED[name] | {name, None}}
            self.assertEqual(forbidden, set(), name)

    def test_no_include_climbs_out_of_its_folder(self):
        for path in sources(ROOT / "core") + sources(ROOT / "apps"):
            self.assertEqual([each for each in includes(path) if ".." in each], [], path)

    def test_public_headers_need_no_private_one_and_no_library(self):
        public = [path for path in sources(ROOT / "core") if "include" in path.parts[-5:]]
        self.assertGreater(len(public), 40)
        for path in public:
            for each in includes(path):
                is_private = each in OWNERS and not each.startswith("cuvette/")
                self.assertFalse(is_private or each.startswith(PLUMBING), f"{path}: {each}")

    def test_private_headers_declare_in_their_folders_namespace(self):
        for name, folder in FOLDERS.items():
            for path in [] if name in PUBLIC else sources(folder):
                if path.suffix != ".hpp" or "include" in path.relative_to(folder).parts:
                    continue
                opened = re.findall(r"^namespace ([\w:]+)", path.read_text(), re.MULTILINE)
                # Specializations stand in the namespace of their template.
                expected = "base" if path.name.endswith("_json.hpp") else name
                for each in opened:
                    self.assertRegex(each, rf"^cuvette::detail::{expected}\b", path)

    def test_the_top_level_is_the_owners(self):
        folders = {p.name for p in ROOT.iterdir() if (p / "meson.build").exists()}
        self.assertEqual(folders, {"core", "experiments", "apps", "tests"})
