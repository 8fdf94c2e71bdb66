/* Each filtered texel is a sum over a quadtree of the source, which is refined near the lobe's
 * axis. Unlike importance sampling, that leaves no noise around a small, bright sun. */
#include "render/prefilter.h"

#include "base/maths.h"

#include <string.h>

enum {
    LEVEL_COUNT = 8,
    LAST_HALVED_LEVEL = 3,
    ROOT_SIDE = 8,
    MAX_DEPTH = 10,
    TABLE_SIDE = 16,
    TABLE_SAMPLES = 128
};

static const float MAX_RADIANCE = 60000; /* what the texture format holds */
static const float MAP_ANGLE = 4.5F; /* a cell of an N by N map spans this many radians over N */

/* A square of texels. Both directions are weighted sums until the tree is complete. */
typedef struct cell {
    float centre[3];
    float solid_angle;
    float bright_centre[3]; /* weighted by the flux */
    float flux[3];
} cell;

typedef struct quadtree {
    cell *levels[MAX_DEPTH]; /* from the root's, which is ROOT_SIDE cells wide */
    uint32_t depth;
} quadtree;

typedef struct cell_index {
    uint32_t level, x, y;
} cell_index;

static float dot(const float a[3], const float b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Returns the vector's former length. */
static float normalize(float v[3])
{
    float length = sqrtf(dot(v, v));
    for (size_t i = 0; length > 0 && i < 3; i++) {
        v[i] /= length;
    }
    return length;
}

/* Writes the direction of a texel, with +Y in the middle, and returns its relative solid angle. */
static float direction_of(float x, float y, uint32_t side, float out[3])
{
    float u = 2 * x / (float)(side - 1) - 1;
    float v = 2 * y / (float)(side - 1) - 1;
    out[1] = 1 - fabsf(u) - fabsf(v);
    out[0] = out[1] < 0 ? (u < 0 ? -1.0F : 1.0F) * (1 - fabsf(v)) : u;
    out[2] = out[1] < 0 ? (v < 0 ? -1.0F : 1.0F) * (1 - fabsf(u)) : v;
    float length = normalize(out);
    return 1 / (length * length * length);
}

static void sample_source(const kiln_light_source *source, uint32_t x, uint32_t y, uint32_t side,
                          float out[3])
{
    static const float offsets[][2] = {
        {0, 0}, {-0.35F, -0.15F}, {0.15F, -0.35F}, {0.35F, 0.15F}, {-0.15F, 0.35F}};
    size_t count = source->supersamples ? KILN_COUNT_OF(offsets) : 1;
    memset(out, 0, 3 * sizeof *out);
    for (size_t i = 0; i < count; i++) {
        float direction[3];
        float rgb[3];
        direction_of((float)x + offsets[i][0], (float)y + offsets[i][1], side, direction);
        source->radiance(source->user, direction, rgb);
        for (size_t k = 0; k < 3; k++) {
            out[k] += rgb[k] / (float)count;
        }
    }
}

static cell leaf_of(uint32_t x, uint32_t y, uint32_t side, const float rgb[3])
{
    cell leaf;
    float direction[3];
    leaf.solid_angle = direction_of((float)x, (float)y, side, direction);
    leaf.solid_angle *= x % (side - 1) ? 1 : 0.5F; /* an edge is in the map twice */
    leaf.solid_angle *= y % (side - 1) ? 1 : 0.5F;
    for (size_t k = 0; k < 3; k++) {
        leaf.centre[k] = direction[k] * leaf.solid_angle;
        leaf.bright_centre[k] = leaf.centre[k] * (rgb[0] + rgb[1] + rgb[2]);
        leaf.flux[k] = rgb[k] * leaf.solid_angle;
    }
    return leaf;
}

static void add_cell(cell *sum, const cell *part)
{
    sum->solid_angle += part->solid_angle;
    for (size_t k = 0; k < 3; k++) {
        sum->centre[k] += part->centre[k];
        sum->bright_centre[k] += part->bright_centre[k];
        sum->flux[k] += part->flux[k];
    }
}

/* The finest cells are 2 by 2 texels of the atlas's first level. */
static bool build_tree(kiln_arena *arena, const kiln_light_atlas *atlas, quadtree *tree)
{
    const uint32_t side = atlas->height;
    cell *leaves = NULL;
    do {
        const size_t cells = (size_t)ROOT_SIDE << tree->depth;
        leaves = tree->levels[tree->depth++] =
            kiln_alloc_zeroed(arena, cells * cells, sizeof(cell));
        if (!leaves) {
            return false;
        }
    } while ((uint32_t)ROOT_SIDE << tree->depth < side);
    for (uint32_t y = 0; y < side; y++) {
        for (uint32_t x = 0; x < side; x++) {
            cell leaf = leaf_of(x, y, side, atlas->texels[(size_t)y * atlas->width + x]);
            add_cell(&leaves[y / 2 * (side / 2) + x / 2], &leaf);
        }
    }
    for (uint32_t level = tree->depth; level-- > 0;) {
        uint32_t cells = (uint32_t)ROOT_SIDE << level;
        for (uint32_t i = 0; i < cells * cells; i++) {
            cell *each = &tree->levels[level][i];
            if (level) {
                add_cell(&tree->levels[level - 1][i / cells / 2 * (cells / 2) + i % cells / 2],
                         each);
            }
            normalize(each->centre);
            normalize(each->bright_centre);
        }
    }
    return true;
}

/* GGX times the cosine, unnormalised, when the normal and the view are both along the lobe's axis.
 */
static float lobe_weight(float cosine, float alpha_squared)
{
    float spread = (1 + cosine) / 2 * (alpha_squared - 1) + 1;
    return cosine > 0 ? cosine / (spread * spread) : 0;
}

static void filter_texel(const quadtree *tree, const float axis[3], float alpha, float out[3])
{
    cell_index stack[ROOT_SIDE * ROOT_SIDE + 3 * MAX_DEPTH];
    size_t count = 0;
    for (; count < (size_t)ROOT_SIDE * ROOT_SIDE; count++) {
        stack[count] = (cell_index){0, count % ROOT_SIDE, (uint32_t)count / ROOT_SIDE};
    }
    const float alpha_squared = alpha * alpha;
    float sum[3] = {0};
    float total = 0;
    while (count) {
        const cell_index at = stack[--count];
        const uint32_t cells = (uint32_t)ROOT_SIDE << at.level;
        const cell *each = &tree->levels[at.level][at.y * cells + at.x];
        float cosine = dot(each->centre, axis);
        float size = MAP_ANGLE / (float)cells;
        if (at.level + 1 < tree->depth && size * size > 0.6F * (1 - cosine) + alpha_squared) {
            for (uint32_t i = 0; i < 4; i++) {
                stack[count++] = (cell_index){at.level + 1, 2 * at.x + i % 2, 2 * at.y + i / 2};
            }
            continue;
        }
        float weight = lobe_weight(dot(each->bright_centre, axis), alpha_squared);
        total += lobe_weight(cosine, alpha_squared) * each->solid_angle;
        for (size_t k = 0; k < 3; k++) {
            sum[k] += weight * each->flux[k];
        }
    }
    for (size_t k = 0; k < 3; k++) {
        out[k] = sum[k] / total;
    }
}

/* A level whose lobe is narrower than its texels needs no filter, and so no tree. */
static void fill_level(const kiln_light_source *source, const quadtree *tree, uint32_t level,
                       const kiln_light_atlas *atlas)
{
    uint32_t halvings = level < LAST_HALVED_LEVEL ? level : LAST_HALVED_LEVEL;
    uint32_t side = source->side >> halvings;
    uint32_t left = 2 * (source->side - side) + (level - halvings) * side;
    float roughness = (float)level / (LEVEL_COUNT - 1);
    float alpha = roughness * roughness;
    for (uint32_t y = 0; y < side; y++) {
        for (uint32_t x = 0; x < side; x++) {
            float *texel = atlas->texels[(size_t)y * atlas->width + left + x];
            float axis[3];
            if (alpha < 0.4F * MAP_ANGLE / (float)side) {
                sample_source(source, x, y, side, texel);
            } else {
                direction_of((float)x, (float)y, side, axis);
                filter_texel(tree, axis, alpha, texel);
            }
        }
    }
}

/* Half vectors, distributed as GGX times the cosine for the specular lobe, and uniformly for sheen.
 */
typedef struct half_vector {
    float x, z;
    float sheen_x, sheen_z;
    float sheen_density; /* the Charlie distribution over the sampling density */
} half_vector;

static half_vector half_vector_of(uint32_t index, float alpha)
{
    float u = ((float)index + 0.5F) / TABLE_SAMPLES;
    float across = cosf((float)KILN_PI * fmodf(0.5F + (float)index * 0.618034F, 1));
    float z = sqrtf((1 - u) / (1 + (alpha * alpha - 1) * u));
    float sheen_z = u * u; /* a smooth sheen's half vectors lie near the horizon */
    float sine = sqrtf(1 - sheen_z * sheen_z);
    float exponent = 1 / fmaxf(alpha, 0.005F);
    return (half_vector){across * sqrtf(1 - z * z), z, across * sine, sheen_z,
                         (2 + exponent) * powf(sine, exponent) * 2 * u};
}

/* Writes the scale and the bias of F0, and the albedo of sheen. */
static void integrate_brdf(const half_vector *halves, float alpha, float n_dot_v, float out[3])
{
    const float view_x = sqrtf(1 - n_dot_v * n_dot_v);
    const float squared = alpha * alpha;
    memset(out, 0, 3 * sizeof *out);
    for (const half_vector *h = halves; h < halves + TABLE_SAMPLES; h++) {
        float v_dot_h = view_x * h->x + n_dot_v * h->z;
        float n_dot_l = 2 * v_dot_h * h->z - n_dot_v;
        if (n_dot_l > 0) {
            float masking = n_dot_l * sqrtf(n_dot_v * n_dot_v * (1 - squared) + squared) +
                            n_dot_v * sqrtf(n_dot_l * n_dot_l * (1 - squared) + squared);
            float weight = 2 * n_dot_l * v_dot_h / (h->z * masking * TABLE_SAMPLES);
            float grazing = 1 - v_dot_h;
            float fresnel = grazing * grazing * grazing * grazing * grazing;
            out[0] += weight * (1 - fresnel);
            out[1] += weight * fresnel;
        }
        v_dot_h = view_x * h->sheen_x + n_dot_v * h->sheen_z;
        n_dot_l = 2 * v_dot_h * h->sheen_z - n_dot_v;
        if (n_dot_l > 0) {
            out[2] += h->sheen_density * n_dot_l * v_dot_h /
                      ((n_dot_l + n_dot_v - n_dot_l * n_dot_v) * TABLE_SAMPLES);
        }
    }
}

/* The square root of the view's cosine runs along a row, and roughness down the rows. */
static void fill_brdf_table(const kiln_light_atlas *atlas)
{
    const size_t side = atlas->height;
    for (uint32_t y = 0; y < TABLE_SIDE; y++) {
        float roughness = (float)y / (TABLE_SIDE - 1);
        half_vector halves[TABLE_SAMPLES];
        for (uint32_t i = 0; i < TABLE_SAMPLES; i++) {
            halves[i] = half_vector_of(i, roughness * roughness);
        }
        for (uint32_t x = 0; x < TABLE_SIDE; x++) {
            float root = fmaxf((float)x / (TABLE_SIDE - 1), 0.05F);
            integrate_brdf(halves, roughness * roughness, root * root,
                           atlas->texels[(side / 2 + y) * atlas->width + side + x]);
        }
    }
}

bool kiln_prefilter(kiln_arena *arena, const kiln_light_source *source, kiln_light_atlas *out)
{
    const uint32_t smallest = source->side >> LAST_HALVED_LEVEL;
    *out = (kiln_light_atlas){.width = 2 * (source->side - smallest) +
                                       (LEVEL_COUNT - LAST_HALVED_LEVEL) * smallest,
                              .height = source->side};
    const size_t count = (size_t)out->width * out->height;
    quadtree tree = {0};
    out->texels = kiln_alloc_zeroed(arena, count, sizeof *out->texels);
    if (!out->texels) {
        return false;
    }
    fill_level(source, &tree, 0, out);
    if (!build_tree(arena, out, &tree)) {
        return false;
    }
    for (uint32_t level = 1; level < LEVEL_COUNT; level++) {
        fill_level(source, &tree, level, out);
    }
    fill_brdf_table(out);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < 3; k++) {
            out->texels[i][k] = out->texels[i][k] < MAX_RADIANCE ? out->texels[i][k] : MAX_RADIANCE;
        }
    }
    return true;
}
