#include "backends/opencl/gemm.h"

#include "backends/cpu/copy.h"
#include "backends/opencl/copy.h"
#include "backends/opencl/elementwise.h"
#include "backends/opencl/real.h"

#include <string.h>

extern const ac_cl_source ac_cl_gemm_tiles, ac_cl_gemm_blocks;

enum { PANEL = AC_CL_GEMM_PANEL, DEPTH_UNIT = 16, LEAST_SPLIT_DEPTH = 64, BLOCK_GROUP = 256 };

/* A unit of work is a work-item's tile in registers, or a work-group's block in local memory. */
typedef struct ac_cl_gemm_kernel {
    const char *name;
    int rows, columns;
    int units_wanted; /* for each compute unit; where there are too few, the depth is split */
    const char *tile; /* the define that shapes the tiles; NULL for blocks */
} ac_cl_gemm_kernel;

static const ac_cl_gemm_kernel cpu_tile = {"multiply_tile", 6, 16, 1, "CPU_TILE"};
static const ac_cl_gemm_kernel cpu_row = {"multiply_row", 1, 16, 1, "CPU_TILE"};
static const ac_cl_gemm_kernel gpu_tile = {"multiply_tile", 4, 4, 512, "GPU_TILE"};
static const ac_cl_gemm_kernel gpu_row = {"multiply_row", 1, 4, 512, "GPU_TILE"};
static const ac_cl_gemm_kernel small_block = {"multiply_small_block", 64, 64, 2, NULL};
static const ac_cl_gemm_kernel large_block = {"multiply_large_block", 128, 128, 1, NULL};

static int64_t depth_of(const ac_cl_gemm *gemm)
{
    return gemm->patches.taps[0] * gemm->patches.taps[1] * gemm->channels;
}

static int64_t units_of(const ac_cl_gemm *gemm, const ac_cl_gemm_kernel *kernel)
{
    return gemm->batches * ac_divide_up(gemm->rows, kernel->rows) *
           ac_divide_up(gemm->columns, kernel->columns);
}

static const ac_cl_gemm_kernel *choose_kernel(const ac_cl_gemm *gemm, const ac_cl_device *device)
{
    if (device->kind == AC_CL_CPU)
        return gemm->rows == 1 ? &cpu_row : &cpu_tile;
    if (gemm->rows == 1)
        return &gpu_row;
    if (device->kind == AC_CL_MOBILE_GPU || device->max_group_size < BLOCK_GROUP ||
        gemm->rows < 16 || gemm->columns < 16)
        return &gpu_tile;
    bool is_large = ac_min(gemm->rows, gemm->columns) >= large_block.rows &&
                    units_of(gemm, &large_block) >= device->compute_units / 3;
    return is_large ? &large_block : &small_block;
}

/* The panels are [batch][panel][depth][PANEL], and a row of zeros that stands for padding follows.
 */
static size_t panel_bytes(const ac_cl_gemm *gemm)
{
    size_t columns = ac_size_multiply(gemm->batches, ac_round_up(gemm->columns, PANEL));
    size_t values = ac_size_add(ac_size_multiply(columns, depth_of(gemm)), gemm->channels + 1);
    return ac_size_multiply(values, ac_data_type_size(gemm->type));
}

const char *ac_cl_gemm_plan(ac_call *call, ac_cl_gemm *gemm)
{
    if (gemm->patches.taps[0] == 0)
        gemm->patches = (struct ac_cl_patches){{1, 1}, {1, 1}, {1, 1}, {1, 1}, {1, 1}, {0, 0}};
    if (panel_bytes(gemm) > INT32_MAX)
        return "its weights are too large for 32 bits";

    const ac_cl_device *device = ac_cl_device_of(call);
    gemm->kernel = choose_kernel(gemm, device);
    int64_t depth = ac_max(depth_of(gemm), 1);
    int64_t splits =
        gemm->kernel->units_wanted * device->compute_units / units_of(gemm, gemm->kernel);
    splits = ac_clamp(splits, 1, ac_max(depth / LEAST_SPLIT_DEPTH, 1));
    gemm->split_depth = ac_round_up(ac_divide_up(depth, splits), DEPTH_UNIT);
    gemm->splits = ac_divide_up(depth, gemm->split_depth);

    size_t *home = gemm->is_b_packed_input ? &call->packed_bytes : &call->scratch_bytes;
    gemm->panels_offset = ac_reserve(home, panel_bytes(gemm));
    if (gemm->splits > 1) {
        int64_t sums = gemm->splits * gemm->batches * gemm->rows * ac_round_up(gemm->columns, 4);
        gemm->partials_offset = ac_reserve(&call->scratch_bytes, (size_t)sums * sizeof(float));
    }
    return NULL;
}

/* Copies `count` panels of `width` columns, from panel `first` on, wherever the addresses are. */
static ac_status copy_panels(const ac_call *call, const ac_cl_gemm *gemm, ac_address to,
                             const ac_cl_gemm_weights *b, int64_t first, int64_t count,
                             int64_t width)
{
    const int64_t *taps = gemm->patches.taps;
    ptrdiff_t size = (ptrdiff_t)ac_data_type_size(gemm->type), row = PANEL * size;
    ptrdiff_t tap = gemm->channels * row, panel = depth_of(gemm) * row,
              step = (ptrdiff_t)b->column_stride;
    ac_loop loop = {
        .rank = 6,
        .operands = 2,
        .shape = {gemm->batches, count, taps[0], taps[1], gemm->channels, width},
        .strides = {{ac_divide_up(gemm->columns, PANEL) * panel, panel, taps[1] * tap, tap, row,
                     size},
                    {b->batch_stride, PANEL * step, b->depth_strides[0], b->depth_strides[1],
                     b->depth_strides[2], step}},
    };
    if (ac_loop_size(&loop) == 0)
        return AC_OK;
    ac_loop_simplify(&loop);
    ptrdiff_t written = first * panel, read = first * PANEL * step;
    if (!gemm->is_b_packed_input)
        return ac_cl_copy_loop(call, &loop, size, ac_address_plus(to, written),
                               ac_address_plus(b->at, read));
    ac_cpu_copy_loop(call, &loop, size, ac_advance(to.data, written), ac_advance(b->at.data, read));
    return AC_OK;
}

static ac_status fill_panels(const ac_call *call, const ac_cl_gemm *gemm, ac_address panels,
                             const ac_cl_gemm_weights *b)
{
    int64_t whole = gemm->columns / PANEL;
    AC_TRY(copy_panels(call, gemm, panels, b, 0, whole, PANEL));
    return copy_panels(call, gemm, panels, b, whole, 1, gemm->columns % PANEL);
}

void ac_cl_gemm_pack(const ac_call *call, const ac_cl_gemm *gemm, const ac_cl_gemm_weights *b)
{
    ac_address panels = {.data = ac_advance(call->packed.data, gemm->panels_offset)};
    memset(panels.data, 0, panel_bytes(gemm));
    fill_panels(call, gemm, panels, b); /* which cannot fail on the host */
}

ac_cl_matrix ac_cl_matrix_of(const ac_operand *operand)
{
    if (!operand->present)
        return (ac_cl_matrix){0};
    const ac_tensor_info *info = &operand->info;
    ac_cl_matrix matrix = {.at = operand->at};
    int last = info->rank - 1;
    if (last >= 0 && info->shape[last] > 1)
        matrix.column_stride = info->strides[last];
    if (last > 0 && ac_info_extent(info, 0, last) > 1)
        ac_info_merge_axes(info, 0, last, &matrix.row_stride);
    return matrix;
}

/* The last number is there to be refused if it overflows. */
static void pass_matrix(ac_cl_launch *launch, const ac_cl_gemm *gemm, const ac_cl_matrix *matrix,
                        int64_t rows, int64_t columns)
{
    int64_t batch = gemm->batches > 1 ? (int64_t)matrix->batch_stride : 0;
    int64_t row = (int64_t)matrix->row_stride, column = (int64_t)matrix->column_stride;
    ac_cl_buffer(launch, matrix->at);
    ac_cl_int4(launch, column, row, batch,
               (gemm->batches - 1) * batch + (rows - 1) * row + columns * column);
}

/* Passes OUTPUT, from gemm_common.cl. */
static ac_cl_launch start(const ac_call *call, const ac_cl_gemm *gemm, const ac_cl_gemm_job *job,
                          const char *name)
{
    const ac_cl_gemm_kernel *kernel = gemm->kernel;
    ac_cl_launch launch =
        ac_cl_kernel(call, kernel->tile ? &ac_cl_gemm_tiles : &ac_cl_gemm_blocks, name);
    ac_cl_define_real(&launch, gemm->type);
    if (kernel->tile)
        ac_cl_define(&launch, "%s", kernel->tile);
    ac_cl_int4(&launch, gemm->columns, gemm->rows, gemm->batches, gemm->splits);
    pass_matrix(&launch, gemm, &job->dst, gemm->rows, gemm->columns);
    pass_matrix(&launch, gemm, &job->bias, gemm->rows, gemm->columns);
    pass_matrix(&launch, gemm, &job->addend, gemm->rows, gemm->columns);
    ac_cl_buffer(&launch, gemm->splits > 1 ? ac_address_plus(call->scratch, gemm->partials_offset)
                                           : (ac_address){0});
    ac_cl_float(&launch, job->alpha);
    ac_cl_float(&launch, job->beta);
    ac_cl_fuse(&launch, job->activation);
    return launch;
}

static ac_status multiply(const ac_call *call, const ac_cl_gemm *gemm, const ac_cl_gemm_job *job,
                          ac_address panels)
{
    const ac_cl_gemm_kernel *kernel = gemm->kernel;
    const struct ac_cl_patches *p = &gemm->patches;
    int64_t pixels = gemm->rows / (p->output[0] * p->output[1]) * p->input[0] * p->input[1];
    ac_cl_launch launch = start(call, gemm, job, kernel->name);
    pass_matrix(&launch, gemm, &job->a, pixels, gemm->channels);
    ac_cl_buffer(&launch, panels);
    ac_cl_int4(&launch, gemm->channels, p->taps[1], depth_of(gemm), gemm->split_depth);
    ac_cl_int4(&launch, p->input[1], p->input[0], p->output[1], p->output[0]);
    ac_cl_int4(&launch, p->stride[1], p->stride[0], p->dilation[1], p->dilation[0]);
    ac_cl_int4(&launch, p->before[1], p->before[0], 0, 0);

    int64_t x = ac_divide_up(gemm->columns, kernel->columns),
            y = ac_divide_up(gemm->rows, kernel->rows);
    launch.group[0] = BLOCK_GROUP;
    return (kernel->tile ? ac_cl_run : ac_cl_run_groups)(&launch, x, y,
                                                         gemm->batches * gemm->splits);
}

ac_status ac_cl_gemm_run(const ac_call *call, const ac_cl_gemm *gemm, const ac_cl_gemm_job *job)
{
    ac_address panels = ac_address_plus(gemm->is_b_packed_input ? call->packed : call->scratch,
                                        gemm->panels_offset);
    if (!gemm->is_b_packed_input) {
        AC_TRY(ac_cl_zero(call, panels, panel_bytes(gemm)));
        AC_TRY(fill_panels(call, gemm, panels, &job->b));
    }
    AC_TRY(multiply(call, gemm, job, panels));
    if (gemm->splits == 1)
        return AC_OK;
    ac_cl_launch launch = start(call, gemm, job, "add_partials");
    return ac_cl_run(&launch, ac_divide_up(gemm->columns, 4), gemm->rows, gemm->batches);
}
