"""The released commits, and the files of each that the check of the release promise needs.

A checkout may have no history, so each release has a git pack in packs/: its commit, its
trees, and the files below FOLDERS. Git finds an object only by the hash of its contents, so what
comes out of a pack under the commit's hash is what that commit had.
"""

import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
FOLDERS = ["include", "examples", "compat/dawn/include", "compat/wgpu-native/include"]


class Failure(Exception):
    pass


def run(*command, **options):
    """Returns the command's output, which is also the message of the Failure if it fails."""
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          errors="replace", check=False, **options)
    if done.returncode != 0:
        raise Failure(f"this failed: {' '.join(map(str, command))}\n{done.stdout}")
    return done.stdout


def commits():
    lines = (HERE / "releases.txt").read_text().splitlines()
    if found := [line.strip() for line in lines if line.strip() and not line.startswith("#")]:
        return found
    raise Failure("releases.txt lists no commit")


def pack_of(commit):
    return HERE / "packs" / f"{commit[:7]}.pack"


def write_pack(repository, commit, pack):
    git = ["git", "-C", repository]
    listing = [*git, "ls-tree", "-r", "--format=%(objectname)"]
    try:
        objects = run(*git, "rev-parse", commit, f"{commit}^{{tree}}")
        objects += run(*listing, "-d", commit) + run(*listing, commit, *FOLDERS)
    except Failure as failure:
        raise Failure(f"there is no {pack.name}, and it can be made only in a clone that has the "
                      f"commit {commit}: {failure}") from failure
    pack.write_bytes(subprocess.run([*git, "pack-objects", "--quiet", "--stdout"], check=True,
                                    input=objects.encode(), stdout=subprocess.PIPE).stdout)


def unpack(pack, commit, folder):
    """Returns a folder, inside `folder`, that has the commit's FOLDERS."""
    repository, archive, tree = folder / "git", folder / "tree.tar", folder / "tree"
    tree.mkdir(parents=True)
    run("git", "init", "--bare", repository)
    try:
        with pack.open("rb") as objects:
            run("git", "--git-dir", repository, "index-pack", "--stdin", stdin=objects)
        run("git", "--git-dir", repository, "archive", "--output", archive, commit, *FOLDERS)
    except Failure as failure:
        raise Failure(f"{pack.name} does not hold the commit {commit}: {failure}") from failure
    run("tar", "--extract", "--file", archive, "--directory", tree)
    return tree
