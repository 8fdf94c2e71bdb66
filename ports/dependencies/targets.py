"""The platforms, and the tools that compile for each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    cc: str
    cxx: str
    ar: str
    cmake: str  # the command that configures a CMake project
    flags: str = "-O2"


MINGW = "x86_64-w64-mingw32"
APPLE = "--target=aarch64-macos"

TARGETS = {
    "windows": Target(
        cc=f"{MINGW}-gcc-posix",
        cxx=f"{MINGW}-g++-posix",
        ar=f"{MINGW}-ar",
        cmake="cmake -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=x86_64"
        f" -DCMAKE_C_COMPILER={MINGW}-gcc-posix -DCMAKE_RC_COMPILER={MINGW}-windres",
    ),
    "wasm": Target(cc="emcc", cxx="em++", ar="emar", cmake="emcmake cmake"),
    # Not optimised, since this only checks that meshkiln compiles and links.
    "macos": Target(
        cc=f"zig cc {APPLE}",
        cxx=f"zig c++ {APPLE}",
        ar="llvm-ar --format=darwin",
        cmake="cmake -DCMAKE_SYSTEM_NAME=Generic -DCMAKE_SYSTEM_PROCESSOR=arm64"
        f" -DCMAKE_C_COMPILER=zig;cc;{APPLE} -DCMAKE_AR=/usr/bin/llvm-ar"
        " -DCMAKE_RANLIB=/usr/bin/llvm-ranlib -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY",
        # zlib and libpng take TARGET_OS_MAC for the Mac OS of the 1990s.
        flags="-O0 -g0 -fno-sanitize=undefined -fno-define-target-os-macros",
    ),
}
