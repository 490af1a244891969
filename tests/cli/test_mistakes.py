"""An author's usual mistakes do not compile, and the error says what to write."""

from command import BUILD, ROOT, Test, execute, has_toolkit

HEADERS = [ROOT / "core/cpu/include", *sorted(ROOT.glob("core/*/include"))]
ARGS = """
    struct args { cuvette::span<float> x; };
    __device__ static void kernel(args) {}"""
ARGUMENTS = """
    static args arguments(cuvette::workspace& memory, std::size_t n) {
      return {memory.output<float>("x", n)};
    }"""
WORKING = ARGS + ARGUMENTS

# The members of an experiment, and what the error must say.
MEMBERS = [
    ("", "has no kernel"),
    (ARGS, "an experiment with 'args' needs"),
    (WORKING + "int block_size() { return 1; }", "did you mean 'blocksize'"),
    (WORKING + "static void refrence(args) {}", "did you mean 'reference'"),
    (WORKING + "int blocksize(float*) { return 1; }", "'blocksize' must be"),
    (WORKING + "void repetitions() {}", "'repetitions' must be"),
    (
        WORKING + "struct v { static int flops(); }; using variants = cuvette::variants<v>;",
        "belong to the experiment",
    ),
    (WORKING + 'cuvette::architecture needs{"80"};', "'needs' must be: static constexpr"),
    (WORKING + "static void check(args) {}", "'check' must be"),
    (WORKING + "private: void setup() {}", "'setup' must be a public function"),
    (
        WORKING + "struct v { static void run(args) {} }; using variants = cuvette::variants<v>;",
        "'run' must",
    ),
    (WORKING + "struct v {}; using variant = cuvette::variants<v>;", "did you mean 'variants'"),
    (WORKING.replace("x; }", "x; std::vector<int> y; }"), "must be trivially copyable"),
    (WORKING.replace('"x", n', '"x", n, cuvette::uniform{0, 1}'), "an output has no initial data"),
]

KERNEL = "__global__ void scale(float* y, const float* x, int n) {}"
CALLING = """
    struct params { cuvette::size_axis n{.gpu = 8}; std::string file; };
    struct args { cuvette::span<const float> x; cuvette::span<float> y; cuvette::span<int> z; };
    static args arguments(cuvette::workspace& m, params p) {
      const cuvette::tensor_file file{p.file};
      return {m.input<float>("x", file), m.output<float>("y", p.n), m.output<int>("z", p.n)};
    }
    static cuvette::kernel_call call(args a) { return {scale, a.y, a.x, 1}; }
    using reference_variant = cuvette::baseline;"""

# What is changed in CALLING, and what the error must say.
CALLS = [
    ("a.x, 1}", "a.x}", "too few arguments"),
    ("a.x, 1}", "a.x, 1, 2}", "too many arguments"),
    ("a.y, a.x", "a.x, a.y", "through a pointer that is not const"),
    ("a.y, a.x", "a.z, a.x", "does not fit the kernel's parameter"),
    ("a.x, 1}", "1, a.x}", "does not fit the kernel's parameter"),
    ("call(args a) {", "call(args a, float*) {", "'call' must be"),
    ("using ref", "__device__ static void kernel(args) {} using ref", "one of 'call', 'kernel'"),
    ("= cuvette::baseline", "= int", "'reference_variant' must be one variant's tag"),
    ("= cuvette::baseline", "= cuvette::variants<cuvette::baseline>", "one variant's tag"),
    ("std::string file", "const char* file", "a cuvette::size_axis or a std::string"),
    ('"x", file', '"x", "x.npy"', "or a cuvette::tensor_file"),
    ('"x", file', '"x", file, cuvette::uniform{0, 1}', "takes no other data"),
    ('"y", p.n', '"y", file, file', "takes one tensor_file"),
]

LIBRARY = """
#include <cuvette/buffer.hpp>
#include <cuvette/for_each.cuh>
#include <cuvette/kernel_template.hpp>
#include <vector>
__global__ void scale(cuvette::span<float>, float) {}
__global__ void by_owner(std::vector<float>) {}
template <class T> using signature = void(T);
extern const cuvette::kernel_template<signature, float, double> family;
struct owner {
  cuvette::buffer<float> x;
  cuvette::buffer<int> integers;
  __device__ void step(std::int64_t) {}
  struct view { __device__ void look(std::int64_t) const {} };
  void use() { [[maybe_unused]] const auto k = cuvette::make_kernel(scale); %s; }
};
"""
STATEMENTS = [
    ("k(x)", "too few arguments"),
    ("k(x, 1.0F, 2)", "too many arguments"),
    ("k.add_param(x).add_param(1.0F).add_param(1)()", "too many arguments"),
    ("k(x, 0.5)", "which is a float; write 0.5F"),
    ("k(integers, 1.0F)", "does not fit the kernel's parameter"),
    ("k.add_param(1.0F)(1.0F)", "does not fit the kernel's parameter"),
    ("cuvette::make_kernel(by_owner)", "must be trivially copyable"),
    ("family.get<int>()", r"(?s)float, double.*not compiled for T"),
    ("cuvette::for_each<&owner::step>({1}, {}, this)", "takes no pointers"),
    ("cuvette::for_each<&owner::step>({1}, {}, *this)", "an owner cannot be copied"),
    (
        "cuvette::for_each({1}, {}, [this] __device__(std::int64_t i) { step(i); })",
        "capture nothing",
    ),
    ("cuvette::for_each<&view::look>({1}, {}, view{})", "drop the const"),
    ("cuvette::buffer<float> copy = x", "deleted"),
]


# A mistake on line 5 of an experiment, and how the first error begins.
PLACED = [
    ("int x = y;", "('y' was not declared|identifier .y. is undefined)"),
    ("int block_size() { return 1; }", "cuvette: .*did you mean 'blocksize'"),
    ("struct v { static void run(args) {} };", "cuvette: 'run' must"),
    ('void g(cuvette::workspace& m) { m.input<int>("x", 0.5); }', "cuvette: a size is"),
]


def experiment(members, name="mine"):
    return f"""#include <cuvette/experiment.cuh>
        #include <vector>
        struct {name} : cuvette::experiment<{name}> {{ {members} }};"""


class Mistakes(Test):
    def compile(self, text, kind="experiment", flavor="cpu"):
        source = self.folder / "mine.cu"
        source.write_text(text)
        words = [BUILD / "apps/compile-kernels", flavor, kind, source, self.folder / "mine.o"]
        if flavor == "cpu":
            words += ["g++", f"-I{HEADERS[0]}"]
        else:
            found = execute([BUILD / "apps/find-toolchain", "gpu"]).out.splitlines()
            tools = dict(line.split("=", 1) for line in found)
            words += [tools["nvcc"], "-ccbin", tools["host"]]
        folders = [f"-I{folder}" for folder in HEADERS if folder != HEADERS[0]]
        return execute([*words, *folders], {"LC_ALL": "C"})

    def fails(self, run, pattern):
        self.assertNotEqual(run.status, 0)
        self.assertRegex(run.err, pattern)

    def test_without_a_mistake_it_compiles(self):
        self.succeeds(self.compile(experiment(WORKING)))
        self.succeeds(self.compile(LIBRARY % "k(x, 1.0F); family.get<float>()", "library"))

    def test_in_an_experiment(self):
        for members, pattern in MEMBERS:
            with self.subTest(pattern):
                self.fails(self.compile(experiment(members)), "error: .*cuvette: .*" + pattern)

    def test_around_an_existing_kernel(self):
        self.succeeds(self.compile(KERNEL + "\n" + experiment(CALLING)))
        for right, wrong, pattern in CALLS:
            with self.subTest(wrong):
                run = self.compile(KERNEL + "\n" + experiment(CALLING.replace(right, wrong)))
                self.fails(run, rf"\A[^\n]*/mine.cu:\d+: error: cuvette: .*{pattern}")

    def leads_with_the_users_line(self, flavor):
        for mistake, pattern in PLACED:
            variants = "using variants = cuvette::variants<v>;" if "struct v" in mistake else ""
            members = f"{WORKING.replace(chr(10), ' ')}\n\n{mistake}\n{variants}"
            with self.subTest(mistake):
                run = self.compile(experiment(members), flavor=flavor)
                self.fails(run, rf"\A[^\n]*/mine.cu:5: error: {pattern}")

    def test_an_error_of_gxx_leads_with_the_users_line(self):
        self.leads_with_the_users_line("cpu")

    def test_an_error_of_nvcc_leads_with_the_users_line(self):
        if not has_toolkit():
            self.skipTest("no CUDA toolkit")
        self.leads_with_the_users_line("gpu")

    def test_a_struct_that_is_missing_or_not_global(self):
        self.fails(self.compile("struct other {};"), "must define a global struct NAME")
        nested = experiment(WORKING).replace("struct mine", "namespace n { struct mine") + "}"
        self.fails(self.compile(nested), "mine.cu:3: error: .*must define a global struct NAME")

    def test_a_misspelt_architecture(self):
        needs = 'static constexpr cuvette::architecture needs{"sm_90"};'
        self.fails(self.compile(experiment(WORKING + needs)), "must_be_like_80_or_90a")

    def test_too_much_static_shared_memory(self):
        kernel = "{ __shared__ volatile char big[50000]; big[threadIdx.x] = 1; }"
        self.fails(self.compile(experiment(WORKING.replace("{}", kernel))), "over the limit of 48")

    def test_with_the_device_library(self):
        for statement, pattern in STATEMENTS:
            with self.subTest(statement):
                self.fails(self.compile(LIBRARY % statement, "library"), pattern)
