"""gst-clvideo-info's survey of devices, and its options."""

import os
import shutil

from running import FAULTY_LAYER, MOCK_NVIDIA, ToolTest, main, report, run


class InfoTest(ToolTest):
    def with_mock_nvidia(self) -> dict[str, str]:
        """Variables under which the only drivers are those in the folder."""
        shutil.copy(MOCK_NVIDIA, f"{self.folder}/libnvidia-opencl.so.1")
        path = f"{self.folder}:{os.environ.get('LD_LIBRARY_PATH', '')}"
        return {
            "OCL_ICD_VENDORS": self.folder,
            "LD_LIBRARY_PATH": path.rstrip(":"),
        }

    def test_proves_every_path_that_the_device_has(self) -> None:
        found = report()
        self.assertTrue(found["works"])
        device = found["devices"][found["chosen-device"]]
        has = {"svm": device["svm"] != "none", "image": device["images"]}
        for name in ("svm", "image", "buffer"):
            status = "works" if has.get(name, True) else "unsupported"
            self.assertEqual(device["paths"][name]["status"], status)
        best = "image" if device["kind"] == "discrete" else "svm"
        self.assertEqual(device["auto-path"], best if has[best] else "buffer")
        self.assertIsNone(device["fastest-path"])
        self.assertIsNone(found["self-test"])

        status_code, words = run("--device", "auto")
        self.assertEqual(status_code, 0)
        self.assertIn(f"0: {device['name']}", words)
        self.assertIn(f"kind: {device['kind']}", words)
        self.assertIn(f"auto takes {device['auto-path']}", words)
        self.assertRegex(words, r"buffer +works")

    def test_lists_the_features_that_were_built(self) -> None:
        built = os.environ["CLVIDEO_FEATURES"].split()
        self.assertEqual(report(OCL_ICD_VENDORS=self.folder)["features"], built)
        _, words = run(OCL_ICD_VENDORS=self.folder)
        self.assertIn(f"features in this build: {' '.join(built) or 'none'}\n", words)

    def test_bench_names_the_path_with_the_highest_figure(self) -> None:
        (device,) = report("--bench", "--device=auto")["devices"]
        speeds = {
            name: path["frames-per-second"]
            for name, path in device["paths"].items()
            if path["status"] != "unsupported"
        }
        self.assertGreater(min(speeds.values()), 0)
        self.assertEqual(speeds[device["fastest-path"]], max(speeds.values()))

    def test_catches_a_driver_that_stops_running_kernels(self) -> None:
        found = report("--device=auto", OPENCL_LAYERS=FAULTY_LAYER, CLVIDEO_FAULTS="tires")
        self.assertFalse(found["works"])
        paths = found["devices"][0]["paths"].values()
        tried = [path for path in paths if path["status"] != "unsupported"]
        self.assertIn("wrong in round 5", tried[0]["reason"])
        self.assertEqual({path["status"] for path in tried}, {"fails"})
        self.assertIn("No path works", found["advice"][-1])

    def test_names_the_package_when_there_is_no_driver(self) -> None:
        status, words = run(OCL_ICD_VENDORS=self.folder)
        self.assertEqual(status, 1)
        self.assertIn("pocl-opencl-icd", words)
        found = report(OCL_ICD_VENDORS=self.folder)
        self.assertEqual(found["devices"], [])
        self.assertIn("pocl-opencl-icd", found["advice"][0])

    def test_notices_nvidias_library_when_it_is_not_registered(self) -> None:
        found = report(**self.with_mock_nvidia())
        self.assertIn("/etc/OpenCL/vendors/nvidia.icd", found["advice"][0])

    def test_notices_it_beside_a_cpu_driver_too(self) -> None:
        shutil.copy("/etc/OpenCL/vendors/pocl.icd", self.folder)
        found = report("--device=cpu", **self.with_mock_nvidia())
        self.assertTrue(found["works"])
        self.assertIn("/etc/OpenCL/vendors/nvidia.icd", found["advice"][0])

    def test_lists_the_devices_when_none_matches(self) -> None:
        # The name comes back in the advice, so JSON has to escape it.
        found = report(GST_CLVIDEO_DEVICE='a"b\\c\n\x01\udcff')
        self.assertIsNone(found["chosen-device"])
        self.assertIn('a"b\\c\n\x01\ufffd', found["advice"][-1])
        self.assertIn("The devices are 0: ", found["advice"][-1])

    def test_refuses_unknown_arguments(self) -> None:
        for argument in ("--frobnicate", "stray"):
            status, words = run(argument)
            self.assertEqual(status, 2)
            self.assertIn(argument, words)
            self.assertIn("--help", words)


if __name__ == "__main__":
    main()
