#include "backends/opencl/tuner.h"

#include "backends/opencl/cache.h"
#include "base/clock.h"
#include "base/text.h"
#include "runtime/report.h"

#include <math.h>
#include <string.h>

/* What each mode tries: shapes whose sides are powers of two. */
static const struct {
    size_t fewest_items, most_items, deepest;
    int timings;
} modes[] = {
    [AC_TUNER_RAPID] = {64, 64, 1, 2},
    [AC_TUNER_NORMAL] = {32, 256, 2, 3},
    [AC_TUNER_EXHAUSTIVE] = {4, 1024, 64, 4},
};

/* A shape must be this much faster than the best so far, so that noise does not choose. */
#define WORTHWHILE 0.97

/* What a kernel has been given for one grid. */
typedef struct choice {
    size_t grid[3], local[3];
} choice;

/* A kernel may work in place or accumulate, so each trial starts from copies of its buffers. */
typedef struct backup {
    ac_cl_context *cl;
    int count;
    struct {
        cl_mem buffer;
        void *copy;
        size_t bytes;
    } of[AC_CL_MAX_ARGUMENTS];
} backup;

static size_t power_of_two_for(size_t count, size_t limit)
{
    size_t size = 1;
    while (size < count && 2 * size <= limit)
        size *= 2;
    return size;
}

/* Neighbours along x share cache lines, and neighbours along y often share what they read. */
static void choose_by_rule(const ac_cl_context *cl, const ac_cl_built_kernel *kernel,
                           const size_t *grid, size_t *local)
{
    size_t room =
        power_of_two_for(cl->device.kind == AC_CL_DISCRETE_GPU ? 128 : 64, kernel->max_group_size);
    size_t wanted[3] = {grid[0], grid[1], grid[2]};
    if (cl->device.kind == AC_CL_CPU) {
        /* These drivers compile a kernel again for each local size, so they get only two. */
        bool is_wide = grid[0] >= room || grid[1] == 1;
        wanted[0] = is_wide ? room : 8;
        wanted[1] = room;
    } else if (grid[1] >= 4 && wanted[0] > room / 4) {
        wanted[0] = room / 4;
    }
    for (int axis = 0; axis < 3; axis++) {
        local[axis] = power_of_two_for(wanted[axis], ac_min(room, cl->max_local_size[axis]));
        room /= local[axis];
    }
}

static ac_status copy_buffers(const backup *saved, bool back)
{
    ac_cl_context *cl = saved->cl;
    for (int i = 0; i < saved->count; i++) {
        cl_mem buffer = saved->of[i].buffer, copy = saved->of[i].copy;
        AC_TRY(AC_CL(&cl->driver, clEnqueueCopyBuffer, cl->handles.queue, back ? copy : buffer,
                     back ? buffer : copy, 0, 0, saved->of[i].bytes, 0, NULL, NULL));
    }
    return AC_CL(&cl->driver, clFinish, cl->handles.queue);
}

static ac_status back_up(backup *saved, const ac_cl_launch *launch)
{
    for (int i = 0; i < launch->argument_count; i++) {
        cl_mem buffer = NULL;
        if (launch->arguments[i].is_buffer)
            memcpy((void *)&buffer, launch->values + launch->arguments[i].start, sizeof(cl_mem));
        for (int j = 0; j < saved->count; j++)
            buffer = saved->of[j].buffer == buffer ? NULL : buffer;
        if (!buffer)
            continue;
        size_t *bytes = &saved->of[saved->count].bytes;
        AC_TRY(AC_CL_GET(&saved->cl->driver, clGetMemObjectInfo, buffer, CL_MEM_SIZE, bytes));
        AC_TRY(ac_cl_allocate(&saved->cl->base, *bytes, false, &saved->of[saved->count].copy));
        saved->of[saved->count++].buffer = buffer;
    }
    return copy_buffers(saved, false);
}

static ac_status time_shape(const backup *saved, const ac_cl_launch *launch,
                            const ac_cl_built_kernel *kernel, const size_t *grid,
                            const size_t *local, double *least_ms)
{
    ac_cl_context *cl = saved->cl;
    *least_ms = INFINITY;
    for (int i = 0; i < modes[cl->tuner].timings; i++) {
        double start = ac_clock_ms();
        AC_TRY(ac_cl_enqueue_trial(cl, launch, kernel, grid, local));
        AC_TRY(AC_CL(&cl->driver, clFinish, cl->handles.queue));
        *least_ms = fmin(*least_ms, ac_clock_ms() - start);
        AC_TRY(copy_buffers(saved, true));
    }
    return AC_OK;
}

static bool fits(const ac_cl_context *cl, const ac_cl_built_kernel *kernel, const size_t *local)
{
    size_t items = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (local[axis] < 1 || local[axis] > cl->max_local_size[axis])
            return false;
        items = ac_size_multiply(items, local[axis]);
    }
    return items <= kernel->max_group_size && items <= modes[AC_TUNER_EXHAUSTIVE].most_items;
}

static bool is_candidate(const ac_cl_context *cl, const ac_cl_built_kernel *kernel,
                         const size_t *grid, const size_t *local)
{
    size_t items = local[0] * local[1] * local[2];
    for (int axis = 0; axis < 3; axis++)
        if (local[axis] / 2 >= grid[axis])
            return false;
    return items >= modes[cl->tuner].fewest_items && items <= modes[cl->tuner].most_items &&
           local[2] <= modes[cl->tuner].deepest && fits(cl, kernel, local);
}

static ac_status try_shapes(backup *saved, const ac_cl_launch *launch,
                            const ac_cl_built_kernel *kernel, const size_t *grid, size_t *best)
{
    enum { POWERS = 11 };
    double best_ms, ms;
    AC_TRY(back_up(saved, launch));
    AC_TRY(time_shape(saved, launch, kernel, grid, best, &best_ms));
    for (int i = 0; i < POWERS * POWERS * POWERS; i++) {
        size_t local[3] = {1u << i % POWERS, 1u << i / POWERS % POWERS, 1u << i / POWERS / POWERS};
        if (!is_candidate(saved->cl, kernel, grid, local))
            continue;
        AC_TRY(time_shape(saved, launch, kernel, grid, local, &ms));
        if (ms < WORTHWHILE * best_ms) {
            best_ms = ms;
            memcpy(best, local, sizeof local);
        }
    }
    return AC_OK;
}

static ac_status tune(ac_cl_context *cl, const ac_cl_launch *launch,
                      const ac_cl_built_kernel *kernel, const size_t *grid, size_t *local)
{
    backup saved = {.cl = cl};
    ac_status status = try_shapes(&saved, launch, kernel, grid, local);
    for (int i = 0; i < saved.count; i++)
        ac_cl_release(&cl->base, saved.of[i].copy);
    return status;
}

static ac_status recall_or_tune(ac_cl_context *cl, const ac_cl_launch *launch,
                                const ac_cl_built_kernel *kernel, const size_t *grid, size_t *local)
{
    ac_cl_label key = ac_cl_program_key(cl, kernel->program),
                stamp = ac_cl_program_stamp(cl, kernel->program);
    ac_text text = {.buffer = key.text, .capacity = sizeof key.text, .length = strlen(key.text)};
    ac_text_append(&text, "\n%s %zux%zux%zu", kernel->name, grid[0], grid[1], grid[2]);

    const ac_cl_entry *entry = ac_cl_store_find(&cl->tunings, key.text);
    uint32_t sides[3] = {0};
    if (entry && entry->value.size == sizeof sides && ac_cl_entry_has_stamp(entry, stamp.text))
        memcpy(sides, entry->value.data, sizeof sides);
    size_t stored[3] = {sides[0], sides[1], sides[2]};
    const char *outcome = entry ? "miss (stale)" : "miss";
    if (fits(cl, kernel, stored)) {
        memcpy(local, stored, sizeof stored);
        outcome = "hit";
    } else if (cl->tuner != AC_TUNER_OFF) {
        AC_TRY(tune(cl, launch, kernel, grid, local));
        for (int axis = 0; axis < 3; axis++)
            sides[axis] = (uint32_t)local[axis];
        AC_TRY(ac_cl_store_put(&cl->tunings, key.text, stamp.text,
                               (ac_span){(const uint8_t *)sides, sizeof sides}));
        cl->tunings.has_news = true;
        outcome = "tuned";
    }
    ac_report_note(&cl->base, "tuner: %s: %s on %zux%zux%zu in groups of %zux%zux%zu", outcome,
                   kernel->name, grid[0], grid[1], grid[2], local[0], local[1], local[2]);
    return AC_OK;
}

ac_status ac_cl_choose_local_size(ac_cl_context *cl, const ac_cl_launch *launch,
                                  ac_cl_built_kernel *kernel, const size_t *grid, size_t *local)
{
    choose_by_rule(cl, kernel, grid, local);
    if (cl->tuner == AC_TUNER_OFF && cl->tunings.entries.count == 0)
        return AC_OK;
    const choice *choices = kernel->choices.items;
    for (int i = 0; i < kernel->choices.count; i++) {
        if (memcmp(choices[i].grid, grid, sizeof choices[i].grid) == 0) {
            memcpy(local, choices[i].local, sizeof choices[i].local);
            return AC_OK;
        }
    }

    AC_TRY(recall_or_tune(cl, launch, kernel, grid, local));
    choice *added = ac_vector_append(&cl->base.options.allocator, &kernel->choices, sizeof *added);
    if (!added)
        return AC_ERROR_OUT_OF_MEMORY;
    *added = (choice){{grid[0], grid[1], grid[2]}, {local[0], local[1], local[2]}};
    return AC_OK;
}
