"""gst-clvideo-info --self-test, on a sound driver and on faulty ones."""

from typing import Any

from running import FAULTY_LAYER, ToolTest, main, report, run


def with_faults(faults: str) -> dict[str, str]:
    return {"OPENCL_LAYERS": FAULTY_LAYER, "CLVIDEO_FAULTS": faults}


def checks_on(path: str, found: Any) -> dict[str, Any]:
    return {check["name"]: check for check in found["self-test"]["checks"] if check["path"] == path}


class SelfTestTest(ToolTest):
    def test_passes_each_kind_of_work_on_every_path(self) -> None:
        found = report("--self-test", "--device=auto")
        self.assertTrue(found["self-test"]["passed"], found)
        for path, proof in found["devices"][0]["paths"].items():
            checks = checks_on(path, found)
            for work in ("shrink", "enlarge", "blur", "region", "convert"):
                self.assertIn(work, " ".join(checks))
            for check in checks.values():
                self.assertEqual(check["status"], proof["status"], check)
                if check["status"] == "works":
                    # Whole codes cannot all be nearer than this to exact values.
                    self.assertGreater(check["largest-error"], 0.4, check)
                    self.assertLessEqual(check["largest-error"], check["limit"], check)

    def test_every_check_notices_wrong_pixels(self) -> None:
        faults = "skips:resample skips:sample skips:slide"
        found = report("--self-test", "--device=auto", **with_faults(faults))
        self.assertTrue(found["works"], "the proof of each path only copies")
        self.assertFalse(found["self-test"]["passed"])
        tried = [c for c in found["self-test"]["checks"] if c["status"] != "unsupported"]
        self.assertGreater(len(tried), 10)
        for check in tried:
            self.assertEqual(check["status"], "fails", check)
            self.assertGreater(check["largest-error"], check["limit"], check)
            self.assertRegex(check["reason"], r"\d+ of \d+ samples are wrong")

    def test_names_what_went_wrong_and_outlives_a_crash_and_a_hang(self) -> None:
        faults = "skips:cover crashes:convert_color hangs:sample"
        status, words = run("--self-test", "--device=auto", **with_faults(faults))
        self.assertEqual(status, 1)
        self.assertRegex(words, r"shrink RGBx .* works 0\.\d\d\n")
        self.assertRegex(words, r"blur at sigma 2 .* works 0\.\d\d\n")
        self.assertRegex(words, r"elliptical region .* FAILS \d+\.\d\d\n")
        self.assertRegex(words, r"buffer, elliptical region: \d+ of \d+ samples are wrong")
        self.assertIn("buffer, convert NV12 to RGBx: It crashed: Segmentation fault", words)
        self.assertRegex(words, r"image, .*: It hung")
        self.assertEqual(words.count("It hung"), 1)
        for fact in ("clvideo", "gstreamer", "system", "driver", "limits", "extensions"):
            self.assertRegex(words, rf"\n{fact}: \S")
        self.assertIn(f"OPENCL_LAYERS={FAULTY_LAYER}", words)
        self.assertIn("bug report", words)
        self.assertRegex(words, r"fails its self-test on device \d+\.\n$")

    def test_does_not_pass_with_no_device(self) -> None:
        found = report("--self-test", OCL_ICD_VENDORS=self.folder)
        self.assertFalse(found["self-test"]["passed"])
        self.assertIn("GStreamer 1.", found["self-test"]["circumstances"]["gstreamer"])


if __name__ == "__main__":
    main()
