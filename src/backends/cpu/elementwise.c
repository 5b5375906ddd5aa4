#include "backends/cpu/elementwise.h"

#include "backends/cpu/convert.h"
#include "core/loop.h"

/* Short rows, such as the channels of a pixel, go to the kernel many at a time. */
enum { OPERANDS = AC_ELEMENTWISE_MAX_INPUTS + 1, SHORT_ROW = AC_PIECE / 4 };

typedef struct job {
    const ac_call *call;
    const ac_elementwise *work;
    ac_loop loop;
    ac_strided_rows starts[OPERANDS]; /* the first row of each operand */
    ac_data_type types[OPERANDS];     /* the kernel's */
    bool is_direct[OPERANDS];         /* the kernel can work on a row where it lies */
    int64_t longest;                  /* that it may get at once */
} job;

/* A dense copy of an operand's block. One that is broadcast is often needed again. */
typedef struct stand_in {
    ac_strided_rows of;
    ac_piece piece;
} stand_in;

void ac_activate(const ac_call *call, ac_activation activation, float *values, size_t count)
{
    if (activation.kind == AC_ACTIVATION_NONE)
        return;
    activation = ac_activation_resolved(activation);
    AC_KERNEL(call, ac_activations)
        ->of[activation.kind](values, (const void *[]){values}, count, &activation);
}

static const void *read_source(const job *shared, int operand, const ac_strided_rows *block,
                               stand_in *spare)
{
    if (shared->is_direct[operand] && block->rows == 1)
        return block->data;
    const ac_strided_rows *held = &spare->of;
    if (held->data == block->data && held->rows >= block->rows &&
        (block->rows == 1 ? held->width >= block->width : held->width == block->width))
        return spare->piece.bytes;
    const void *values = ac_rows_read(shared->call, block, shared->types[operand], &spare->piece);
    if (values != block->data)
        spare->of = *block;
    return values;
}

static void run_block(const job *shared, stand_in *spares, const ac_cursor *cursor, int64_t x,
                      int64_t width, int64_t rows)
{
    const ac_elementwise *work = shared->work;
    const void *sources[AC_ELEMENTWISE_MAX_INPUTS];
    ac_strided_rows block = {0};
    for (int i = shared->loop.operands - 1; i >= 0; i--) {
        block = shared->starts[i];
        block.data = ac_advance(block.data, cursor->offsets[i] + (ptrdiff_t)x * block.step);
        block.width = (size_t)width;
        block.rows = (size_t)rows;
        if (i > 0)
            sources[i - 1] = read_source(shared, i, &block, &spares[i]);
    }

    bool is_direct = shared->is_direct[0] && (rows == 1 || ac_rows_are(&block, block.type));
    void *results = is_direct ? block.data : spares[0].piece.bytes;
    work->kernel(results, sources, (size_t)(width * rows), work->params);
    ac_activate(shared->call, work->activation, results, (size_t)(width * rows));
    if (!is_direct)
        ac_rows_write(shared->call, &block, results, shared->types[0], work->saturate);
}

/* Moves on by this many rows, which stay within the second last axis. */
static void skip_rows(ac_cursor *cursor, const ac_loop *loop, int64_t rows)
{
    for (int i = 0; rows > 1 && i < loop->operands; i++)
        cursor->offsets[i] += (ptrdiff_t)(rows - 1) * loop->strides[i][loop->rank - 2];
    if (rows > 1)
        cursor->index[loop->rank - 2] += rows - 1;
    ac_cursor_advance(cursor, loop);
}

/* An item is a piece of values, so that threads never share a cache line of a dense output. */
static void run_items(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const job *shared = argument;
    const ac_loop *loop = &shared->loop;
    int last = loop->rank - 1;
    int64_t width = loop->shape[last], x = begin * AC_PIECE % width;
    int64_t most_rows = last > 0 && width <= SHORT_ROW ? AC_PIECE / width : 1;
    ac_cursor cursor = ac_cursor_at(loop, begin * AC_PIECE / width);
    stand_in spares[OPERANDS];
    for (int i = 0; i < OPERANDS; i++)
        spares[i].of = (ac_strided_rows){0};

    for (int64_t left = ac_min(end * AC_PIECE, ac_loop_size(loop)) - begin * AC_PIECE; left > 0;) {
        int64_t count = ac_min(ac_min(left, width - x), shared->longest), rows = 1;
        if (count == width && most_rows > 1) {
            rows = ac_min(most_rows, loop->shape[last - 1] - cursor.index[last - 1]);
            rows = rows * width <= left ? rows : left / width;
        }
        run_block(shared, spares, &cursor, x, count, rows);
        left -= count * rows;
        x += count;
        if (x == width) {
            x = 0;
            skip_rows(&cursor, loop, rows);
        }
    }
}

void ac_elementwise_run(const ac_call *call, const ac_elementwise *work)
{
    const ac_operand *operands[] = {work->dst, work->sources[0], work->sources[1],
                                    work->sources[2]};
    const ac_tensor_info *infos[OPERANDS];
    int count = 0;
    for (; count < OPERANDS && operands[count]; count++)
        infos[count] = &operands[count]->info;
    job shared = {.call = call, .work = work, .loop = ac_loop_over(count, infos)};

    int last = shared.loop.rank - 1;
    shared.longest = work->activation.kind ? AC_PIECE : shared.loop.shape[last];
    for (int i = 0; i < count; i++) {
        const ptrdiff_t *strides = shared.loop.strides[i];
        ac_data_type type = i ? work->source_types[i - 1] : work->result_type;
        shared.types[i] = type ? type : infos[i]->type;
        shared.starts[i] = (ac_strided_rows){operands[i]->at.data,
                                             infos[i]->type,
                                             strides[last],
                                             last ? strides[last - 1] : 0,
                                             (size_t)shared.loop.shape[last],
                                             1};
        shared.is_direct[i] = ac_rows_are(&shared.starts[i], shared.types[i]);
        if (!shared.is_direct[i])
            shared.longest = AC_PIECE;
    }
    ac_parallel_for(call, ac_divide_up(ac_loop_size(&shared.loop), AC_PIECE),
                    AC_PIECE * (int64_t)(count + work->cost), run_items, &shared);
}
