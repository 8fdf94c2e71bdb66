/* Draws one frame: projects the model, removes hidden surfaces on all threads, and sorts the
 * result. */
#include "vector/frame.h"

#include "vector/visible.h"

enum { BATCH_SIZE = 2048 };

/* Where thousands of faces overlap the work is quadratic, so a frame gets only so many steps. Faces
 * that instancing adds earn few, or a small file could ask for minutes. */
static double step_limit(const kiln_vector_model *model)
{
    double faces = (double)model->triangles.count;
    double stored = fmin((double)model->stored_face_count, faces);
    return fmin(4e7 + 2e4 * stored, 5e8) + 1000 * stored + 40 * (faces - stored);
}

typedef struct task {
    bool (*find)(kiln_batch *batch);
    kiln_batch batch;
    kiln_arena arena;
    bool ok;
} task;

typedef KILN_LIST(task) task_list;

static bool plan_tasks(kiln_batch pattern, size_t count, bool (*find)(kiln_batch *batch),
                       task_list *tasks)
{
    const kiln_vector_view *view = pattern.view;
    for (size_t first = 0; first < count; first += BATCH_SIZE) {
        task planned = {.find = find, .batch = pattern, .arena = {.budget = view->arena->budget}};
        planned.batch.first = first;
        planned.batch.count = count - first < BATCH_SIZE ? count - first : BATCH_SIZE;
        if (!KILN_APPEND(view->arena, tasks, planned)) {
            return false;
        }
    }
    return true;
}

static void run_task(void *tasks, size_t index)
{
    task *self = (task *)tasks + index;
    self->batch.arena = &self->arena;
    self->ok = kiln_within_effort(&self->batch, true) && self->find(&self->batch) &&
               kiln_within_effort(&self->batch, true);
}

static bool collect(kiln_arena *arena, const kiln_batch *batch, kiln_shape_list *out)
{
    if (!batch->shapes.count) {
        return true;
    }
    const kiln_point *points =
        kiln_duplicate(arena, batch->points.items, batch->points.count, sizeof *points);
    if (!points || !KILN_RESERVE(arena, &out->shapes, batch->shapes.count)) {
        return false;
    }
    for (size_t i = 0; i < batch->shapes.count; i++) {
        kiln_vector_shape shape = batch->shapes.items[i];
        shape.points = points;
        points += shape.point_count;
        out->shapes.items[out->shapes.count++] = shape;
    }
    return true;
}

/* Polygons before lines and dots, and each from far to near. */
static uint64_t painting_order(const kiln_vector_shape *shape)
{
    uint32_t bits = 0;
    memcpy(&bits, &shape->depth, sizeof bits);
    uint32_t nearness = signbit(shape->depth) ? bits : INT32_MAX - bits;
    return (uint64_t)(shape->point_count < 3) << 32 | nearness;
}

/* The shapes are disjoint, but their outlines overlap, and there the nearer shape must be on top.
 */
static bool sort_shapes(kiln_arena *arena, kiln_shape_list *list)
{
    size_t count = list->shapes.count;
    kiln_keyed *order = kiln_alloc(arena, count, sizeof *order);
    kiln_vector_shape *sorted = kiln_alloc(arena, count, sizeof *sorted);
    for (size_t i = 0; order && i < count; i++) {
        order[i] = (kiln_keyed){painting_order(&list->shapes.items[i]), i};
    }
    if (!order || !sorted || !kiln_sort_keyed(arena, order, count)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        sorted[i] = list->shapes.items[order[i].index];
    }
    list->shapes.items = sorted;
    list->shapes.capacity = count;
    return true;
}

bool kiln_find_visible_shapes(kiln_context *ctx, kiln_arena *arena, const kiln_vector_scene *scene,
                              uint32_t frame, kiln_shape_list *out)
{
    *out = (kiln_shape_list){.opts = scene->camera.opts};
    kiln_arena work = {.budget = arena->budget};
    kiln_vector_view view;
    kiln_bvh bvh;
    task_list tasks = {0};
    size_t face_count = scene->model.triangles.count;
    kiln_effort effort = {.limit = (uint64_t)(out->opts->effort * step_limit(&scene->model))};
    const kiln_batch pattern = {&view, &bvh, .effort = &effort};
    bool ok = kiln_start_view(&work, &scene->model, &scene->camera, frame, &view) &&
              kiln_stroke_edges(&view, &scene->edges) && kiln_build_bvh(&view, &bvh) &&
              plan_tasks(pattern, view.faces.count, kiln_find_visible_faces, &tasks) &&
              plan_tasks(pattern, view.strokes.count, kiln_find_visible_strokes, &tasks);
    ok = ok && (!tasks.count || kiln_run_tasks(ctx, "drawing", tasks.count, run_task, tasks.items));
    for (size_t i = 0; i < tasks.count; i++) {
        ok = ok && tasks.items[i].ok && collect(arena, &tasks.items[i].batch, out);
        kiln_arena_free(&tasks.items[i].arena);
    }
    kiln_arena_free(&work);
    if (effort.steps > effort.limit) {
        return kiln_fail(ctx, KILN_ERROR_LIMIT, kiln_in_file(ctx->name),
                         "too many of its %zu faces overlap to be drawn with an --effort of %g; "
                         "raise that, simplify the model, or use \"meshkiln render\"",
                         face_count, out->opts->effort);
    }
    return ok && sort_shapes(arena, out);
}
