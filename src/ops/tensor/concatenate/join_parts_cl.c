/* Describes a concatenation by the three axes of a grid. */
#include "backends/opencl/launch.h"
#include "ops/rules.h"
#include "ops/tensor/concatenate/concatenate.h"
#include "runtime/context.h"

extern const ac_cl_source ac_cl_join_parts;

enum {
    OPERANDS = 1 + AC_JOIN_MOST_PARTS, /* dst is the first */
    WIDEST_ITEM = 16,
    PLANES = 8,          /* of a work-item, which share its choice of a part */
    FEW_ITEMS = 1 << 16, /* which cost less than another launch does */
};

typedef struct grid_axis {
    int64_t sizes[OPERANDS], strides[OPERANDS];
} grid_axis;

/* The innermost axis is first. */
typedef struct grid {
    grid_axis axes[1 + AC_MAX_RANK];
    int rank, joined, operands;
} grid;

static const ac_operand *operand_of(const ac_join *join, int index)
{
    return index ? &join->parts[index - 1] : &join->dst;
}

/* Makes an axis the outermost so far, or a longer run of that one. */
static void add_axis(grid *self, const ac_join *join, int axis)
{
    grid_axis *inner = &self->axes[self->rank - 1], added = {0};
    bool merges = self->joined != self->rank - 1;
    for (int i = 0; i < self->operands; i++) {
        const ac_tensor_info *info = &operand_of(join, i)->info;
        added.sizes[i] = info->shape[axis];
        added.strides[i] = added.sizes[i] > 1 ? (int64_t)info->strides[axis] : 0;
        merges &= added.sizes[i] == 1 || added.strides[i] == inner->sizes[i] * inner->strides[i];
    }
    for (int i = 0; merges && i < self->operands; i++)
        inner->sizes[i] *= added.sizes[i];
    if (!merges)
        self->axes[self->rank++] = added;
    if (axis == join->axis)
        self->joined = self->rank - 1;
}

/* Its first axis is the run of bytes that is dense in every operand. */
static grid grid_of_bytes(const ac_join *join)
{
    grid self = {.rank = 1, .joined = -1, .operands = 1 + join->count};
    for (int i = 0; i < self.operands; i++) {
        self.axes[0].sizes[i] = (int64_t)ac_tensor_info_element_size(&join->dst.info);
        self.axes[0].strides[i] = 1;
    }
    int order[AC_MAX_RANK];
    ac_info_axis_order(&join->dst.info, order);
    for (int place = join->dst.info.rank - 1; place >= 0; place--)
        if (join->dst.info.shape[order[place]] > 1)
            add_axis(&self, join, order[place]);
    return self;
}

static bool has_aligned_items(const ac_call *call, const ac_join *join, const grid *self, int bytes)
{
    for (int i = 0; i < self->operands; i++) {
        int64_t steps = self->axes[0].sizes[i];
        for (int axis = 1; axis < self->rank; axis++)
            steps |= self->axes[axis].strides[i];
        if (!ac_cl_is_aligned(call, operand_of(join, i)->at, (size_t)steps, (size_t)bytes))
            return false;
    }
    return true;
}

static void count_in_items(grid *self, int bytes)
{
    for (int i = 0; i < self->operands; i++) {
        self->axes[0].sizes[i] /= bytes;
        self->axes[0].strides[i] = bytes;
    }
    if (self->axes[0].sizes[0] > 1)
        return;
    self->rank--;
    self->joined--;
    for (int axis = 0; axis < self->rank; axis++)
        self->axes[axis] = self->axes[axis + 1];
}

static ac_status launch_grid(const ac_call *call, const ac_join *join, grid *self, int bytes,
                             bool has_tables)
{
    static const char *const types[] = {"uchar", "ushort", "uint", "uint2", "uint4"};
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_join_parts, "join_parts");
    ac_cl_define(&launch, "T=%s", types[__builtin_ctz((unsigned)bytes)]);
    if (has_tables)
        ac_cl_define(&launch, "HAS_TABLES");
    while (self->rank < 3)
        self->axes[self->rank++] = (grid_axis){.sizes = {1}};
    const grid_axis *axes = self->axes;
    int64_t starts[OPERANDS] = {0};
    for (int place = 0; place < OPERANDS; place++) {
        int i = (int)ac_min(place, join->count); /* spare places repeat the last part */
        ac_cl_buffer(&launch, operand_of(join, i)->at);
        ac_cl_int4(&launch, axes[0].strides[i], axes[1].strides[i], axes[2].strides[i],
                   i ? join->tables[i - 1] : -1);
        if (place > 0)
            starts[place] = starts[place - 1] + axes[self->joined].sizes[place];
    }
    ac_cl_buffer(&launch, has_tables ? call->packed : (ac_address){0});
    ac_cl_int4(&launch, self->joined == 0, self->joined == 1, self->joined == 2, 0);
    ac_cl_int4(&launch, 0, starts[1], starts[2], starts[3]);
    int64_t planes = self->joined == 2 ? 1 : PLANES, depth = axes[2].sizes[0];
    ac_cl_int(&launch, planes);
    ac_cl_int(&launch, depth);
    launch.item_work = 64 + 8 * planes;
    return ac_cl_run(&launch, axes[0].sizes[0], axes[1].sizes[0], ac_divide_up(depth, planes));
}

ac_status ac_join_cl(const ac_call *call, const ac_join *join, bool *is_done)
{
    *is_done = false;
    int value_bytes = (int)ac_data_type_size(join->dst.info.type);
    bool has_tables = false, fits = ac_info_span(&join->dst.info) <= INT32_MAX;
    for (int i = 0; i < join->count; i++) {
        const ac_tensor_info *part = &join->parts[i].info;
        has_tables |= join->tables[i] >= 0;
        fits &= ac_info_span(part) <= INT32_MAX &&
                (join->tables[i] < 0 || (value_bytes == 1 && ac_data_type_size(part->type) == 1));
    }
    if (join->count < 2 || !fits)
        return AC_OK;

    grid self = grid_of_bytes(join);
    int bytes = has_tables ? 1 : WIDEST_ITEM;
    while (bytes > value_bytes && !has_aligned_items(call, join, &self, bytes))
        bytes /= 2;
    /* A plain copy takes a dense run in its widest items, even if they are not aligned. */
    bool is_much_narrower = 2 * bytes < ac_min(self.axes[0].sizes[1], WIDEST_ITEM);
    int64_t items = (int64_t)ac_tensor_info_dense_size(&join->dst.info) / bytes;
    count_in_items(&self, bytes);
    if (self.rank > 3 || (is_much_narrower && items > ac_threshold(call->context, FEW_ITEMS)))
        return AC_OK;
    *is_done = true;
    return launch_grid(call, join, &self, bytes, has_tables);
}
