"""For tests that give the command a .cu file by its path."""

from collections.abc import Mapping

from command import Run, Test, cuvette

SAYS = """
#include <cuvette/experiment.cuh>
#include "value.h"
struct says : cuvette::experiment<says> {
  says() { std::printf("value %d\\n", VALUE); }
  __device__ static void kernel() {}
};
"""


class ByPathTest(Test):
    """Runs in its own folder, with its own cache."""

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text)

    def environment(self) -> dict[str, str]:
        return {"CUVETTE_CACHE": str(self.folder / "the cache")}

    def cuvette(self, *words: object, env: Mapping[str, str] | None = None) -> Run:
        return cuvette(*words, cwd=self.folder, env=self.environment() | dict(env or {}))

    def says(self, *words: object, env: Mapping[str, str] | None = None) -> tuple[str, bool]:
        """Runs says.cu. Returns what it printed, and whether it had to be built."""
        start = ["run", "says.cu", "--backend", self.backend, "--no-predict"]
        run = self.succeeds(self.cuvette(*start, *words, env=env))
        return run.out.splitlines()[0], "building" in run.err
