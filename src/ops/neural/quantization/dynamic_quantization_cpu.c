#include <stdatomic.h>
#include <string.h>

#include "backends/cpu/convert.h"
#include "backends/cpu/dynamic_quantization.h"
#include "core/loop.h"
#include "ops/neural/quantization/dynamic_quantization.h"

typedef struct search {
    const ac_call *call;
    const void *values;
    ac_loop loop;
    _Atomic int32_t *below, *above; /* the bits of the range's two magnitudes */
} search;

/* The bits of magnitudes are ordered as they are, with NaN above them all. */
static void raise_to(_Atomic int32_t *shared, float magnitude)
{
    int32_t value, seen = *shared;
    memcpy(&value, &magnitude, sizeof value);
    while (seen < value && !atomic_compare_exchange_weak(shared, &seen, value))
        continue;
}

/* An item is one value, counted in the order of memory. */
static void search_values(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const search *job = argument;
    const ac_loop *loop = &job->loop;
    int64_t width = loop->shape[loop->rank - 1];
    ptrdiff_t step = loop->strides[0][loop->rank - 1];
    int64_t longest = step == sizeof(float) ? width : AC_PIECE;
    ac_cursor cursor = ac_cursor_at(loop, begin / width);
    ac_value_range range = {0};
    ac_piece spare;
    for (int64_t x = begin % width; begin < end;) {
        int64_t count = ac_min(ac_min(width - x, end - begin), longest);
        ac_strided_rows run = {.data = ac_advance(job->values, cursor.offsets[0] + x * step),
                               .type = AC_TYPE_F32,
                               .step = step,
                               .width = (size_t)count,
                               .rows = 1};
        const float *values = ac_rows_read(job->call, &run, AC_TYPE_F32, &spare);
        range = AC_KERNEL(job->call, ac_dynamic_quantizer)->widen(range, values, run.width);
        begin += count;
        x += count;
        if (x == width) {
            x = 0;
            ac_cursor_advance(&cursor, loop);
        }
    }
    raise_to(job->below, fabsf(range.low));
    raise_to(job->above, fabsf(range.high));
}

static float float_of(int32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static ac_value_range find_range(const ac_call *call, const ac_operand *src)
{
    _Atomic int32_t below = 0, above = 0;
    const ac_tensor_info *info = &src->info;
    search job = {call, src->at.data, ac_loop_over(1, &info), &below, &above};
    ac_parallel_for(call, ac_tensor_info_elements(info), 1, search_values, &job);
    return (ac_value_range){-float_of(below), float_of(above)};
}

typedef struct quantizer {
    const ac_dynamic_kernels *kernels;
    ac_dynamic_scale by;
} quantizer;

static void quantize(void *dst, const void *const *sources, size_t count, const void *params)
{
    const quantizer *own = params;
    if (isnan(own->by.scale))
        memset(dst, 0, count);
    else
        own->kernels->quantize(dst, sources[0], count, own->by, 0);
}

static ac_status run(const ac_call *call)
{
    ac_dynamic_scale by = ac_tensor_scale(find_range(call, &call->inputs[0]));
    ac_elementwise work = {
        .kernel = quantize,
        .params = &(quantizer){AC_KERNEL(call, ac_dynamic_quantizer), by},
        .dst = &call->outputs[AC_DYNAMIC_BYTES],
        .sources = {&call->inputs[0]},
    };
    if (ac_tensor_info_elements(&work.dst->info))
        ac_elementwise_run(call, &work);
    *(float *)call->outputs[AC_DYNAMIC_SCALE].at.data = by.scale;
    *(uint8_t *)call->outputs[AC_DYNAMIC_ZERO_POINT].at.data = (uint8_t)by.zero_point;
    return AC_OK;
}

const ac_implementation ac_dynamic_quantization_cpu = {
    .name = "two_passes",
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .run = run,
};
