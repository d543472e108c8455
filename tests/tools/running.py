"""Runs gst-clvideo-info for a test. Its arguments: the tool, plugin, mock_nvidia, faulty_layer."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Sequence
from typing import Any

TOOL, PLUGIN, MOCK_NVIDIA, FAULTY_LAYER = (os.path.realpath(p) for p in sys.argv[1:5])


def run(*options: str, command: Sequence[str] = (TOOL,), **variables: str) -> tuple[int, str]:
    done = subprocess.run(
        [*command, *options],
        env={**os.environ, **variables},
        capture_output=True,
        encoding="utf-8",
    )
    return done.returncode, done.stdout or done.stderr


def report(*options: str, command: Sequence[str] = (TOOL,), **variables: str) -> Any:
    status, output = run("--json", *options, command=command, **variables)
    found = json.loads(output)
    passed = found["self-test"] is None or found["self-test"]["passed"]
    assert status == (0 if found["works"] and passed else 1), output
    return found


class ToolTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = os.path.realpath(folder.name)


def main() -> None:
    unittest.main(argv=sys.argv[:1] + sys.argv[5:], verbosity=2)
