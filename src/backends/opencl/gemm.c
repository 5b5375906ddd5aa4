#include "backends/opencl/gemm.h"

#include "backends/cpu/copy.h"
#include "backends/opencl/copy.h"
#include "backends/opencl/elementwise.h"
#include "backends/opencl/real.h"

#include <string.h>

extern const ac_cl_source ac_cl_gemm_tiles, ac_cl_gemm_wide, ac_cl_gemm_blocks, ac_cl_gemm_partials;

enum { PANEL = AC_CL_GEMM_PANEL, DEPTH_UNIT = 16, LEAST_SPLIT_DEPTH = 64, BLOCK_GROUP = 256 };

/* As in gemm_output.cl. */
typedef enum ending { TO_ANY_DST, TO_ALIGNED_DST, TO_PARTIALS } ending;

/* A unit of work is a work-item's tile in registers, or a work-group's block in local memory. */
typedef struct ac_cl_gemm_kernel {
    const ac_cl_source *source;
    const char *name;
    int rows, columns;
    int units_wanted; /* for each compute unit; where there are too few, the depth is split */
} ac_cl_gemm_kernel;

static const ac_cl_gemm_kernel cpu_tile = {&ac_cl_gemm_wide, "multiply_wide_tile", 6, 16, 1};
static const ac_cl_gemm_kernel cpu_row = {&ac_cl_gemm_wide, "multiply_wide_row", 1, 16, 1};
static const ac_cl_gemm_kernel gpu_tile = {&ac_cl_gemm_tiles, "multiply_tile", 4, 4, 512};
static const ac_cl_gemm_kernel gpu_row = {&ac_cl_gemm_tiles, "multiply_tile", 1, 4, 512};
static const ac_cl_gemm_kernel half_tile = {&ac_cl_gemm_tiles, "multiply_tile", 4, 8, 512};
static const ac_cl_gemm_kernel half_row = {&ac_cl_gemm_tiles, "multiply_tile", 1, 8, 512};
static const ac_cl_gemm_kernel small_block = {&ac_cl_gemm_blocks, "multiply_small_block", 64, 64,
                                              2};
static const ac_cl_gemm_kernel large_block = {&ac_cl_gemm_blocks, "multiply_large_block", 128, 128,
                                              1};

static int64_t depth_of(const ac_cl_gemm *gemm)
{
    return gemm->patches.taps[0] * gemm->patches.taps[1] * gemm->channels;
}

static int64_t units_of(const ac_cl_gemm *gemm, const ac_cl_gemm_kernel *kernel)
{
    return gemm->batches * ac_divide_up(gemm->rows, kernel->rows) *
           ac_divide_up(gemm->columns, kernel->columns);
}

static const ac_cl_gemm_kernel *choose_kernel(const ac_call *call, const ac_cl_gemm *gemm)
{
    const ac_cl_device *device = ac_cl_device_of(call);
    bool is_half = ac_cl_computes_halves(call, gemm->type);
    if (device->kind == AC_CL_CPU)
        return gemm->rows == 1 ? &cpu_row : &cpu_tile;
    if (gemm->rows == 1)
        return is_half ? &half_row : &gpu_row;
    if (device->kind == AC_CL_MOBILE_GPU || device->max_group_size < BLOCK_GROUP ||
        gemm->rows < 16 || gemm->columns < 16)
        return is_half ? &half_tile : &gpu_tile;
    bool is_large = ac_min(gemm->rows, gemm->columns) >= large_block.rows &&
                    units_of(gemm, &large_block) >= device->compute_units / 3;
    return is_large ? &large_block : &small_block;
}

static size_t panel_bytes(const ac_cl_gemm *gemm)
{
    size_t columns = ac_size_multiply(gemm->batches, ac_round_up(gemm->columns, PANEL));
    return ac_size_multiply(ac_size_multiply(columns, depth_of(gemm)),
                            ac_data_type_size(gemm->type));
}

/* From the pixel of zeros, which stands for padding, to the end of the panels. */
static size_t b_bytes(const ac_cl_gemm *gemm)
{
    return ac_size_add(gemm->panels_offset - gemm->zeros_offset, panel_bytes(gemm));
}

/* gemm_tiles.cl splits the channels of every tap, where the others split the depth as a whole. */
static int64_t split_channels(const ac_cl_gemm *gemm)
{
    return ac_round_up(ac_divide_up(gemm->channels, gemm->splits), 4);
}

static bool has_long_sums(const ac_cl_gemm *gemm, const ac_cl_gemm_kernel *kernel)
{
    int64_t channels = ac_min(split_channels(gemm), gemm->channels);
    return (kernel == &half_tile || kernel == &half_row) &&
           gemm->patches.taps[0] * gemm->patches.taps[1] * channels > AC_CL_HALF_RUN;
}

const char *ac_cl_gemm_plan(ac_call *call, ac_cl_gemm *gemm)
{
    if (gemm->patches.taps[0] == 0)
        gemm->patches = (ac_cl_patches){{1, 1}, {1, 1}, {1, 1}, {1, 1}, {1, 1}, {0, 0}};
    size_t *home = gemm->is_b_packed_input ? &call->packed_bytes : &call->scratch_bytes;
    gemm->zeros_offset =
        ac_reserve(home, ac_size_multiply(gemm->channels + 1, ac_data_type_size(gemm->type)));
    gemm->panels_offset = ac_reserve(home, panel_bytes(gemm));
    if (b_bytes(gemm) > INT32_MAX)
        return "its weights are too large for 32 bits";

    const ac_cl_device *device = ac_cl_device_of(call);
    gemm->kernel = choose_kernel(call, gemm);
    int64_t depth = ac_max(depth_of(gemm), 1);
    int64_t splits =
        gemm->kernel->units_wanted * device->compute_units / units_of(gemm, gemm->kernel);
    splits = ac_clamp(splits, 1, ac_max(depth / LEAST_SPLIT_DEPTH, 1));
    if (gemm->kernel->source == &ac_cl_gemm_tiles)
        splits = ac_min(splits, ac_max(gemm->channels / DEPTH_UNIT, 1));
    gemm->split_depth = ac_round_up(ac_divide_up(depth, splits), DEPTH_UNIT);
    gemm->splits = ac_divide_up(depth, gemm->split_depth);

    if (gemm->splits > 1) {
        int64_t sums = gemm->splits * gemm->batches * gemm->rows * ac_round_up(gemm->columns, 4);
        gemm->partials_offset = ac_reserve(&call->scratch_bytes, (size_t)sums * sizeof(float));
    }
    if (has_long_sums(gemm, gemm->kernel)) {
        size_t tiles = (size_t)(gemm->splits * units_of(gemm, gemm->kernel));
        gemm->totals_offset =
            ac_reserve(&call->scratch_bytes, ac_size_multiply(tiles, sizeof(float[4][8])));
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
    memset(ac_advance(call->packed.data, gemm->zeros_offset), 0, b_bytes(gemm));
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

static ac_address b_address(const ac_call *call, const ac_cl_gemm *gemm, size_t offset)
{
    return ac_address_plus(gemm->is_b_packed_input ? call->packed : call->scratch,
                           (ptrdiff_t)offset);
}

static bool has_aligned_quads(const ac_call *call, const ac_cl_gemm *gemm,
                              const ac_cl_matrix *matrix, int64_t columns)
{
    size_t size = ac_data_type_size(gemm->type);
    size_t strides = matrix->row_stride | (gemm->batches > 1 ? matrix->batch_stride : 0);
    return columns % 4 == 0 && ac_cl_is_aligned(call, matrix->at, strides, 4 * size);
}

static ending ending_in_dst(const ac_call *call, const ac_cl_gemm *gemm, const ac_cl_gemm_job *job)
{
    const ac_cl_matrix *matrices[] = {&job->dst, &job->bias, &job->addend};
    for (int i = 0; i < AC_COUNT(matrices); i++)
        if (matrices[i]->at.buffer &&
            (matrices[i]->column_stride != ac_data_type_size(gemm->type) ||
             !has_aligned_quads(call, gemm, matrices[i], gemm->columns)))
            return TO_ANY_DST;
    return TO_ALIGNED_DST;
}

static void pass_output(ac_cl_launch *launch, const ac_cl_gemm *gemm, const ac_cl_gemm_job *job,
                        bool is_partial)
{
    const ac_call *call = launch->call;
    ac_cl_int4(launch, gemm->columns, gemm->rows, gemm->batches, gemm->splits);
    pass_matrix(launch, gemm, &job->dst, gemm->rows, gemm->columns);
    pass_matrix(launch, gemm, &job->bias, gemm->rows, gemm->columns);
    pass_matrix(launch, gemm, &job->addend, gemm->rows, gemm->columns);
    ac_cl_buffer(launch, ac_address_plus(call->scratch, gemm->partials_offset));
    ac_cl_float(launch, job->alpha);
    ac_cl_float(launch, job->beta);
    ac_cl_fuse(launch, is_partial ? (ac_activation){0} : job->activation);
    ac_cl_constant(launch, "ENDING", is_partial ? TO_PARTIALS : ending_in_dst(call, gemm, job));
}

/* The rest of FACTORS, from gemm_factors.cl. */
static void pass_factors(ac_cl_launch *launch, const ac_cl_gemm *gemm)
{
    const ac_cl_patches *p = &gemm->patches;
    ac_cl_buffer(launch, b_address(launch->call, gemm, gemm->panels_offset));
    ac_cl_int4(launch, gemm->channels, p->taps[1], depth_of(gemm), gemm->split_depth);
    ac_cl_int4(launch, p->input[1], p->input[0], p->output[1], p->output[0]);
    ac_cl_int4(launch, p->stride[1], p->stride[0], p->dilation[1], p->dilation[0]);
    ac_cl_int4(launch, p->before[1], p->before[0], 0, 0);
}

/* The rest of multiply_tile()'s arguments. */
static void pass_tile_walk(ac_cl_launch *launch, const ac_cl_gemm *gemm,
                           const ac_cl_gemm_kernel *kernel, const ac_cl_matrix *a)
{
    const ac_call *call = launch->call;
    int64_t size = (int64_t)ac_data_type_size(gemm->type), panel = depth_of(gemm) * PANEL * size;
    ac_cl_int4(launch, gemm->channels * size, split_channels(gemm) * size, panel,
               ac_divide_up(gemm->columns, PANEL) * panel);
    ac_cl_int(launch, (int64_t)(gemm->panels_offset - gemm->zeros_offset));
    int64_t turns = 1;
    while (2 * turns * ac_max(split_channels(gemm), 1) <= AC_CL_HALF_RUN)
        turns *= 2;
    ac_cl_int(launch, turns - 1);
    ac_cl_pass_walk(launch, &gemm->patches, gemm->rows, a->row_stride);
    ac_cl_buffer(launch, ac_address_plus(call->scratch, gemm->totals_offset));
    ac_cl_constant(launch, "ROWS", kernel->rows);
    ac_cl_constant(launch, "IS_BATCH", gemm->batches > 1);
    ac_cl_constant(launch, "IS_A_ALIGNED", has_aligned_quads(call, gemm, a, gemm->channels));
    ac_cl_constant(launch, "IS_LONG", has_long_sums(gemm, kernel));
}

static ac_status multiply(const ac_call *call, const ac_cl_gemm *gemm, const ac_cl_gemm_job *job,
                          const ac_cl_gemm_kernel *kernel)
{
    ac_cl_launch launch = ac_cl_kernel(call, kernel->source, kernel->name);
    if (kernel == &gpu_tile || kernel == &gpu_row)
        ac_cl_define_type(&launch, "T", gemm->type);
    else
        ac_cl_define_real(&launch, gemm->type);
    pass_output(&launch, gemm, job, gemm->splits > 1);

    pass_matrix(&launch, gemm, &job->a, ac_cl_input_pixels(&gemm->patches, gemm->rows),
                gemm->channels);
    ac_cl_buffer(&launch, b_address(call, gemm, gemm->zeros_offset));
    if (kernel->source == &ac_cl_gemm_tiles)
        pass_tile_walk(&launch, gemm, kernel, &job->a);
    else
        pass_factors(&launch, gemm);

    int64_t x = ac_divide_up(gemm->columns, kernel->columns);
    int64_t y = ac_divide_up(gemm->rows, kernel->rows), z = gemm->batches * gemm->splits;
    launch.item_work = gemm->split_depth * kernel->rows * kernel->columns;
    if (kernel->source != &ac_cl_gemm_blocks)
        return ac_cl_run(&launch, x, y, z);
    launch.group[0] = BLOCK_GROUP;
    launch.item_work /= BLOCK_GROUP;
    return ac_cl_takes_group(&launch) ? ac_cl_run_groups(&launch, x, y, z)
                                      : multiply(call, gemm, job, &gpu_tile);
}

ac_status ac_cl_gemm_run(const ac_call *call, const ac_cl_gemm *gemm, const ac_cl_gemm_job *job)
{
    if (!gemm->is_b_packed_input) {
        AC_TRY(ac_cl_zero(call, b_address(call, gemm, gemm->zeros_offset), b_bytes(gemm)));
        AC_TRY(fill_panels(call, gemm, b_address(call, gemm, gemm->panels_offset), &job->b));
    }
    AC_TRY(multiply(call, gemm, job, gemm->kernel));
    if (gemm->splits == 1)
        return AC_OK;
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_gemm_partials, "add_partials");
    ac_cl_define_type(&launch, "T", gemm->type);
    pass_output(&launch, gemm, job, false);
    return ac_cl_run(&launch, ac_divide_up(gemm->columns, 4), gemm->rows, gemm->batches);
}
