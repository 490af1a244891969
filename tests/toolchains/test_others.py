"""The newest g++ and the oldest CUDA, from conda-forge, which are installed into .tools."""

import shutil

from command import BUILD, ROOT, Test, cuvette, execute

HEADERS = sorted(ROOT.glob("core/*/include"))
# They wrap parts of the toolkit.
FOR_NVCC_ALONE = {"cublas.cuh", "tensor_map.cuh", "thrust.cuh"}


class Others(Test):
    def install(self, name, *packages):
        conda = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
        if not conda:
            self.skipTest("none of micromamba, mamba and conda is installed")
        prefix = ROOT / ".tools" / name
        if not (prefix / "bin").exists():
            channel = ["--override-channels", "-c", "conda-forge"]
            self.succeeds(execute([conda, "create", "-q", "-y", "-p", prefix, *channel, *packages]))
        return prefix / "bin"

    def test_the_newest_gxx_compiles_the_public_headers_and_checks_experiments(self):
        compiler = self.install("newest-gxx", "gxx") / "g++"
        version = execute([compiler, "-dumpfullversion"]).out.strip()
        self.assertGreaterEqual(int(version.split(".")[0]), 15)
        flags = ["-std=c++20", "-fsyntax-only", "-Wall", "-Wextra", "-Werror"]
        flags += [f"-I{folder}" for folder in HEADERS]
        for folder in HEADERS:
            for header in [*folder.glob("*.h"), *folder.glob("cuvette/*.*")]:
                if header.name not in FOR_NVCC_ALONE:
                    (self.folder / "alone.cpp").write_text(f'#include "{header}"')
                    self.succeeds(execute([compiler, *flags, self.folder / "alone.cpp"]))

        env = {"CUVETTE_CXX": str(compiler), "CUVETTE_CACHE": str(self.folder)}
        files = [ROOT / "tests/compatibility/release1.cu", ROOT / "experiments/matmul.cu"]
        run = self.succeeds(cuvette("run", *files, "--backend", "cpu", "--json", "-", env=env))
        self.assertIn(f"g++ {version}", run.out)
        self.assertIn('"status":"ok"', run.out)
        faulty = ROOT / "tests/packaging/split_barrier_bad.cu"
        run = cuvette("check", faulty, "--backend", "cpu", env=env)
        self.assertIn(f" at {faulty}:29, ", run.out)
        self.assertIn(f" at {faulty}:32\n", run.out)

    def test_cuda_12_0_builds_the_gpu_backend_and_a_worker(self):
        nvcc = self.install("cuda-12.0", "cuda-version=12.0", "cuda-nvcc") / "nvcc"
        (self.folder / "kernels").mkdir()
        with_call = ["tests/fixtures/called.cu", "tests/fixtures/existing.cuh"]
        for name in ["tests/compatibility/release1.cu", "experiments/laplace3d.cu", *with_call]:
            shutil.copy(ROOT / name, self.folder / "kernels")
        # Beside the usual build folder, so that a compiler cache serves all but the backend.
        build = BUILD.with_name(BUILD.name + "-cuda-12.0")
        self.addCleanup(shutil.rmtree, build, ignore_errors=True)
        options = ["-Dcuda=enabled", f"-Dnvcc={nvcc}", "-Dgpu_architectures=90a", "-Dwerror=true"]
        options += [f"-Dexperiments={self.folder}/kernels"]
        run = self.succeeds(execute(["meson", "setup", build, ROOT, *options]))
        self.assertIn("CUDA 12.0", run.out)
        ninja = ["ninja", "-C", build, "-j2", "apps/worker-gpu"]
        self.succeeds(execute(ninja))

        # A fault of this nvcc, which would otherwise give the field no ghost cells.
        gap = self.folder / "kernels/laplace3d.cu"
        gap.write_text(gap.read_text().replace(".components = 1, ", ""))
        self.assertRegex(execute(ninja).out, "nvcc 12.0 drops .* ghost_layers")
