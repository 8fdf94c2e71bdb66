#include "support/rendering_row.h"

#include <string.h>

enum { SIDE = 32 };

static const char SQUARE_OBJ[] = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n"
                                 "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n";

rendered_row render_row_at(source_line where, row_plan plan)
{
    size_t count = 0;
    const char *entities = "";
    for (; plan.cells[count]; count++) {
        entities = text_of("%s- {position: [%zu, 0, 0], children: [%s]}\n", entities, 2 * count,
                           plan.cells[count]);
    }
    write_text("square.obj", SQUARE_OBJ);
    write_text("row.yaml", text_of("meshkiln: 1\n%s\nentities:\n%s- {children: [%s]}\n"
                                   "- {camera: {height: 2, far: 2000}, position: [%zu, 0, 1000]}\n",
                                   plan.settings ? plan.settings : "background: black", entities,
                                   plan.shared ? plan.shared : "", count - 1));
    run_result run =
        run_meshkiln("render", "row.yaml", "-o", "-", "--time", plan.time ? plan.time : "0",
                     "--size", text_of("%zux%d", count * SIDE, SIDE));
    picture whole = decode_png(expect_exit_at(where, run, 0, "").out);
    picture *cells = allocate(count, sizeof *cells);
    for (size_t i = 0; i < count; i++) {
        uint32_t *pixels = allocate((size_t)SIDE * SIDE, sizeof *pixels);
        for (size_t y = 0; y < SIDE; y++) {
            memcpy(pixels + y * SIDE, whole.pixels + y * whole.width + i * SIDE,
                   SIDE * sizeof *pixels);
        }
        cells[i] = (picture){SIDE, SIDE, pixels};
    }
    return (rendered_row){cells, run.err};
}

uint32_t middle_of(picture image)
{
    return pixel_at(image, 0.5, 0.5);
}

bool shows_magenta(picture image)
{
    for (size_t i = 0; i < (size_t)image.width * image.height; i++) {
        uint32_t pixel = image.pixels[i];
        if (channel_of(pixel, 0) > 200 && channel_of(pixel, 1) < 20 && channel_of(pixel, 2) > 200) {
            return true;
        }
    }
    return false;
}

const char *flat_shader(const char *props)
{
    return text_of(
        "%s\n#shader vertex\n#version 410\nlayout(location = 0) in vec4 position;\n" SHADER_MATRICES
        "void main() { gl_Position = projection * view * m2w * position; }\n"
        "#shader fragment\n#version 410\nuniform vec4 base_color = vec4(0, 1, 0, 1);\n"
        "out vec4 pixel;\n"
        "void main() { pixel = base_color; }\n",
        props);
}
