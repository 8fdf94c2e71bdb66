#include "support/support.h"

static run_result check_includes(const char *root)
{
    return run_program((run_setup){0}, (const char *const[]){
                                           PROJECT_FOLDER "/tools/check_includes.py", root, NULL});
}

TEST(the_check_of_includes_names_each_one_that_points_the_wrong_way)
{
    static const char *const faults[][3] = {
        {"src/base/a.h", "\"scene/a.h\"", "base may not include scene"},
        {"src/image/a.h", "<scene/a.h>", "image may not include scene"},
        {"src/scene/a.h", "\"../vector/a.h\"", "scene may not include vector"},
        {"src/vector/a.h", "\"formats/obj/a.h\"", "vector may not include formats"},
        {"src/formats/obj/a.h", "\"formats/fbx/a.h\"", "no format includes another"},
        {"src/formats/fbx/a.h", "\"options.h\"", "src may not include apps"},
        {"src/mesh/a.h", "<unistd.h>", "system calls belong in src/base/os"},
        {"apps/cli/a.h", "\"scene/a.h\"", "this app may include only public headers"},
        {"apps/viewer/a.h", "\"mesh/a.h\"", "this app may include only public headers"},
        {"src/new/a.h", "\"base/a.h\"", "new has no level"},
        {"include/meshkiln/a.h", "\"base/a.h\"", "a public header"},
        {"include/meshkiln/b.h", "<unistd.h>", "a public header"},
    };
    write_text("apps/cli/options.h", "#include \"base/a.h\"\n");
    write_text("apps/viewer/viewer.c", "#include \"render/a.h\"\n");
    write_text("src/render/a.h", "");
    write_text("src/base/os/posix.c", "#include <unistd.h>\n");
    write_text("src/formats/format.c", "#include \"formats/obj/a.h\"\n");
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        write_text(faults[i][0], "#include <stdio.h>\n#include <meshkiln/a.h>\n");
    }
    expect_success(check_includes("."));
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        write_text(faults[i][0], text_of("\n#include %s\n", faults[i][1]));
    }
    const char *report = expect_exit(check_includes("."), 1, "").err;
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const char *name = faults[i][1] + 1;
        expect_contains(report, text_of("%s:2: includes %.*s, but %s", faults[i][0],
                                        (int)strlen(name) - 1, name, faults[i][2]));
    }
}
