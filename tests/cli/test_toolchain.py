"""Finding a toolkit, a compiler that it takes, and architectures, on made-up installations."""

import re
import shutil

from command import BUILD, ROOT, Test, execute, has_toolkit

NVCC = """#!/bin/sh
case "$*" in
  --version) echo "Cuda compilation tools, release {version}, V{version}.1" ;;
  --list-gpu-arch) printf 'compute_%s\\n' 75 80 86 90 ;;
  *) cat >&2 <<'PLAN'
#$ TOP={top}
#$ INCLUDES={includes}
#$ LIBRARIES= "-L{top}/{searched}/stubs" "-L{top}/{searched}"
PLAN
esac
"""
# Where TOP lies, the folders below it of headers and libraries, that which nvcc names for the
# latter, and those of CUPTI.
LAYOUTS = {
    "installer": (".", "include", "lib64", "lib64", "extras/CUPTI/include", "extras/CUPTI/lib64"),
    "conda": ("targets/x86_64-linux", "include", "lib", "lib", "include", "lib"),
    "wheels": (".", "include", "lib", "lib64", "include", "lib"),
    "distribution": (".", "include", "lib/arch", "lib/arch", "include", "lib/arch"),
}


class Toolchain(Test):
    def program(self, path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)
        return path

    def toolkit(self, layout="installer", version="12.4", newest_gxx=99):
        below, include, lib, searched, cupti_include, cupti = LAYOUTS[layout]
        top = (self.folder / layout / below).resolve()
        for name in [
            f"{include}/cuda_runtime_api.h",
            f"{lib}/libcudart_static.a",
            f"{cupti_include}/cupti_activity.h",
            f"{cupti}/libcupti.so.12",
        ]:
            self.program(top / name, "")
        test = f"#if __GNUC__ > {newest_gxx} && !defined(OLDER)\n#error\n#endif\n"
        self.program(top / include / "crt/host_config.h", test)
        includes = "" if layout == "distribution" else f'"-I{top}/{include}"'
        text = NVCC.format(version=version, top=top, includes=includes, searched=searched)
        return self.program(self.folder / layout / "bin/nvcc", text)

    def find(self, nvcc, architectures="80", gpu="", **env):
        self.program(self.folder / "bin/nvidia-smi", f"#!/bin/sh\necho {gpu}")
        env |= {
            "CUVETTE_NVCC": str(nvcc),
            "CUVETTE_ARCHITECTURES": architectures,
            "PATH": f"{self.folder}/bin:{shutil.which('g++').rsplit('/', 1)[0]}:/usr/bin:/bin",
        }
        return execute([ROOT / "scripts/build/find-toolchain", "gpu"], env)

    def findings(self, *arguments, **env):
        lines = self.succeeds(self.find(*arguments, **env)).out.splitlines()
        return dict(line.split("=", 1) for line in lines)

    def test_each_layout_is_understood(self):
        for layout, (below, include, lib, _, _, cupti) in LAYOUTS.items():
            found = self.findings(self.toolkit(layout))
            top = (self.folder / layout / below).resolve()
            expected = {"include": top / include, "libraries": top / lib, "cupti": top / cupti}
            for key, path in expected.items():
                self.assertEqual(found[key], str(path), layout)

    def test_a_toolkit_that_cannot_be_used_comes_with_the_reason(self):
        for reason, nvcc in {
            "needs 12.0 or later": lambda: self.toolkit(version="11.8"),
            "install g++-11": lambda: self.toolkit(newest_gxx=11),
            "does not run": lambda: "/bin/false",
        }.items():
            run = self.find(nvcc())
            self.assertEqual(run.status, 4)
            self.assertIn(reason, run.out)

    def test_so_does_an_incomplete_one(self):
        nvcc = self.toolkit()
        (self.folder / "installer/include/crt/host_config.h").unlink()
        run = self.find(nvcc)
        self.assertEqual((run.status, "lacks" in run.out), (4, True))

    def test_a_compiler_that_nvcc_takes_is_found(self):
        wrapper = f'#!/bin/sh\nexec {shutil.which("g++")} -DOLDER "$@"'
        older = self.program(self.folder / "bin/g++-13", wrapper)
        found = self.findings(self.toolkit(newest_gxx=11))
        self.assertEqual(found["host"], str(older))
        self.assertNotEqual(found["cxx"], str(older))

    def test_a_default_compiler_that_is_too_old_is_passed_over_or_named(self):
        real = shutil.which("g++")
        old = self.program(self.folder / "bin/g++", f'#!/bin/sh\nexec {real} -w -D__GNUC__=11 "$@"')
        newer = self.program(self.folder / "bin/g++-16", f'#!/bin/sh\nexec {real} "$@"')
        self.assertEqual(self.findings(self.toolkit())["cxx"], str(newer))
        run = self.find(self.toolkit(), CUVETTE_CXX=str(old))
        self.assertEqual(run.status, 2)
        self.assertIn("g++-12", run.out)

    def codes(self, architectures, gpu=""):
        return re.findall(
            r",code=(\w+)", self.findings(self.toolkit(), architectures, gpu)["gencode"]
        )

    def test_hopper_gets_its_own_instructions_and_no_plain_pass(self):
        self.assertEqual(self.codes("auto", gpu="9.0"), ["sm_90a", "compute_90a"])
        self.assertEqual(self.codes("90"), ["sm_90", "compute_90"])
        self.assertEqual(self.codes("auto"), ["sm_80", "sm_90a", "compute_80", "compute_90a"])

    def test_architectures_that_nvcc_does_not_know(self):
        self.assertEqual(self.codes("auto", gpu="12.0"), ["compute_90"])
        self.assertEqual(self.codes("60,86"), ["sm_86", "compute_86"])
        too_old = self.find(self.toolkit(), "auto", gpu="7.0")
        self.assertEqual(too_old.status, 4)
        self.assertIn("sm_75 and later", too_old.out)
        self.assertEqual(self.find(self.toolkit(), "volta").status, 2)

    def test_the_librarys_own_kernels_run_from_turing_on(self):
        planned = self.findings(self.toolkit(), "90")["library_gencode"]
        codes = re.findall(r",code=(\w+)", planned)
        self.assertEqual(codes, ["compute_75", "sm_75", "sm_80", "sm_90"])

    def test_the_built_library_holds_them(self):
        if not has_toolkit() or not shutil.which("cuobjdump"):
            self.skipTest("no CUDA toolkit, or it lacks cuobjdump")
        kernels = BUILD / "core/cuda/kernels.o"
        self.assertIn("sm_75", execute(["cuobjdump", "--list-ptx", kernels]).out)
        self.assertIn("sm_75", execute(["cuobjdump", "--list-elf", kernels]).out)


class Awk(Test):
    def test_no_program_is_read_from_a_file(self):
        """The mawk of Ubuntu 24.04 spoils a long one, and only on some runs."""
        scripts = [path for path in (ROOT / "scripts").rglob("*") if not path.suffix]
        texts = {path.name: path.read_text() for path in scripts if path.is_file()}
        self.assertIn("awk ", texts["compile-kernels"])
        self.assertEqual([name for name, text in texts.items() if "awk -f" in text], [])
