"""gst-clvideo-info's advice for a GPU that Linux sees and OpenCL does not."""

import grp
import os
import pathlib
import shutil

from running import TOOL, ToolTest, main, report

PACKAGES = ("intel-opencl-icd", "radeonsi", "panfrost", "libnvidia-compute")


class DriverAdviceTest(ToolTest):
    def add_gpu(self, kernel_driver: str) -> pathlib.Path:
        root = pathlib.Path(self.folder, kernel_driver)
        device = root / "sys/class/drm/renderD128/device"
        device.mkdir(parents=True)
        (device / "driver").symlink_to(f"../../../bus/pci/drivers/{kernel_driver}")
        (root / "dev/dri").mkdir(parents=True)
        node = root / "dev/dri/renderD128"
        node.touch()
        return node

    def advice(self, kernel_driver: str, **variables: str) -> str:
        # Root may open any file, until it gives that up.
        as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
        found = report(
            f"--machine-root={self.folder}/{kernel_driver}",
            command=[*as_user, TOOL],
            OCL_ICD_VENDORS=self.folder,
            **variables,
        )
        return "\n".join(found["advice"])

    def test_names_only_the_driver_of_the_gpu_that_is_there(self) -> None:
        for kernel_driver, cure in (
            ("i915", "install intel-opencl-icd"),
            ("xe", "install intel-opencl-icd"),
            ("amdgpu", "RUSTICL_ENABLE=radeonsi. Debian 12's Mesa cannot"),
            ("panfrost", "RUSTICL_ENABLE=panfrost"),
        ):
            self.add_gpu(kernel_driver)
            advice = self.advice(kernel_driver)
            self.assertIn(cure, advice)
            self.assertEqual(sum(name in advice for name in PACKAGES), 1, advice)
            self.assertNotIn("cannot be opened", advice)

    def test_names_every_driver_when_it_sees_neither_gpu_nor_device(self) -> None:
        advice = self.advice("absent")
        for name in (*PACKAGES[:3], "NVIDIA", "pocl-opencl-icd"):
            self.assertIn(name, advice)

    def test_advises_beside_a_cpu_driver_only_if_there_is_a_gpu(self) -> None:
        shutil.copy("/etc/OpenCL/vendors/pocl.icd", self.folder)
        self.assertNotIn("GPU", self.advice("absent"))
        self.add_gpu("amdgpu")
        self.assertIn("RUSTICL_ENABLE=radeonsi", self.advice("amdgpu"))

    def test_gives_none_once_a_gpu_works(self) -> None:
        # Oclgrind passes for one.
        pathlib.Path(self.folder, "gpu.icd").write_text("/usr/lib/oclgrind/liboclgrind-rt-icd.so")
        self.add_gpu("amdgpu")
        advice = self.advice("amdgpu", GST_CLVIDEO_DEVICE="absent")
        self.assertIn("(discrete)", advice)
        self.assertNotIn("RUSTICL_ENABLE", advice)

    def test_names_the_group_of_a_node_that_may_not_be_opened(self) -> None:
        node = self.add_gpu("i915")
        if os.geteuid() == 0:
            shutil.chown(node, group="video")
        node.chmod(0)
        advice = self.advice("i915")
        self.assertIn(f"{node} cannot be opened (Permission denied)", advice)
        self.assertIn(f"--group-add {node.stat().st_gid}", advice)
        self.assertIn(f"\nsudo usermod -aG {grp.getgrgid(node.stat().st_gid).gr_name} ", advice)

    def test_tells_a_container_to_pass_the_node_in(self) -> None:
        self.add_gpu("i915").unlink()
        self.assertIn("--device /dev/dri", self.advice("i915"))


if __name__ == "__main__":
    main()
