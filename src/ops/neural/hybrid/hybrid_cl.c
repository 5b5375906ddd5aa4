/* The host's side of hybrid_rows.cl and hybrid_product.cl, which describes the packed weights. */
#include "backends/cpu/cpu.h"
#include "backends/opencl/dot_product.h"
#include "backends/opencl/elementwise.h"
#include "backends/opencl/variants.h"
#include "ops/neural/hybrid/hybrid.h"

#include <string.h>

extern const ac_cl_source ac_cl_hybrid_rows, ac_cl_hybrid_product;

enum { ROWS = 4, COLUMNS = 4, PANEL = 16, LINE = PANEL * 4, STEP = 16, ROW_SEGMENT_BYTES = 8 };
enum { LONGEST_SEGMENT = 1 << 15 }; /* whose sums fit in S32 */
enum { LONGEST_BLOCK_OF_AN_ITEM = 256, MOST_REACHES = 256 };

typedef struct state {
    ac_hybrid_sizes sizes;
    ac_row_quantization kind;
    bool are_rows_signed, have_rows_zero_points, has_offsets;
    int tile_rows;
    int64_t padded_depth, segment_depth, segments, panels;
    int64_t weights_offset, panel_bytes;    /* the first within a panel */
    size_t segments_offset, reaches_offset; /* in scratch memory, which starts with the rows */
} state;

static bool is_symmetric(ac_row_quantization kind)
{
    return kind == AC_ROWS_SYMMETRIC || kind == AC_ROWS_BY_BLOCK;
}

static int64_t segment_depth_of(const ac_hybrid_sizes *sizes)
{
    if (sizes->blocks == 1)
        return ac_clamp(ac_round_up(sizes->depth, STEP), STEP, LONGEST_SEGMENT);
    return sizes->block_size <= LONGEST_SEGMENT ? sizes->block_size : STEP;
}

static const char *plan(ac_call *call)
{
    state *self = call->state;
    self->sizes = ac_hybrid_sizes_of(call);
    self->kind = ((const ac_hybrid_fully_connected_params *)call->params)->rows;
    self->are_rows_signed = ac_cl_dot_takes_signed_b(call, true);
    self->have_rows_zero_points =
        self->kind != AC_ROWS_F32 && !(is_symmetric(self->kind) && self->are_rows_signed);
    self->has_offsets = call->inputs[AC_HYBRID_ZERO_POINTS].present || self->have_rows_zero_points;
    if (self->sizes.depth > INT32_MAX / LINE)
        return "its rows are too long for 32 bits";
    self->segment_depth = segment_depth_of(&self->sizes);
    self->padded_depth = ac_round_up(self->sizes.depth, self->segment_depth);
    self->segments = ac_max(self->padded_depth / self->segment_depth, 1);
    self->panels = ac_divide_up(self->sizes.columns, PANEL);
    self->weights_offset = (1 + self->segments * (1 + self->has_offsets)) * LINE;
    self->panel_bytes = self->weights_offset + self->padded_depth * self->sizes.bits / 32 * LINE;
    call->packed_bytes = ac_size_multiply(self->panels, self->panel_bytes);

    self->tile_rows = self->sizes.rows == 1 ? 1 : ROWS;
    size_t *bytes = &call->scratch_bytes,
           rows = (size_t)ac_round_up(self->sizes.rows, self->tile_rows);
    *bytes = ac_size_multiply(rows,
                              self->padded_depth * (self->kind == AC_ROWS_F32 ? sizeof(float) : 1));
    self->segments_offset = ac_reserve(
        bytes,
        self->kind == AC_ROWS_F32 ? 0 : ac_size_multiply(rows, self->segments * ROW_SEGMENT_BYTES));
    self->reaches_offset = ac_reserve(bytes, sizeof(int32_t[MOST_REACHES][2]));
    return call->packed_bytes <= INT32_MAX && *bytes <= INT32_MAX
               ? NULL
               : "it has too many values for 32 bits";
}

/* Returns the sum of the weights. `words` is the column's first. */
static int32_t pack_weights(const ac_call *call, uint8_t *words, int64_t column, int64_t first,
                            int64_t end)
{
    int bits = ((const state *)call->state)->sizes.bits;
    ac_hybrid_integers weights = ac_hybrid_integers_of(&call->inputs[AC_WEIGHTS], bits, column);
    int32_t sum = 0;
    for (size_t k = (size_t)first; k < (size_t)end; k++) {
        int weight = ac_hybrid_integer_at(weights, k);
        if (bits == 8)
            words[k / 4 * LINE + k % 4] = (uint8_t)weight;
        else
            words[k / 8 * LINE + k % 4] |= (uint8_t)((weight & 15) << (k & 4));
        sum += weight;
    }
    return sum;
}

/* `line` is the column's word of the first line. */
static void pack_column(const ac_call *call, uint8_t *line, int64_t column)
{
    const state *self = call->state;
    const ac_operand *bias = &call->inputs[AC_HYBRID_BIAS];
    uint8_t *weights = line + self->weights_offset;
    if (bias->present)
        memcpy(line, ac_row(bias, column), sizeof(float));
    for (int64_t first = 0; first < self->sizes.depth; first += self->segment_depth) {
        int64_t end = ac_min(first + self->segment_depth, self->sizes.depth);
        ac_hybrid_block block =
            ac_hybrid_block_at(call, self->sizes.bits, column, first / self->sizes.block_size);
        int32_t sum = pack_weights(call, weights, column, first, end);
        int32_t offset =
            (sum - block.zero_point * (int32_t)(end - first)) * 256 + (block.zero_point & 255);
        line += LINE;
        memcpy(line, &block.scale, sizeof block.scale);
        if (self->has_offsets) {
            line += LINE;
            memcpy(line, &offset, sizeof offset);
        }
    }
}

static void pack_panels(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const ac_call *call = argument;
    const state *self = call->state;
    uint8_t *panels = call->packed.data;
    memset(panels + begin * self->panel_bytes, 0, (size_t)((end - begin) * self->panel_bytes));
    for (int64_t n = begin * PANEL; n < ac_min(end * PANEL, self->sizes.columns); n++)
        pack_column(call, panels + n / PANEL * self->panel_bytes + n % PANEL * 4, n);
}

static void pack(const ac_call *call)
{
    const state *self = call->state;
    ac_parallel_for(call, self->panels, self->panel_bytes * 8, pack_panels, call);
}

static ac_address scratch_at(const ac_call *call, size_t offset)
{
    return ac_address_plus(call->scratch, (ptrdiff_t)offset);
}

static ac_cl_launch launch_on_rows(const ac_call *call, const char *kernel, ac_address results)
{
    const state *self = call->state;
    ac_cl_launch launch = ac_cl_kernel(call, &ac_cl_hybrid_rows, kernel);
    ac_cl_define(&launch, "ROWS=%d", self->tile_rows);
    ac_cl_define(&launch, "IS_A_SIGNED=%d", self->are_rows_signed);
    ac_cl_image(&launch, &call->inputs[AC_SRC]);
    ac_cl_buffer(&launch, results);
    return launch;
}

static ac_status quantize_rows(const ac_call *call)
{
    const state *self = call->state;
    int64_t rows = self->sizes.rows;
    int64_t reaches = self->kind == AC_ROWS_BY_TENSOR && rows > 1 ? ac_min(rows, MOST_REACHES) : 0;
    if (reaches) {
        ac_cl_launch launch =
            launch_on_rows(call, "find_reaches", scratch_at(call, self->reaches_offset));
        ac_cl_int(&launch, reaches);
        AC_TRY(ac_cl_run_groups(&launch, reaches, 1, 1));
    }

    bool by_block = self->kind == AC_ROWS_BY_BLOCK;
    int64_t span = by_block && self->sizes.blocks > 1 ? self->sizes.block_size : self->padded_depth;
    bool by_item = by_block && span <= LONGEST_BLOCK_OF_AN_ITEM;
    ac_cl_launch launch =
        launch_on_rows(call, by_item ? "quantize_blocks" : "quantize_spans", call->scratch);
    ac_cl_buffer(&launch, scratch_at(call, self->segments_offset));
    ac_cl_int4(&launch, self->padded_depth, self->segment_depth, self->segments, span);
    if (by_item)
        return ac_cl_run(&launch, self->segments, rows, 1);
    ac_cl_buffer(&launch, scratch_at(call, self->reaches_offset));
    ac_cl_int(&launch, reaches);
    ac_cl_int(&launch, call->inputs[AC_HYBRID_ZERO_POINTS].present);
    ac_cl_int(&launch, is_symmetric(self->kind));
    ac_cl_int(&launch, self->kind == AC_ROWS_BY_TENSOR);
    return ac_cl_run_groups(&launch, ac_divide_up(self->padded_depth, span), rows, 1);
}

static ac_status multiply(const ac_call *call, ac_address rows)
{
    const state *self = call->state;
    const ac_operand *residual = &call->inputs[AC_HYBRID_RESIDUAL], *dst = &call->outputs[0];
    int tile_rows = self->tile_rows;
    ac_cl_launch launch =
        ac_cl_kernel(call, &ac_cl_hybrid_product, tile_rows == 1 ? "hybrid_row" : "hybrid_tiles");
    ac_cl_define_dot(&launch, self->are_rows_signed);
    ac_cl_define(&launch, "ROWS=%d", tile_rows);
    ac_cl_define(&launch, "BITS=%d", self->sizes.bits);
    ac_cl_define(&launch, "QUANTIZES=%d", self->kind != AC_ROWS_F32);
    ac_cl_define(&launch, "HAS_ZW=%d", call->inputs[AC_HYBRID_ZERO_POINTS].present);
    ac_cl_define(&launch, "HAS_ZA=%d", self->have_rows_zero_points);
    ac_cl_define(&launch, "IS_ONE_SEGMENT=%d", self->segments == 1);
    ac_cl_use_whole_vectors(&launch, ac_cl_has_whole_vectors(call, dst, COLUMNS) &&
                                         ac_cl_has_whole_vectors(call, residual, COLUMNS));
    ac_cl_buffer(&launch, rows);
    ac_cl_buffer(&launch, scratch_at(call, self->segments_offset));
    ac_cl_buffer(&launch, call->packed);
    ac_cl_int4(&launch, self->padded_depth / STEP, self->segment_depth / STEP, self->segments,
               self->panel_bytes);
    ac_cl_image(&launch, residual);
    ac_cl_image(&launch, dst);
    ac_cl_fuse(&launch, ((const ac_hybrid_fully_connected_params *)call->params)->activation);
    if (tile_rows == 1) {
        launch.item_work = self->padded_depth * PANEL / AC_CL_GROUP_SIZE;
        return ac_cl_run_groups(&launch, self->panels, 1, 1);
    }
    launch.item_work = self->padded_depth * ROWS * COLUMNS;
    return ac_cl_run(&launch, ac_divide_up(self->sizes.columns, COLUMNS),
                     ac_divide_up(self->sizes.rows, ROWS), 1);
}

static ac_status run(const ac_call *call)
{
    const state *self = call->state;
    const ac_operand *src = &call->inputs[AC_SRC];
    if (self->kind == AC_ROWS_F32 && self->sizes.rows == 1 &&
        self->padded_depth == self->sizes.depth &&
        ac_cl_is_aligned(call, src->at, 0, sizeof(float[4])))
        return multiply(call, src->at); /* which lies as it would be laid out */

    if (self->kind == AC_ROWS_F32) {
        ac_cl_launch launch = launch_on_rows(call, "lay_out_floats", call->scratch);
        AC_TRY(ac_cl_run(&launch, self->padded_depth, self->sizes.rows, 1));
    } else if (self->padded_depth) {
        AC_TRY(quantize_rows(call));
    }
    return multiply(call, call->scratch);
}

const ac_implementation ac_hybrid_fully_connected_cl = {
    .name = "gemm",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_MATRIX, AC_STRIDES_MATRIX},
    .f16 = AC_F16_TOO,
    .state_size = sizeof(state),
    .packed_inputs = AC_HYBRID_PACKED_INPUTS,
    .packs_only_weights = true,
    .plan = plan,
    .pack = pack,
    .run = run,
};
