#include "ops/neural/softmax/quantized_softmax.h"

#include "backends/cpu/copy_block.h"
#include "ops/neural/pooling/quantized_pooling.h"

#include <math.h>

enum { DISTANCES = 256, OCTAVE_BITS = 24, COST_PER_VALUE = 8 };
enum { TILE = AC_SOFTMAX_TILE_LINES, SHORT_ROW = 64, SHORT_COLUMN = 256 };

static double distance_factor(const ac_call *call)
{
    return -(double)ac_softmax_problem_of(call).beta * call->inputs[0].info.quantization.scale;
}

const char *ac_plan_quantized_softmax(ac_call *call)
{
    const ac_softmax_params *params = call->params;
    ac_tensor_info src = call->inputs[0].info, dst = call->outputs[0].info;
    ac_quantized_softmax *own = call->state;
    int axis = 0;
    ac_resolve_one_axis(&src, &params->axis, &axis);
    *own = (ac_quantized_softmax){
        .length = src.shape[axis],
        .dst_step = (ptrdiff_t)dst.strides[axis],
        .src_step = (ptrdiff_t)src.strides[axis],
        .logarithm = call->op->variant == AC_LOG_SOFTMAX,
        .src = ac_byte_code_of(&src, (ac_activation){0}),
        .dst = ac_byte_code_of(&dst, (ac_activation){0}),
    };
    double one = 1.0 / dst.quantization.scale;
    own->factors[0] = (float)(own->logarithm ? fmax(distance_factor(call) * one, -0x1p90) : one);
    own->factors[1] = (float)fmax(ldexp(-log(2) * one, -OCTAVE_BITS), -0x1p90);
    src.shape[axis] = dst.shape[axis] = 1;
    own->lines = ac_loop_over(2, (const ac_tensor_info *[]){&dst, &src});
    call->packed_bytes = DISTANCES * sizeof(int32_t);
    return own->length > AC_MAX_PARAMETER ? "the axis has over 2^30 values" : NULL;
}

void ac_pack_softmax_weights(const ac_call *call)
{
    int32_t *weights = call->packed.data;
    for (int distance = 0; distance < DISTANCES; distance++)
        weights[distance] = (int32_t)rint(0x1p30 * exp(distance * distance_factor(call)));
}

/* Division and logarithms of floats differ between targets, so these are of integers. */
static void find_scaling(const ac_quantized_softmax *own, uint64_t sum, float *factor,
                         float *offset)
{
    int zeros = __builtin_clzll(sum);
    uint64_t top = sum << zeros >> 32;
    *factor = own->factors[0];
    *offset = 0;
    if (!own->logarithm) {
        uint32_t reciprocal = (uint32_t)(((uint64_t)1 << 62) / top);
        *factor *= (float)reciprocal * 0x1p-94f * (float)((int64_t)1 << zeros);
        return;
    }
    int32_t octaves = 33 - zeros;
    for (int bit = 0; bit < OCTAVE_BITS; bit++) {
        top = top * top >> 31;
        octaves = 2 * octaves + (int32_t)(top >> 32);
        top >>= top >> 32;
    }
    *offset = (float)octaves * own->factors[1];
}

static int64_t padded_length(const ac_quantized_softmax *own)
{
    return ac_round_up(own->length, AC_MAX_VECTOR_BYTES);
}

static void normalize_line(const ac_call *call, void *dst, const uint8_t *src, int32_t *values)
{
    const ac_quantized_softmax *own = call->state;
    const ac_quantized_softmax_kernels *kernels = AC_KERNEL(call, ac_byte_softmax);
    size_t length = (size_t)own->length;
    uint8_t *line = (uint8_t *)(values + padded_length(own));
    if (own->src_step != 1) {
        ac_copy_row(line, 1, src, own->src_step, length, 1);
        src = line;
    }
    uint8_t largest = AC_KERNEL(call, ac_byte_pooling)->largest(src, length, own->src.flip);
    float factor, offset;
    find_scaling(own, kernels->weigh(values, src, largest, call->packed.data, own), &factor,
                 &offset);
    kernels->scale(own->dst_step == 1 ? dst : line, values, factor, offset, own);
    if (own->dst_step != 1)
        ac_copy_row(dst, own->dst_step, line, 1, length, 1);
}

/* Lines that are strided would otherwise be gathered byte by byte. */
static bool works_in_tiles(const ac_quantized_softmax *own)
{
    return own->length <= (own->src_step == 1 ? SHORT_ROW : SHORT_COLUMN) &&
           own->lines.shape[own->lines.rank - 1] >= TILE / 2;
}

static void copy_block(const ac_call *call, ac_copy_block block, void *dst, const void *src)
{
    if (block.dst_step != 1)
        block = (ac_copy_block){block.columns,  block.rows,   1, block.dst_step, block.dst_row,
                                block.src_step, block.src_row};
    ac_block_copy *kernel = (*AC_KERNEL(call, ac_choose_block_copy))(&block);
    (kernel ? kernel : ac_copy_block_values)(&block, dst, src);
}

static void normalize_tile(const ac_call *call, void *dst, const void *src, ptrdiff_t count,
                           int32_t *values)
{
    const ac_quantized_softmax *own = call->state;
    const ac_quantized_softmax_kernels *kernels = AC_KERNEL(call, ac_byte_softmax);
    ptrdiff_t length = (ptrdiff_t)own->length, last = own->lines.rank - 1;
    ptrdiff_t dst_stride = own->lines.strides[0][last], src_stride = own->lines.strides[1][last];
    uint8_t *tile = (uint8_t *)(values + length * TILE);
    uint64_t sums[TILE];
    float factors[TILE] = {0}, offsets[TILE] = {0};
    copy_block(call, (ac_copy_block){length, count, 1, TILE, 1, own->src_step, src_stride}, tile,
               src);
    kernels->weigh_tile(values, sums, tile, call->packed.data, own);
    for (ptrdiff_t line = 0; line < count; line++)
        find_scaling(own, sums[line], &factors[line], &offsets[line]);
    kernels->scale_tile(tile, values, factors, offsets, own);
    copy_block(call, (ac_copy_block){length, count, 1, own->dst_step, dst_stride, TILE, 1}, dst,
               tile);
}

static void normalize_lines(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const ac_call *call = argument;
    const ac_loop *lines = &((const ac_quantized_softmax *)call->state)->lines;
    int last = lines->rank - 1;
    ac_cursor cursor = ac_cursor_at(lines, begin / lines->shape[last]);
    ptrdiff_t x = (ptrdiff_t)(begin % lines->shape[last]);
    bool in_tiles = works_in_tiles(call->state);
    for (int64_t item = begin, count; item < end; item += count) {
        void *dst =
            ac_advance(call->outputs[0].at.data, cursor.offsets[0] + x * lines->strides[0][last]);
        const void *src =
            ac_advance(call->inputs[0].at.data, cursor.offsets[1] + x * lines->strides[1][last]);
        count = ac_min(in_tiles ? TILE : 1, ac_min(end - item, lines->shape[last] - x));
        if (count > 1)
            normalize_tile(call, dst, src, (ptrdiff_t)count, scratch);
        else
            normalize_line(call, dst, src, scratch);
        x += (ptrdiff_t)count;
        if (x == lines->shape[last]) {
            x = 0;
            ac_cursor_advance(&cursor, lines);
        }
    }
}

static const char *plan(ac_call *call)
{
    const char *reason = ac_plan_quantized_softmax(call);
    const ac_quantized_softmax *own = call->state;
    int64_t values = works_in_tiles(own) ? own->length * TILE : padded_length(own);
    call->thread_scratch_bytes = ac_size_multiply(sizeof(int32_t) + 1, (uint64_t)values);
    return reason;
}

static ac_status run(const ac_call *call)
{
    const ac_quantized_softmax *own = call->state;
    int64_t cost = COST_PER_VALUE * (works_in_tiles(own) ? own->length : padded_length(own));
    ac_parallel_for(call, ac_loop_size(&own->lines), cost, normalize_lines, call);
    return AC_OK;
}

const ac_implementation ac_quantized_softmax_cpu = {
    .name = "quantized",
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .state_size = sizeof(ac_quantized_softmax),
    .is_quantized = true,
    .plan = plan,
    .pack = ac_pack_softmax_weights,
    .run = run,
};
