#include "ops/vision/pixelwise/pixelwise.h"
#include "ops/vision/statistics/statistics.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

/* Neighbours are often equal, and each would wait for the other's increment in a single table. */
enum { TABLES = 8 };

typedef struct census {
    const ac_operand *src;
    _Atomic uint32_t *counts;
} census;

/* No instruction set here can scatter increments, so this has no vector version. */
static void count_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const census *work = argument;
    uint32_t tables[TABLES][AC_BYTE_VALUES + 8] = {0}; /* the gaps keep them out of step in cache */
    uint32_t *starts[TABLES];
#pragma GCC unroll 8
    for (int i = 0; i < TABLES; i++) {
        starts[i] = tables[i];
#ifdef __aarch64__ /* whose addresses take an index or an offset, but not both */
        __asm__("" : "+r"(starts[i]));
#endif
    }
    size_t width = (size_t)work->src->info.shape[1];
    for (int64_t y = begin; y < end; y++) {
        const uint8_t *row = ac_row(work->src, y);
        size_t x = 0;
        for (; x + TABLES <= width; x += TABLES) {
            uint64_t eight;
            memcpy(&eight, row + x, sizeof eight);
            /* All loads come first, so that a core that issues in order waits for none. */
            uint32_t counts[TABLES];
#pragma GCC unroll 8
            for (int i = 0; i < TABLES; i++)
                counts[i] = starts[i][(uint8_t)(eight >> 8 * i)];
#pragma GCC unroll 8
            for (int i = 0; i < TABLES; i++)
                starts[i][(uint8_t)(eight >> 8 * i)] = counts[i] + 1;
        }
        for (; x < width; x++)
            tables[0][row[x]]++;
    }
    for (int value = 0; value < AC_BYTE_VALUES; value++) {
        uint32_t sum = 0;
        for (int i = 0; i < TABLES; i++)
            sum += tables[i][value];
        atomic_fetch_add_explicit(&work->counts[value], sum, memory_order_relaxed);
    }
}

static void count_values(const ac_call *call, _Atomic uint32_t *counts)
{
    const int64_t *shape = call->inputs[0].info.shape;
    if (shape[1] > 0)
        ac_parallel_for(call, shape[0], shape[1], count_rows, &(census){call->inputs, counts});
}

static ac_status histogram(const ac_call *call)
{
    const ac_histogram_params *params = call->params;
    _Atomic uint32_t counts[AC_BYTE_VALUES] = {0};
    count_values(call, counts);
    int bins = (int)call->outputs[0].info.shape[0], range = ac_histogram_range(params);
    uint32_t *dst = memset(call->outputs[0].at.data, 0, (size_t)bins * sizeof *dst);
    for (int i = 0; i < range && params->offset + i < AC_BYTE_VALUES; i++)
        dst[i * bins / range] += counts[params->offset + i];
    return AC_OK;
}

static ac_status equalize(const ac_call *call)
{
    _Atomic uint32_t counts[AC_BYTE_VALUES] = {0};
    count_values(call, counts);
    int lowest = 0;
    while (!counts[lowest])
        lowest++;
    uint32_t others = (uint32_t)ac_tensor_info_elements(&call->inputs[0].info) - counts[lowest];
    uint8_t table[AC_BYTE_VALUES] = {0};
    table[lowest] = others ? 0 : (uint8_t)lowest;
    /* In floats, so that values next to a tie fall as OpenCV's do. */
    for (uint32_t value = (uint32_t)lowest + 1, sum = 0; others && value < AC_BYTE_VALUES;
         value++) {
        sum += counts[value];
        table[value] = (uint8_t)lrintf((float)sum * (UINT8_MAX / (float)others));
    }
    ac_elementwise work = {
        .kernel = AC_KERNEL(call, ac_pixelwise_table)->look_up_u8,
        .params = table,
        .dst = &call->outputs[0],
        .sources = {&call->inputs[0]},
    };
    ac_elementwise_run(call, &work);
    return AC_OK;
}

const ac_implementation ac_histogram_cpu = {
    .name = "tables",
    .strides.inputs = AC_STRIDES_ROWS,
    .code = AC_SCALAR_CODE,
    .run = histogram,
};

const ac_implementation ac_equalize_histogram_cpu = {
    .name = "tables",
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ANY},
    .run = equalize,
};
