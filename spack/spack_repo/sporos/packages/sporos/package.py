# Spack is not a package that pip installs, so mypy cannot see its modules, base classes or decorators.
# mypy: disable-error-code="import-not-found, misc, untyped-decorator"
from __future__ import annotations

from pathlib import Path

from spack.package import (
    Executable,
    cache_extra_test_sources,
    conflicts,
    depends_on,
    get_cmake_prefix_path,
    license,
    run_after,
    variant,
    version,
    when,
)
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage

COMPONENTS = {"kokkos": "kokkos", "kokkos-kernels": "kokkos_kernels", "openvdb": "openvdb", "mpi": "mpi"}  # By variant.
APPLICATION = "unit_test/package/application"


class Sporos(CMakePackage, CudaPackage):
    """A C++20 performance-portability layer in the Kokkos style, whose parallel_for
    also runs over hierarchical sparse grids."""

    # The clone that holds this recipe.
    git = Path(__file__).resolve().parents[5].as_uri()
    test_requires_compiler = True

    license("Apache-2.0")

    version("main", branch="main")

    variant("shared", default=True, description="Build shared libraries")
    variant("openmp", default=True, description="Build the OpenMP back end")
    variant("kokkos", default=False, description="Build Sporos::kokkos")
    variant("kokkos-kernels", default=False, description="Build Sporos::kokkos_kernels")
    variant("openvdb", default=False, description="Build Sporos::openvdb, for .vdb files")
    variant("mpi", default=False, description="Build Sporos::mpi, for grids spread over ranks")
    variant("examples", default=False, description="Install the examples in libexec/sporos")
    variant("benchmarks", default=False, description="Install the benchmarks in libexec/sporos")

    depends_on("cxx", type="build")
    depends_on("cmake@4.4:", type="build")
    depends_on("kokkos", when="+kokkos")
    depends_on("kokkos-kernels", when="+kokkos-kernels")
    depends_on("openvdb@10:", when="+openvdb")
    depends_on("mpi", when="+mpi")
    depends_on("benchmark", when="+benchmarks")

    with when("+examples"):
        depends_on("assimp")
        depends_on("libpng")
        depends_on("cli11", type="build")
        depends_on("nlohmann-json", type="build")

    # Kokkos gets the back ends that Sporos has.
    with when("+kokkos"):
        depends_on("kokkos+openmp", when="+openmp")
        depends_on("kokkos+cuda", when="+cuda")
        # Kokkos 5 always has lambdas, and no such variant.
        depends_on("kokkos+cuda_lambda", when="+cuda ^kokkos@:4")
        conflicts("^kokkos~wrapper~cmake_lang", when="+cuda %cxx=gcc", msg="GCC alone cannot build Kokkos for Cuda")
    with when("+kokkos-kernels"):
        depends_on("kokkos-kernels+openmp", when="+openmp")
        depends_on("kokkos-kernels+cuda", when="+cuda")
    conflicts("+kokkos-kernels", when="~kokkos", msg="+kokkos-kernels needs +kokkos")

    depends_on("cuda@12.5:", when="+cuda")
    conflicts("cuda_arch=none", when="+cuda", msg="+cuda needs a cuda_arch")
    for arch in CudaPackage.cuda_arch_values:
        if int(arch.rstrip("af")) < 75:
            conflicts(f"cuda_arch={arch}", msg="Sporos needs cuda_arch=75 or newer")
        else:
            depends_on(f"kokkos cuda_arch={arch}", when=f"+kokkos cuda_arch={arch}")
            depends_on(f"kokkos-kernels cuda_arch={arch}", when=f"+kokkos-kernels cuda_arch={arch}")

    conflicts("%cxx=gcc@:15", when="~cuda", msg="Sporos needs GCC 16 or newer")
    conflicts("%cxx=gcc@:11", when="+cuda", msg="With Cuda, Sporos needs GCC 12 or newer")
    conflicts("platform=darwin", msg="Sporos runs on Linux only")
    conflicts("platform=windows", msg="Sporos runs on Linux only")

    def cmake_args(self) -> list[str]:
        variants = ["openmp", "cuda", "examples", "benchmarks", *COMPONENTS]
        options = [self.define_from_variant(f"Sporos_ENABLE_{v.upper().replace('-', '_')}", v) for v in variants]
        return [self.define_from_variant("BUILD_SHARED_LIBS", "shared"), *options, *self.toolchain_args()]

    def toolchain_args(self) -> list[str]:
        """What the library and an application of it must agree on."""
        args = []
        if self.spec.satisfies("+cuda"):
            args.append(self.define("CMAKE_CUDA_COMPILER", self.spec["cuda"].prefix.bin.nvcc))
            args.append(self.define("CMAKE_CUDA_HOST_COMPILER", self["cxx"].cxx))
            args.append(self.define("CMAKE_CUDA_ARCHITECTURES", self.spec.variants["cuda_arch"].value))
        if self.spec.satisfies("+mpi"):
            args.append(self.define("MPI_HOME", self.spec["mpi"].prefix))
        return args

    @run_after("install")
    def install_programs_and_test_sources(self) -> None:
        self.spec["cmake"].command("--install", self.build_directory, "--component", "programs")
        cache_extra_test_sources(self, APPLICATION)

    def check(self) -> None:
        """The build-time test, on a trial install. The unit tests take many times longer to compile than Sporos."""
        trial = Path(self.build_directory, "trial")
        self.spec["cmake"].command("--install", self.build_directory, "--prefix", str(trial))
        self.run_application(Path(self.stage.source_path, APPLICATION), trial, trial / "application")

    def test_application(self) -> None:
        """build and run a sparse job, and a program for each component"""
        source = Path(self.test_suite.current_test_cache_dir, APPLICATION)
        self.run_application(source, Path(self.prefix), source / "build")

    def run_application(self, source: Path, sporos_root: Path, build: Path) -> None:
        components = [name for v, name in COMPONENTS.items() if self.spec.satisfies(f"+{v}")]
        args = [
            self.define("Sporos_ROOT", sporos_root),
            self.define("COMPONENTS", components),
            self.define("CMAKE_PREFIX_PATH", get_cmake_prefix_path(self)),
        ]
        self.spec["cmake"].command("-S", str(source), "-B", str(build), *args, *self.toolchain_args())
        self.spec["cmake"].command("--build", str(build))
        ctest = Executable(self.spec["cmake"].prefix.bin.ctest)
        ctest("--test-dir", str(build), "--verbose", "--no-tests=error")
