#include "support/dae.h"

#include <ctype.h>
#include <minizip/zip.h>
#include <sys/stat.h>

static size_t count_words(const char *text)
{
    size_t count = 0;
    for (const char *at = text; *at; at++) {
        count += !isspace((unsigned char)*at) && (at == text || isspace((unsigned char)at[-1]));
    }
    return count;
}

const char *dae_document(const char *libraries, const char *nodes)
{
    return text_of(
        "<?xml version='1.0' encoding='utf-8'?>\n"
        "<COLLADA xmlns='http://www.collada.org/2005/11/COLLADASchema' version='1.4.1'>\n"
        "<asset/>\n%s\n%s\n<library_visual_scenes><visual_scene id='stage'>\n%s\n"
        "</visual_scene></library_visual_scenes>\n"
        "<scene><instance_visual_scene url='#stage'/></scene></COLLADA>",
        dae_triangle("tri", "0 0 0 1 0 0 0 1 0"), libraries, nodes);
}

const char *dae_with_asset(const char *document, const char *asset)
{
    return replaced(document, "<asset/>", text_of("<asset>%s</asset>", asset));
}

const char *dae_with_doctype(const char *declarations, const char *nodes)
{
    return replaced(dae_document("", nodes), "<COLLADA ",
                    text_of("<!DOCTYPE COLLADA [%s]>\n<COLLADA ", declarations));
}

const char *dae_textured(const char *image_path)
{
    const char *material =
        dae_material("", "<lambert><diffuse><texture texture='i'/></diffuse></lambert>");
    return dae_document(text_of("%s%s", dae_image("i", image_path), material), DAE_PAINTED_NODE);
}

const char *dae_source(const char *id, size_t stride, const char *values)
{
    const char *array = stride ? "float_array" : "Name_array";
    size_t count = count_words(values);
    stride = stride ? stride : 1;
    return text_of("<source id='%s'><%s id='%s-array' count='%zu'>%s</%s><technique_common>"
                   "<accessor source='#%s-array' count='%zu' stride='%zu'/>"
                   "</technique_common></source>",
                   id, array, id, count, values, array, id, count / stride, stride);
}

const char *dae_mesh(const char *id, const char *positions, const char *sources,
                     const char *primitives)
{
    return text_of("<library_geometries><geometry id='%s'><mesh>%s%s<vertices id='%s-v'>"
                   "<input semantic='POSITION' source='#%s-p'/></vertices>%s"
                   "</mesh></geometry></library_geometries>",
                   id, dae_source(text_of("%s-p", id), 3, positions), sources, id, id, primitives);
}

const char *dae_triangle(const char *id, const char *positions)
{
    return dae_mesh(id, positions, "",
                    text_of("<triangles count='1' material='m'>"
                            "<input semantic='VERTEX' source='#%s-v' offset='0'/>"
                            "<p>0 1 2</p></triangles>",
                            id));
}

const char *dae_material(const char *parameters, const char *shader)
{
    return text_of("<library_effects><effect id='effect'><profile_COMMON>%s<technique sid='t'>%s"
                   "</technique></profile_COMMON></effect></library_effects><library_materials>"
                   "<material id='paint'><instance_effect url='#effect'/></material>"
                   "</library_materials>",
                   parameters, shader);
}

const char *dae_image(const char *id, const char *path)
{
    return text_of(
        "<library_images><image id='%s'><init_from>%s</init_from></image></library_images>", id,
        path);
}

const char *dae_animation(const char *id, dae_keys keys)
{
    size_t count = count_words(keys.times);
    const char *const semantics[] = {"INTERPOLATION", "INPUT", "OUTPUT", "IN_TANGENT",
                                     "OUT_TANGENT"};
    const char *const lists[] = {keys.interpolations ? keys.interpolations
                                                     : repeated("LINEAR ", count),
                                 keys.times, keys.values, keys.in_tangents, keys.out_tangents};
    const char *sources = "";
    const char *inputs = "";
    for (size_t i = 0; count && i < COUNT_OF(lists) && lists[i]; i++) {
        const char *name = text_of("%s-%s", id, semantics[i]);
        sources = text_of("%s%s", sources,
                          dae_source(name, i ? count_words(lists[i]) / count : 0, lists[i]));
        inputs = text_of("%s<input semantic='%s' source='#%s'/>", inputs, semantics[i], name);
    }
    return text_of("<library_animations><animation id='%s'>%s<sampler id='%s-s'>%s</sampler>"
                   "<channel source='#%s-s' target='%s'/></animation></library_animations>",
                   id, sources, id, inputs, id, keys.target);
}

const char *dae_skin(dae_binding binding)
{
    return text_of("<library_controllers><controller id='skin'><skin source='#%s'>%s%s%s<joints>"
                   "<input semantic='JOINT' source='#skin-j'/>"
                   "<input semantic='INV_BIND_MATRIX' source='#skin-b'/></joints>"
                   "<vertex_weights count='%zu'>"
                   "<input semantic='JOINT' source='#skin-j' offset='0'/>"
                   "<input semantic='WEIGHT' source='#skin-w' offset='1'/>"
                   "<vcount>%s</vcount><v>%s</v></vertex_weights>"
                   "</skin></controller></library_controllers>",
                   binding.source, dae_source("skin-j", 0, binding.joints),
                   dae_source("skin-b", 16, binding.inverse_binds),
                   dae_source("skin-w", 1, binding.weights), count_words(binding.vcount),
                   binding.vcount, binding.v);
}

const char *dae_morph(const char *method, const char *targets, const char *weights)
{
    return text_of("<library_controllers><controller id='morph'><morph source='#tri' method='%s'>"
                   "%s%s<targets><input semantic='MORPH_TARGET' source='#targets'/>"
                   "<input semantic='MORPH_WEIGHT' source='#weights'/></targets>"
                   "</morph></controller></library_controllers>",
                   method, replaced(dae_source("targets", 0, targets), "Name_array", "IDREF_array"),
                   dae_source("weights", 1, weights));
}

static const char *write_members(const char *path, const zip_member *members, size_t count,
                                 mode_t last_kind)
{
    enum { MADE_ON_UNIX = 3 << 8 };
    zipFile zip = zipOpen(path, APPEND_STATUS_CREATE);
    assert_non_null(zip);
    for (size_t i = 0; i < count; i++) {
        const zip_fileinfo info = {.external_fa =
                                       (uLong)((i + 1 < count ? S_IFREG : last_kind) | 0644) << 16};
        assert_int_equal(zipOpenNewFileInZip4(zip, members[i].path, &info, NULL, 0, NULL, 0, NULL,
                                              Z_DEFLATED, Z_DEFAULT_COMPRESSION, 0, -MAX_WBITS,
                                              DEF_MEM_LEVEL, Z_DEFAULT_STRATEGY, NULL, 0,
                                              MADE_ON_UNIX, 0),
                         ZIP_OK);
        blob content = members[i].content;
        assert_int_equal(zipWriteInFileInZip(zip, content.data, (unsigned)content.size), ZIP_OK);
        assert_int_equal(zipCloseFileInZip(zip), ZIP_OK);
    }
    assert_int_equal(zipClose(zip, NULL), ZIP_OK);
    return path;
}

const char *write_zip(const char *path, const zip_member *members, size_t count)
{
    return write_members(path, members, count, S_IFREG);
}

const char *write_zip_with_link(const char *path, const zip_member *members, size_t count)
{
    return write_members(path, members, count, S_IFLNK);
}
