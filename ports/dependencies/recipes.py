"""One row per library: which of its files meshkiln needs, and how they are compiled."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Recipe:
    """Lists are separated by spaces. Paths may hold wildcards, and start at the source's root."""

    name: str  # gives libNAME.a
    package: str  # Debian's source package
    module: str = ""  # the name that pkg-config knows it by
    targets: str = ""  # empty for all
    needs: str = ""  # earlier rows
    is_installed: bool = False  # `package` is an installed package of headers, and the root is /
    has_patches: bool = True  # false takes the upstream archive alone
    edits: tuple[tuple[str, str, str], ...] = ()  # a file, a text in it and its replacement
    commands: tuple[str, ...] = ()  # run by the shell before compiling; $CMAKE configures
    headers: dict[str, str] = field(default_factory=dict)  # by their folder under include/
    sources: str = ""
    flags: str = ""
    archive: str = ""  # made by `commands`, in place of `sources`
    public_flags: str = ""  # also for the code that uses it
    system_libraries: str = ""
    extra_flags: dict[str, str] = field(default_factory=dict)  # by target; $FLAGS in `commands`


def files(folder: str, names: str, extension: str = ".c") -> str:
    return " ".join(f"{folder}/{name}{extension}" for name in names.split())


# The tessellator needs only these of OpenGL's declarations, and not every platform has the header.
GL_DECLARATIONS = """
typedef void GLvoid;
typedef unsigned char GLboolean, GLubyte;
typedef unsigned GLenum;
typedef int GLint, GLsizei;
typedef float GLfloat;
typedef double GLdouble;
#define GL_FALSE 0
#define GL_TRUE 1
#define GL_LINE_LOOP 2
#define GL_TRIANGLES 4
#define GL_TRIANGLE_STRIP 5
#define GL_TRIANGLE_FAN 6
"""

# What libtiff's own configuration finds, which takes longer than compiling it.
TIFF_CONFIGURATION = r"""cd libtiff
features='CCITT_SUPPORT|LZW_SUPPORT|PACKBITS_SUPPORT|ZIP_SUPPORT|HAVE_(IEEEFP|FCNTL_H|UNISTD_H)'
defaults='STRIPCHOP_DEFAULT|DEFAULT_EXTRASAMPLE_AS_ALPHA'
for name in tif_config tiffconf; do
    sed -E -e "s/^#cmakedefine ($features|$defaults)/#define \1/" \
        -e '/^#cmakedefine/d; s/@TIFF_(U?INT[0-9]+_T)@/\L\1/; s/@TIFF_SSIZE_T@/ptrdiff_t/' \
        -e 's/@SIZEOF_SIZE_T@/__SIZEOF_SIZE_T__/; s/@STRIP_SIZE_DEFAULT@/8192/' \
        -e 's/@TIFF_MAX_DIR_COUNT@/1048576/; s/@HOST_FILLORDER@/FILLORDER_LSB2MSB/' \
        -e 's/@HOST_BIG_ENDIAN@/0/' $name.h.cmake.in >$name.h
done"""

# Draco's decoder is compiled as one file, so that its headers are parsed once.
DRACO_SOURCES = files(
    "draco", "attributes/* core/* metadata/* point_cloud/point_cloud mesh/mesh mesh/*corner_table"
    " mesh/mesh_misc_functions compression/decode compression/*/*decod*"
    " compression/point_cloud/algorithms/*decoder", ".cc")
DRACO_FEATURES = ("POINT_CLOUD_COMPRESSION MESH_COMPRESSION NORMAL_ENCODING STANDARD_EDGEBREAKER"
                  " PREDICTIVE_EDGEBREAKER BACKWARDS_COMPATIBILITY")

EPOXY_GENERATOR = "python3 src/gen_dispatch.py registry/gl.xml registry/wgl.xml"

RECIPES = [
    Recipe("fast_float", "libfast-float-dev", is_installed=True,
           headers={"fast_float": "usr/include/fast_float/*"}),
    Recipe("dragonbox", "libdragonbox-dev", is_installed=True,
           headers={"dragonbox": "usr/include/dragonbox*/dragonbox/*"}),
    Recipe("rapidjson", "rapidjson-dev", is_installed=True,
           headers={"rapidjson": "usr/include/rapidjson/*"}),
    Recipe("z", "zlib", "zlib",
           headers={".": "zlib.h zconf.h"},
           sources=files(".", "adler32 crc32 deflate inffast inflate inftrees trees zutil")),
    Recipe("minizip", "zlib", "minizip", needs="z",
           headers={"minizip": files("contrib/minizip", "unzip ioapi", ".h")},
           sources=files("contrib/minizip", "unzip ioapi")),
    Recipe("deflate", "libdeflate", "libdeflate",
           headers={".": "libdeflate.h"},
           sources="lib/*/cpu_features.c " + files(
               "lib", "adler32 crc32 deflate_compress deflate_decompress utils zlib_*")),
    Recipe("lz4", "lz4", "liblz4", headers={".": "lib/lz4.h"}, sources="lib/lz4.c"),
    Recipe("expat", "expat", "expat",
           commands=("touch expat/lib/expat_config.h",),
           headers={".": "expat/lib/expat.h expat/lib/expat_external.h"},
           sources=files("expat/lib", "xmlparse xmlrole xmltok"),
           flags="-Iexpat/lib -DBYTEORDER=1234 -DXML_DTD=1 -DXML_GE=1 -DXML_NS"
           " -DXML_CONTEXT_BYTES=1024",
           public_flags="-DXML_STATIC",
           extra_flags={"wasm": "-DXML_POOR_ENTROPY", "macos": "-DHAVE_ARC4RANDOM_BUF"}),
    Recipe("yaml", "libyaml", "yaml-0.1",
           headers={".": "include/yaml.h"},
           sources=files("src", "api parser reader scanner"),
           flags="-DYAML_VERSION_MAJOR=0 -DYAML_VERSION_MINOR=2 -DYAML_VERSION_PATCH=5"
           ' -DYAML_VERSION_STRING="0.2.5"',
           public_flags="-DYAML_DECLARE_STATIC"),
    Recipe("png", "libpng1.6", "libpng", needs="z",
           commands=("grep -vE 'define PNG.*_(WRITE|SAVE_INT)_' scripts/pnglibconf.h.prebuilt"
                     " >pnglibconf.h",),
           headers={".": "png.h pngconf.h pnglibconf.h"},
           sources=files(".", "png pngerror pngget pngmem pngr* pngset pngtrans"),
           flags="-DPNG_ARM_NEON_OPT=0"),
    Recipe("turbojpeg", "libjpeg-turbo", "libturbojpeg",
           commands=("$CMAKE -G Ninja -B build -DCMAKE_BUILD_TYPE=None -DCMAKE_INSTALL_PREFIX=/"
                     " -DENABLE_SHARED=OFF $FLAGS",
                     "ninja -C build -j $JOBS turbojpeg-static"),
           headers={".": "turbojpeg.h"},
           archive="build/libturbojpeg.a",
           extra_flags={"windows": "-DREQUIRE_SIMD=ON",
                        "wasm": "-DWITH_SIMD=OFF -DHAVE_SIZE_T=1 -DSIZE_T=4"
                        " -DHAVE_UNSIGNED_LONG=1 -DUNSIGNED_LONG=4"
                        " -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY",
                        "macos": "-DWITH_SIMD=OFF"}),
    Recipe("stb", "libstb", "stb",
           commands=("for name in image image_resize; do cp stb_$name.h $name.c; done",),
           headers={"stb": "stb_image.h stb_image_resize.h stb_easy_font.h"},
           sources="image.c image_resize.c",
           flags="-fwrapv -DSTB_IMAGE_IMPLEMENTATION -DSTB_IMAGE_RESIZE_IMPLEMENTATION"
           " -DSTBI_NO_STDIO -DSTBI_NO_JPEG -DSTBI_NO_PNG"),
    Recipe("webp", "libwebp", "libwebp",
           headers={"webp": files("src/webp", "decode encode types", ".h")},
           sources="sharpyuv/*.c " + files("src", "dec/* dsp/* enc/* utils/*"),
           flags="-I."),
    Recipe("utf8proc", "utf8proc", "libutf8proc",
           headers={".": "utf8proc.h"}, sources="utf8proc.c", public_flags="-DUTF8PROC_STATIC"),
    Recipe("GLU", "libglu",
           edits=(("include/GL/glu.h", "#include <GL/gl.h>", GL_DECLARATIONS),
                  ("include/GL/glu.h", "__declspec(dllimport)", "extern")),
           headers={"GL": "include/GL/glu.h"},
           sources=files("src/libtess",
                         "dict geom memalloc mesh normal priorityq render sweep tess tessmono"),
           flags="-DLIBRARYBUILD -Isrc/include"),
    Recipe("meshoptimizer", "meshoptimizer",
           headers={".": "src/meshoptimizer.h"},
           sources=files("src", "indexcodec simplifier vcacheoptimizer vertexcodec vertexfilter",
                         ".cpp")),
    Recipe("tiff", "tiff", "libtiff-4", targets="wasm windows", needs="z",
           commands=(TIFF_CONFIGURATION,),
           headers={".": files("libtiff", "tiff tiffconf tiffio tiffvers", ".h")},
           sources=files("libtiff", "tif_aux tif_c* tif_d* tif_e* tif_f* tif_getimage tif_hash_set"
                         " tif_lzw tif_open tif_p* tif_read tif_s* tif_tile tif_unix tif_warning"
                         " tif_write tif_zip"),
           flags="-Os"),
    Recipe("draco", "draco", targets="wasm windows",
           commands=(f"printf '#define DRACO_%s_SUPPORTED\\n' {DRACO_FEATURES}"
                     " >src/draco/draco_features.h",
                     f"cd src; ls {DRACO_SOURCES} | grep -vE '_test|encoder'"
                     " | sed 's/.*/#include \"&\"/' >decoder.cpp"),
           headers={".": "src/draco"}, sources="src/decoder.cpp", flags="-Os -Isrc",
           # A vector that is too long must throw. For emcc, this leaves out the code that catches.
           extra_flags={"windows": "-fexceptions",
                        "wasm": "-Xclang -fcxx-exceptions -Xclang -fexceptions"}),

    # The renderer and the viewer.
    Recipe("gif", "giflib", "libgif", targets="windows",
           headers={".": "gif_lib.h"},
           sources=files(".", "egif_lib gif_hash gifalloc openbsd-reallocarray")),
    Recipe("epoxy", "libepoxy", "epoxy", targets="windows", has_patches=False,
           commands=("touch src/config.h",
                     f"{EPOXY_GENERATOR} --header --no-source --outputdir=include/epoxy",
                     f"{EPOXY_GENERATOR} --source --no-header --outputdir=src"),
           headers={"epoxy": files("include/epoxy", "common gl* wgl*", ".h")},
           sources=files("src", "dispatch_common dispatch_wgl *_generated_dispatch"),
           flags="-O0",  # thousands of functions that only look up and call a pointer
           public_flags="-DEPOXY_PUBLIC=extern"),
    Recipe("glfw3", "glfw3", "glfw3", targets="windows",
           headers={"GLFW": "include/GLFW/*.h"},
           sources=files("src", "context init input monitor vulkan window win32_* wgl_context"
                         " egl_context osmesa_context"),
           flags="-D_GLFW_WIN32 -DUNICODE -D_UNICODE",
           system_libraries="-lgdi32"),
    Recipe("imgui", "imgui", "imgui", targets="windows", needs="glfw3",
           headers={".": "im*.h", "backends": files("backends", "*_glfw *_opengl3", ".h")},
           sources=files(".", "imgui imgui_draw imgui_tables imgui_widgets backends/*_glfw"
                         " backends/*_opengl3", ".cpp"),
           flags="-O1",
           system_libraries="-limm32"),
    Recipe("uv", "libuv1", "libuv", targets="windows",
           headers={".": "include/*"},
           sources="src/*.c src/win/*.c",
           flags="-O0 -Isrc -DWIN32_LEAN_AND_MEAN -D_WIN32_WINNT=0x0602",
           system_libraries="-lws2_32 -liphlpapi -luserenv -lpsapi"),
]
