/* A thread takes a block of tiles through both transforms and the products between them, so that
 * transformed pixels never leave its cache. */
#include "backends/cpu/f16.h"
#include "backends/cpu/product/product.h"
#include "ops/neural/convolution/tiling.h"

#include <math.h>
#include <string.h>

enum { FEWEST_BLOCK_ROWS = 32, MOST_BLOCK_ROWS = 96 };

/* Added to each point's matrix, so that the points of a tile fall in different sets of the cache.
 */
enum { SKEW = AC_ALIGNMENT / sizeof(float) };

/* The output transform magnifies the rounding of sums, so in half arithmetic they are short. */
enum { HALF_RUN = 64 };

/* The transforms magnify values by less than this. In half arithmetic, a block whose results are
 * not finite is computed again with its input so much smaller. */
enum { HALF_HEADROOM = 256 };

typedef struct state {
    ac_tiling tiling;
    const ac_transform_kernels *kernels;
    ac_product product; /* of the packed filters: [point][depth], or [channel][tap] if `is_late` */
    bool is_late;
    int64_t block_tiles, blocks, panels;
    size_t input_row, input_point, sums_point; /* steps in values */
    size_t block_offset, inputs_offset, sums_offset, transform_offset;
    size_t zeros_offset; /* of a pixel, in packed memory */
} state;

/* Which block's transformed input a thread holds, and where its rows are. */
typedef struct held_block {
    int64_t number;
    float scale;
    const void *rows[];
} held_block;

static void plan_scratch(ac_call *call, state *self)
{
    const ac_tiling *tiling = &self->tiling;
    int64_t columns = self->product.panel_columns;
    size_t point_bytes = (size_t)(tiling->points * self->product.value_bytes),
           *bytes = &call->thread_scratch_bytes;
    *bytes = 0; /* the product's is not needed, since this calls its tiles directly */
    self->input_row =
        (size_t)ac_round_up(tiling->parts * tiling->channels,
                            self->is_late ? AC_LATE_CHANNELS : self->product.kernel->column_step);
    int64_t rows = ac_clamp(ac_caches_of(call->context).l2 / 2 / (int64_t)point_bytes /
                                ((int64_t)self->input_row + columns),
                            FEWEST_BLOCK_ROWS, MOST_BLOCK_ROWS);
    rows = self->is_late ? tiling->tiles : rows;
    int64_t evened = ac_divide_up(tiling->tiles, ac_divide_up(tiling->tiles * tiling->parts, rows));
    self->block_tiles = ac_min(ac_round_up(evened, self->product.kernel->tile_rows), tiling->tiles);
    self->blocks = ac_divide_up(tiling->tiles, self->block_tiles);
    rows = self->block_tiles * tiling->parts;
    rows = self->is_late ? ac_round_up(rows, AC_LATE_TILES) : rows;
    self->input_point = (size_t)rows * self->input_row + SKEW;
    self->sums_point = (size_t)(rows * columns) + SKEW;

    self->block_offset = ac_reserve(bytes, sizeof(held_block) + (size_t)rows * sizeof(float *));
    self->inputs_offset = ac_reserve(bytes, ac_size_multiply(point_bytes, self->input_point));
    self->sums_offset = ac_reserve(bytes, ac_size_multiply(point_bytes, self->sums_point));
    if (tiling->transform == AC_FOURIER)
        self->transform_offset =
            ac_reserve(bytes, (size_t)ac_fourier_scratch_values(tiling) * 2 * AC_MAX_VECTOR_BYTES);
}

static const char *plan(ac_call *call, ac_convolution_method method)
{
    state *self = call->state;
    ac_tiling *tiling = &self->tiling;
    const char *reason = ac_tiling_plan(call, method, tiling);
    if (reason)
        return reason;
    self->kernels = ac_tiling_kernels(call, tiling);
    self->is_late = ac_tiling_transforms_late(call, tiling);
    self->product = (ac_product){
        .batches = tiling->groups,
        .rows = 1,
        .columns = tiling->outputs,
        .depth = tiling->channels * (self->is_late ? 9 : tiling->points * tiling->parts),
        .panel_columns = self->is_late ? AC_KERNEL(call, ac_product_f32)->column_step : 0,
    };
    ac_product_plan(call, &self->product, &call->inputs[AC_SRC].info,
                    &call->inputs[AC_WEIGHTS].info);
    self->panels = ac_divide_up(tiling->outputs, self->product.panel_columns);
    self->zeros_offset =
        ac_reserve(&call->packed_bytes, ac_size_multiply(tiling->channels, sizeof(float)));
    plan_scratch(call, self);
    return NULL;
}

static void pack_late_panel(const ac_call *call, ac_float_panel panel, int64_t first)
{
    const ac_operand *weights = &call->inputs[AC_WEIGHTS];
    const size_t *strides = weights->info.strides;
    int64_t channels = weights->info.shape[3];
    ac_product_weights source = {
        .data = ac_row(weights, first),
        .column_stride = strides[0],
        .depth_strides = {strides[3], strides[1], strides[2]},
        .depth_sizes = {channels, 3, 3},
    };
    AC_KERNEL(call, ac_pack_f32)(panel.rows, (size_t)panel.width, &source, (size_t)panel.columns,
                                 1);
    AC_KERNEL(call, ac_winograd_late)->scale(panel.rows, (size_t)channels);
}

static void pack_panels(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    const state *self = call->state;
    const ac_tiling *tiling = &self->tiling;
    for (int64_t item = begin; item < end; item++) {
        int64_t group = item / self->panels,
                column = item % self->panels * self->product.panel_columns;
        int64_t first = group * tiling->outputs + column;
        ac_float_panel panel = ac_float_panel_at(call, &self->product, group, column);
        ac_pack_bias(panel.bias, (size_t)self->product.value_bytes, panel.width,
                     &call->inputs[AC_BIAS], first, panel.columns);
        if (self->is_late) {
            pack_late_panel(call, panel, first);
            continue;
        }
        ac_filter_block block = {
            .tiling = tiling,
            .tables = call->packed.data,
            .width = (size_t)panel.width,
            .points = panel.rows,
            .row_step = (size_t)panel.width,
            .point_step = (size_t)(tiling->parts * tiling->channels * panel.width),
        };
        ac_tiling_pack_filters(call, block, first, panel.columns);
    }
}

static void pack(const ac_call *call)
{
    const state *self = call->state;
    ac_tiling_pack_tables(call, &self->tiling);
    memset(ac_advance(call->packed.data, self->zeros_offset), 0,
           call->packed_bytes - self->zeros_offset);
    ac_parallel_for(call, self->tiling.groups * self->panels,
                    4 * self->product.depth * self->product.panel_columns, pack_panels, call);
}

typedef struct block {
    const ac_call *call;
    void *scratch;
    int64_t group, first, count;
    float scale;
} block;

/* A tile's image, and its first output pixel. */
typedef struct place {
    int64_t image, at[2];
} place;

static place place_of(const ac_tiling *tiling, int64_t tile)
{
    int64_t row = tile / tiling->across[1];
    return (place){row / tiling->across[0],
                   {row % tiling->across[0] * tiling->output[0],
                    tile % tiling->across[1] * tiling->output[1]}};
}

static ac_tile tile_in(const block *tiles, const ac_operand *image)
{
    const state *self = tiles->call->state;
    return (ac_tile){
        .tiling = &self->tiling,
        .tables = tiles->call->packed.data,
        .scratch = ac_advance(tiles->scratch, self->transform_offset),
        .steps = {ac_step(image, 1), ac_step(image, 2)},
        .zeros = ac_advance(tiles->call->packed.data, self->zeros_offset),
        .scale = tiles->scale,
    };
}

static ac_tile input_tile(const block *tiles, int64_t index)
{
    const state *self = tiles->call->state;
    const ac_tiling *tiling = &self->tiling;
    const ac_operand *src = &tiles->call->inputs[AC_SRC];
    ac_tile tile = tile_in(tiles, src);
    place corner = place_of(tiling, tiles->first + index);
    for (int axis = 0; axis < 2; axis++) {
        int64_t origin =
            corner.at[axis] * tiling->window.stride[axis] - tiling->window.before[axis];
        tile.first[axis] = ac_clamp(-origin, 0, tiling->input[axis]);
        tile.end[axis] =
            ac_clamp(src->info.shape[1 + axis] - origin, tile.first[axis], tiling->input[axis]);
        corner.at[axis] = tile.first[axis] < tile.end[axis] ? origin + tile.first[axis] : 0;
    }
    tile.pixels = ac_channel_at(src, corner.image, corner.at[0], corner.at[1],
                                tiles->group * tiling->channels);
    return tile;
}

static void transform_inputs(const block *tiles, held_block *held)
{
    const state *self = tiles->call->state;
    int64_t parts = self->tiling.parts;
    size_t row_bytes = self->input_row * (size_t)self->product.value_bytes;
    char *inputs = ac_advance(tiles->scratch, self->inputs_offset);
    for (int64_t row = 0; row < tiles->count * parts; row++)
        held->rows[row] = inputs + row * row_bytes;
    for (int64_t i = 0; i < tiles->count; i++) {
        ac_tile tile = input_tile(tiles, i);
        tile.channels = (size_t)self->tiling.channels;
        tile.row_step = self->input_row;
        tile.point_step = self->input_point;
        tile.points = inputs + i * parts * row_bytes;
        self->kernels->input(&tile);
    }
}

/* Where a tile's first point is, among groups of tiles with so many values each. */
static int64_t late_offset(int64_t tile, int64_t values)
{
    return ((tile - tile % AC_LATE_TILES) * AC_LATE_POINTS + tile % AC_LATE_TILES) * values;
}

/* The last tile repeats to fill its group. */
static void transform_late_inputs(const block *tiles)
{
    const state *self = tiles->call->state;
    int64_t count = ac_round_up(tiles->count, AC_LATE_TILES), channels = self->tiling.channels;
    float *inputs = ac_advance(tiles->scratch, self->inputs_offset);
    for (int64_t i = 0; i < count; i++) {
        const ac_tile whole = input_tile(tiles, ac_min(i, tiles->count - 1));
        ac_tile tile = whole;
        tile.point_step = AC_LATE_POINT_STEP;
        for (int64_t c = 0; c < channels; c += AC_LATE_CHANNELS) {
            tile.pixels = (float *)whole.pixels + c;
            tile.channels = (size_t)ac_min(channels - c, AC_LATE_CHANNELS);
            tile.points = inputs + c * count * AC_LATE_POINTS + late_offset(i, AC_LATE_CHANNELS);
            self->kernels->input(&tile);
        }
    }
    AC_KERNEL(tiles->call, ac_winograd_late)
        ->arrange(inputs, (size_t)count * self->input_row * AC_LATE_POINTS / AC_LATE_POINT_STEP);
}

static void multiply_late(const block *tiles, ac_float_panel panel)
{
    const state *self = tiles->call->state;
    const int64_t *dst = tiles->call->outputs[0].info.shape;
    ac_late_product product = {
        .taps = panel.rows,
        .inputs = ac_advance(tiles->scratch, self->inputs_offset),
        .sums = ac_advance(tiles->scratch, self->sums_offset),
        .groups = (size_t)ac_divide_up(tiles->count, AC_LATE_TILES),
        .channels = (size_t)self->tiling.channels,
        .is_cropped = dst[1] > 4 && dst[1] < 8 && dst[2] > 4 && dst[2] < 8,
    };
    AC_KERNEL(tiles->call, ac_winograd_late)->multiply(&product);
}

static void multiply_points(const block *tiles, ac_float_panel panel)
{
    const state *self = tiles->call->state;
    const held_block *held = ac_advance(tiles->scratch, self->block_offset);
    size_t size = (size_t)self->product.value_bytes, row_bytes = (size_t)panel.width * size;
    int64_t depth = self->tiling.parts * self->tiling.channels;
    int64_t run = size < sizeof(float) ? HALF_RUN : depth;
    ac_product_block product = {
        .pointers = held->rows,
        .segments = 1,
        .rows = (size_t)(tiles->count * self->tiling.parts),
        .columns = (size_t)panel.width,
        .panel = panel.rows,
        .addend_stride = row_bytes,
        .dst_stride = row_bytes,
        .scale = 1,
        .low = -INFINITY,
        .high = INFINITY,
        .is_first = true,
        .is_last = true,
    };
    ac_tile_code *multiply = ac_tile_code_here(tiles->call, self->product.kernel);
    for (size_t point = 0; point < (size_t)self->tiling.points; point++) {
        product.dst =
            ac_advance(tiles->scratch, self->sums_offset + point * self->sums_point * size);
        for (int64_t done = 0; done < depth; done += run) {
            product.addend = done ? product.dst : NULL;
            product.offset = point * self->input_point + (size_t)done;
            product.length = (size_t)ac_min(run, depth - done);
            product.upcoming_bytes = product.length * row_bytes;
            product.upcoming = (uintptr_t)product.panel + product.upcoming_bytes;
            multiply(&product);
            product.panel = ac_advance(product.panel, product.upcoming_bytes);
        }
    }
}

/* Returns false if a smaller scale might give finite results. */
static bool transform_outputs(const block *tiles, ac_float_panel panel, int64_t column)
{
    const ac_call *call = tiles->call;
    const state *self = call->state;
    const ac_convolution_params *params = call->params;
    const ac_tiling *tiling = &self->tiling;
    const ac_operand *dst = &call->outputs[0], *residual = &call->inputs[AC_RESIDUAL];
    ac_tile tile = tile_in(tiles, dst);
    tile.channels = (size_t)panel.columns;
    tile.row_step = (size_t)panel.width;
    tile.point_step = self->is_late ? AC_LATE_TILES * (size_t)panel.width : self->sums_point;
    tile.bias = panel.bias;
    for (int axis = 0; axis < 2; axis++)
        tile.residual_steps[axis] = ac_step(residual, 1 + axis);
    bool is_fused = ac_activation_bounds(params->activation, &tile.low, &tile.high);
    bool is_finite = true;
    column += tiles->group * tiling->outputs;
    for (int64_t i = 0; i < tiles->count; i++) {
        place corner = place_of(tiling, tiles->first + i);
        for (int axis = 0; axis < 2; axis++)
            tile.end[axis] =
                ac_min(tiling->output[axis], dst->info.shape[1 + axis] - corner.at[axis]);
        tile.pixels = ac_channel_at(dst, corner.image, corner.at[0], corner.at[1], column);
        tile.residual = ac_channel_at(residual, corner.image, corner.at[0], corner.at[1], column);
        int64_t first =
            self->is_late ? late_offset(i, panel.width) : i * tiling->parts * panel.width;
        tile.points =
            ac_advance(tiles->scratch, self->sums_offset + first * self->product.value_bytes);
        is_finite &= self->kernels->output(&tile);
        for (int64_t y = 0; !is_fused && y < tile.end[0]; y++)
            ac_activate_rows(call, params->activation,
                             (ac_matrix){ac_advance(tile.pixels, y * dst->info.strides[1]),
                                         dst->info.strides[2], 0},
                             tile.end[1], panel.columns);
    }
    return is_finite;
}

/* `number` is the block's, through all groups. */
static bool compute_panel(const block *tiles, int64_t number, int64_t column)
{
    const state *self = tiles->call->state;
    held_block *held = ac_advance(tiles->scratch, self->block_offset);
    if (held->number != number && self->is_late)
        transform_late_inputs(tiles);
    else if (held->number != number || held->scale != tiles->scale)
        transform_inputs(tiles, held);
    held->number = number;
    held->scale = tiles->scale;
    ac_float_panel panel = ac_float_panel_at(tiles->call, &self->product, tiles->group, column);
    (self->is_late ? multiply_late : multiply_points)(tiles, panel);
    return transform_outputs(tiles, panel, column);
}

/* An item is one panel of one block. Threads that share a block each transform its input. */
static void compute_items(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const ac_call *call = argument;
    const state *self = call->state;
    for (int64_t item = begin; item < end; item++) {
        int64_t number = item / self->panels,
                column = item % self->panels * self->product.panel_columns;
        block tiles = {call, scratch, number / self->blocks,
                       .first = number % self->blocks * self->block_tiles, .scale = 1};
        tiles.count = ac_min(self->block_tiles, self->tiling.tiles - tiles.first);
        if (compute_panel(&tiles, number, column))
            continue;
        tiles.scale = 1.0f / HALF_HEADROOM;
        compute_panel(&tiles, number, column);
    }
}

static ac_status run(const ac_call *call)
{
    const state *self = call->state;
    for (int thread = 0; thread < ac_context_threads(call->context); thread++) {
        held_block *held = ac_advance(call->thread_scratch,
                                      thread * call->thread_scratch_bytes + self->block_offset);
        held->number = -1;
    }
    int64_t items = self->tiling.groups * self->blocks * self->panels;
    ac_parallel_for(call, items, (int64_t)(call->operations / 8) / items, compute_items, call);
    return AC_OK;
}

AC_TILING_IMPLEMENTATIONS(cpu, .packed_inputs = AC_WEIGHTS_AND_BIAS);

static const char *plan_in_half(ac_call *call)
{
    const char *reason = ac_f16_declines(call);
    return reason ? reason : plan(call, AC_CONVOLUTION_WINOGRAD);
}

const ac_implementation ac_convolution_winograd_f16_cpu = {
    .name = "f16_winograd",
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .f16 = AC_F16_ONLY,
    .state_size = sizeof(state),
    .packed_inputs = AC_WEIGHTS_AND_BIAS,
    .packs_only_weights = true,
    .plan = plan_in_half,
    .revise = ac_convolution_revise,
    .pack = pack,
    .run = run,
};
