#include "backends/cpu/elementwise.h"

#include "core/loop.h"

enum { PIECE = 512, LARGEST_VALUE = 8, OPERANDS = AC_ELEMENTWISE_MAX_INPUTS + 1 };

typedef struct job {
    const ac_call *call;
    const ac_elementwise *work;
    ac_loop loop;
    char *data[OPERANDS];
    size_t sizes[OPERANDS];
    bool is_dense; /* every operand is, along the last axis */
} job;

/* Dense stand-ins for operands that are strided or repeat along the last axis. */
typedef struct buffers {
    _Alignas(AC_ALIGNMENT) char values[OPERANDS][PIECE * LARGEST_VALUE];
    const char *repeated[OPERANDS]; /* the value that fills a buffer already ... */
    size_t repeats[OPERANDS];       /* ... this many times */
} buffers;

void ac_activate(const ac_call *call, ac_activation activation, float *values, size_t count)
{
    if (activation.kind == AC_ACTIVATION_NONE)
        return;
    activation = ac_activation_resolved(activation);
    AC_KERNEL(call, ac_activations)
        ->of[activation.kind](values, (const void *[]){values}, count, &activation);
}

static const void *make_dense(buffers *spare, int operand, const char *values, ptrdiff_t step,
                              size_t size, size_t count)
{
    if (step == (ptrdiff_t)size || count == 1)
        return values;
    if (step != 0 || spare->repeated[operand] != values || spare->repeats[operand] < count)
        ac_copy_row(spare->values[operand], (ptrdiff_t)size, values, step, count, size);
    spare->repeated[operand] = values;
    spare->repeats[operand] = count;
    return spare->values[operand];
}

static void run_piece(const job *shared, buffers *spare, const ac_cursor *cursor, int64_t x,
                      size_t count)
{
    const ac_loop *loop = &shared->loop;
    int last = loop->rank - 1;
    const void *sources[AC_ELEMENTWISE_MAX_INPUTS];
    for (int i = 1; i < loop->operands; i++) {
        ptrdiff_t step = loop->strides[i][last];
        sources[i - 1] = make_dense(spare, i, shared->data[i] + cursor->offsets[i] + x * step, step,
                                    shared->sizes[i], count);
    }

    ptrdiff_t step = loop->strides[0][last], size = (ptrdiff_t)shared->sizes[0];
    char *dst = shared->data[0] + cursor->offsets[0] + x * step;
    void *results = step == size ? dst : spare->values[0];
    shared->work->kernel(results, sources, count, shared->work->params);
    ac_activate(shared->call, shared->work->activation, results, count);
    if (results != dst)
        ac_copy_row(dst, step, results, size, count, (size_t)size);
}

/* An item is a piece of values, so that threads never share a cache line of a dense output. */
static void run_items(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const job *shared = argument;
    const ac_loop *loop = &shared->loop;
    int64_t width = loop->shape[loop->rank - 1], x = begin * PIECE % width;
    int64_t longest = shared->is_dense && !shared->work->activation.kind ? width : PIECE;
    ac_cursor cursor = ac_cursor_at(loop, begin * PIECE / width);
    buffers spare;
    for (int i = 0; i < OPERANDS; i++)
        spare.repeated[i] = NULL;

    for (int64_t left = ac_min(end * PIECE, ac_loop_size(loop)) - begin * PIECE; left > 0;) {
        int64_t count = ac_min(ac_min(left, width - x), longest);
        run_piece(shared, &spare, &cursor, x, (size_t)count);
        left -= count;
        x += count;
        if (x == width) {
            x = 0;
            ac_cursor_advance(&cursor, loop);
        }
    }
}

void ac_elementwise_run(const ac_call *call, const ac_elementwise *work)
{
    job shared = {.call = call, .work = work, .is_dense = true};
    const ac_tensor_info *infos[OPERANDS];
    int count = 0;
    for (; count < OPERANDS && (count == 0 || work->sources[count - 1]); count++) {
        const ac_operand *operand = count ? work->sources[count - 1] : work->dst;
        infos[count] = &operand->info;
        shared.data[count] = operand->at.data;
        shared.sizes[count] = ac_data_type_size(operand->info.type);
    }
    shared.loop = ac_loop_over(count, infos);
    for (int i = 0; i < count; i++)
        shared.is_dense &=
            shared.loop.strides[i][shared.loop.rank - 1] == (ptrdiff_t)shared.sizes[i];
    ac_parallel_for(call, ac_divide_up(ac_loop_size(&shared.loop), PIECE), PIECE * count, run_items,
                    &shared);
}
