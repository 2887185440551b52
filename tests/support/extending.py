"""A copy of the product with one more source file, to prove what docs/architecture.md says about adding to it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import kdeps_test
from support.command import environment


class ExtendedProduct:
    def __init__(self, folder, new_file, source):
        """Copy the package into the folder, and add the file. Its path starts at the package."""
        self._package = folder / "kdeps_test"
        shutil.copytree(Path(kdeps_test.__file__).parent, self._package)
        with (self._package / new_file).open("x") as file:
            file.write(source)

    def register(self, registry, table, entry, imports=""):
        """Put the entry first in the table, which is named by the text that opens it."""
        path = self._package / registry
        before, opener, after = path.read_text().partition(f"\n{table}")
        assert opener, f"{registry} has no {table}"
        path.write_text(f"{before}\n{imports}{opener}{entry}{after}")

    def run(self, root, *arguments):
        """`run` in the root, and its JSON report."""
        report = root.parent / f"{root.name}-report.json"
        argv = [sys.executable, "-m", "kdeps_test", "run", "--json-file", str(report), *arguments]
        env = environment(root, PYTHONPATH=str(self._package.parent))
        done = subprocess.run(argv, cwd=root, env=env, capture_output=True, text=True)
        assert not done.stderr
        return json.loads(report.read_text())
