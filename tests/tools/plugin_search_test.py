"""gst-clvideo-info's check that GStreamer finds its plugin. Each line that it advises is run."""

import glob
import os
import shutil
import subprocess
from typing import Any
from unittest import mock

from running import PLUGIN, TOOL, ToolTest, main, report, run

LIBRARY = "libgstclvideo-1.0.so.0"


class PluginSearchTest(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        # A registry with no other plugins is quick to make.
        variables = {k: v for k, v in os.environ.items() if not k.startswith(("GST_", "LD_"))}
        variables |= {"GST_PLUGIN_SYSTEM_PATH": "", "GST_REGISTRY": f"{self.folder}/registry's"}
        patch = mock.patch.dict(os.environ, variables, clear=True)
        patch.start()
        self.addCleanup(patch.stop)
        self.plugins = self.copy_plugin('Ann\'s "$build"/plugin')
        self.tool = shutil.copy(TOOL, self.make_folder('Ann\'s "$build"/tools'))

    def make_folder(self, name: str) -> str:
        os.makedirs(f"{self.folder}/{name}")
        return f"{self.folder}/{name}"

    def copy_plugin(self, name: str) -> str:
        folder = self.make_folder(name)
        shutil.copy(PLUGIN, folder)
        shutil.copy(f"{os.path.dirname(PLUGIN)}/{LIBRARY}", folder)
        return folder

    def search(self, first: str = "true", **variables: str) -> Any:
        command = ["sh", "-c", f'{first} && exec "$0" "$@"', self.tool]
        return report(command=command, OCL_ICD_VENDORS=self.folder, **variables)

    def assert_mended(self, status: str, **variables: str) -> Any:
        found = self.search(**variables)
        self.assertEqual(found["plugin"]["status"], status, found)
        line = found["advice"][-1].splitlines()[-1]
        mended = self.search(line, **variables)["plugin"]
        self.assertEqual(mended["status"], "found", line)
        self.assertEqual(mended["found-file"], f"{self.plugins}/libgstclvideo.so")
        return found

    def test_finds_its_own(self) -> None:
        status, words = run("--device=auto", command=[self.tool], GST_PLUGIN_PATH=self.plugins)
        self.assertEqual(status, 0)
        self.assertIn(f"GStreamer finds this plugin: {self.plugins}/libgstclvideo.so\n", words)
        self.assertIn("clvideo works here", words)

    def test_does_not_say_that_all_works_when_gstreamer_has_none(self) -> None:
        status, words = run("--device=auto", command=[self.tool])
        self.assertEqual(status, 0, "the status is about the device")
        self.assertNotIn("clvideo works here", words)
        self.assertIn("but GStreamer does not load this clvideo", words)
        found = self.assert_mended("missing")
        self.assertIsNone(found["plugin"]["found-file"])
        line = found["advice"][-1].splitlines()[-1]
        subprocess.run(f"{line} && gst-inspect-1.0 clscale >/dev/null", shell=True, check=True)

    def test_sets_the_variable_in_force_and_keeps_what_it_holds(self) -> None:
        others = self.make_folder("others")
        found = self.assert_mended("missing", GST_PLUGIN_PATH_1_0=others)
        self.assertIn(f":{others}", found["advice"][-1])

    def test_tells_another_plugin_of_the_same_name(self) -> None:
        other = self.copy_plugin("other")
        for variable in ("GST_PLUGIN_PATH", "GST_PLUGIN_SYSTEM_PATH"):
            found = self.assert_mended("other", **{variable: other})
            self.assertEqual(found["plugin"]["found-file"], f"{other}/libgstclvideo.so")

    def test_tells_another_library_under_its_own_plugin(self) -> None:
        other = self.copy_plugin("other")
        found = self.assert_mended("other", GST_PLUGIN_PATH=self.plugins, LD_LIBRARY_PATH=other)
        self.assertIn(f"{other}/{LIBRARY}", found["advice"][-1])

    def test_notices_a_damaged_library_that_the_registry_does_not(self) -> None:
        self.assertEqual(self.search(GST_PLUGIN_PATH=self.plugins)["plugin"]["status"], "found")
        os.truncate(f"{self.plugins}/{LIBRARY}", 0)
        found = self.search(GST_PLUGIN_PATH=self.plugins)
        self.assertEqual(found["plugin"]["status"], "broken")
        self.assertIn(LIBRARY, found["advice"][-1])

    def test_lifts_a_blacklisting_that_outlived_its_cause(self) -> None:
        os.truncate(f"{self.plugins}/{LIBRARY}", 0)
        self.assertEqual(self.search(GST_PLUGIN_PATH=self.plugins)["plugin"]["status"], "broken")
        shutil.copy(f"{os.path.dirname(PLUGIN)}/{LIBRARY}", self.plugins)
        self.assert_mended("missing", GST_PLUGIN_PATH=self.plugins)

    def test_says_so_when_its_plugin_is_gone(self) -> None:
        for file in glob.glob(f"{self.plugins}/*"):
            os.remove(file)
        found = self.search()
        self.assertEqual(found["plugin"]["status"], "broken")
        self.assertIn("is not there", found["advice"][-1])


if __name__ == "__main__":
    main()
