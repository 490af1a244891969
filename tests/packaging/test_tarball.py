"""The tarball installs, without CUDA."""

from installing import InstalledTest, clone, install, must


class Tarball(InstalledTest):
    def test_it_installs_and_works_without_cuda(self):
        source = clone(self.folder)
        must(source, "meson", "setup", "build", "-Dcuda=disabled")
        must(source, "meson", "dist", "-C", "build", "--no-tests")
        [tarball] = source.glob("build/meson-dist/*.tar.xz")
        must(source, "tar", "xf", tarball)
        unpacked = source / tarball.name.removesuffix(".tar.xz")
        self.prefix = install(unpacked, self.folder, "-Dcuda=disabled")

        self.use_the_command()
        self.assertEqual(self.execute("pkg-config", "--variable=backend", "cuvette").out, "cpu\n")
        self.build_with_the_manuals_line("g++")
        self.assertEqual(self.execute("./a.out").out, "verified\n")
