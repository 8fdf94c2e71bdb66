#include "common/textures.h"

#define FIELD(name) offsetof(texture_settings, name)

static const option_spec OPTIONS[] = {
    {"--texture-path", 0, FOR_MODELS | FOR_VIEW, "DIR", add_text, FIELD(folders),
     "also look for textures here; may be repeated"},
    {0},
};

static int finish(const command *self, settings *given)
{
    (void)self;
    given->load.texture_paths = given->texture->folders.words;
    given->load.texture_path_count = given->texture->folders.count;
    return 0;
}

const option_group texture_options = {
    .options = OPTIONS, .settings_size = sizeof(texture_settings), .finish = finish};
