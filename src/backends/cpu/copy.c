#include "backends/cpu/copy.h"

#include "backends/cpu/copy_block.h"
#include "backends/cpu/halves.h"

#include <stdlib.h>

/* An item is a block of about this many bytes. A transposing one has short rows, so that the cache
 * lines of src that it touches are still there for the next row. */
enum { ITEM_BYTES = 1 << 14, TRANSPOSING_COLUMNS = 32, PIECE_MULTIPLE = 64, TINY_BLOCK_BYTES = 64 };

typedef struct copy {
    ac_loop loop; /* of at least two axes, the last of which are the block's */
    ac_copy_block whole;
    ptrdiff_t piece_rows, piece_columns;
    int64_t pieces; /* of each block */
    ac_block_copy *kernel;
    char *dst;
    const char *src;
} copy;

void ac_copy_block_values(const ac_copy_block *block, char *dst, const char *src)
{
    /* A few channels make rows too short to pay for their own overhead. */
    if (block->columns <= 4 && block->rows > block->columns)
        for (ptrdiff_t x = 0; x < block->columns; x++)
            ac_copy_row(dst + x * block->dst_step, block->dst_row, src + x * block->src_step,
                        block->src_row, (size_t)block->rows, (size_t)block->size);
    else
        for (ptrdiff_t y = 0; y < block->rows; y++)
            ac_copy_row(dst + y * block->dst_row, block->dst_step, src + y * block->src_row,
                        block->src_step, (size_t)block->columns, (size_t)block->size);
}

/* The last piece takes what is left, so that none is too small for its kernel. */
static ptrdiff_t piece_at(ptrdiff_t start, ptrdiff_t piece, ptrdiff_t total)
{
    return total - start < 2 * piece ? total - start : piece;
}

static void copy_pieces(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const copy *job = argument;
    ac_copy_block block = job->whole;
    ptrdiff_t first = (ptrdiff_t)(begin % job->pieces), across = block.columns / job->piece_columns;
    ptrdiff_t y = first / across * job->piece_rows, x = first % across * job->piece_columns;
    ac_loop outer = job->loop;
    outer.rank--;
    ac_cursor cursor = ac_cursor_at(&outer, begin / job->pieces);
    for (int64_t item = begin; item < end; item++) {
        block.rows = piece_at(y, job->piece_rows, job->whole.rows);
        block.columns = piece_at(x, job->piece_columns, job->whole.columns);
        job->kernel(&block, job->dst + (cursor.offsets[0] + y * block.dst_row + x * block.dst_step),
                    job->src + (cursor.offsets[1] + y * block.src_row + x * block.src_step));
        if ((x += block.columns) < job->whole.columns)
            continue;
        x = 0;
        if ((y += block.rows) < job->whole.rows)
            continue;
        y = 0;
        ac_cursor_advance(&cursor, &outer);
    }
}

static void swap_axes(ac_loop *loop, int first, int second)
{
    int64_t size = loop->shape[first];
    loop->shape[first] = loop->shape[second];
    loop->shape[second] = size;
    for (int i = 0; i < 2; i++) {
        ptrdiff_t stride = loop->strides[i][first];
        loop->strides[i][first] = loop->strides[i][second];
        loop->strides[i][second] = stride;
    }
}

/* Makes the best axis for the rows of a block the last but one, and describes that block. */
static ac_copy_block choose_block(ac_loop *loop, ptrdiff_t size)
{
    if (loop->rank == 1) {
        loop->shape[loop->rank++] = 1;
        swap_axes(loop, 0, 1);
    }
    int last = loop->rank - 1, best = last - 1;
    const ptrdiff_t *dst = loop->strides[0], *src = loop->strides[1];
    for (int axis = 0; axis < last; axis++)
        if (llabs(src[last]) > size && src[axis] == size)
            best = axis;
    for (int axis = best - 1; axis >= 0; axis--)
        if (loop->shape[best] * loop->shape[last] * size < TINY_BLOCK_BYTES &&
            loop->shape[axis] > loop->shape[best])
            best = axis;
    for (; best < last - 1; best++)
        swap_axes(loop, best, best + 1);
    return (ac_copy_block){(ptrdiff_t)loop->shape[best],
                           (ptrdiff_t)loop->shape[last],
                           size,
                           dst[best],
                           dst[last],
                           src[best],
                           src[last]};
}

void ac_cpu_copy_loop(const ac_call *call, const ac_loop *loop, size_t size, void *dst,
                      const void *src)
{
    if (ac_loop_size(loop) == 0)
        return;
    copy job = {.loop = *loop, .dst = dst, .src = src};
    ac_copy_block block = job.whole = choose_block(&job.loop, (ptrdiff_t)size);
    bool transposes =
        block.rows > 1 && block.src_row == block.size && llabs(block.src_step) > block.size;
    int64_t values = ac_divide_up(ac_threshold(call->context, ITEM_BYTES), (int64_t)block.size);
    int64_t columns = transposes
                          ? ac_round_up(ac_max(values / 4 / block.rows, 1), TRANSPOSING_COLUMNS)
                          : 4 * values;
    job.piece_columns = (ptrdiff_t)ac_min(columns, block.columns);
    int64_t rows = ac_divide_up(values, job.piece_columns);
    job.piece_rows =
        (ptrdiff_t)ac_min(transposes ? ac_round_up(rows, PIECE_MULTIPLE) : rows, block.rows);
    job.pieces = (int64_t)(block.rows / job.piece_rows) * (block.columns / job.piece_columns);

    /* Kernels have least sizes, so the choice is made for the smallest piece. */
    ac_copy_block piece = block;
    piece.rows = job.piece_rows;
    piece.columns = job.piece_columns;
    job.kernel = (*AC_KERNEL(call, ac_choose_block_copy))(&piece);
    job.kernel = job.kernel ? job.kernel : ac_copy_block_values;
    ac_parallel_for(call, ac_loop_size(loop) / block.rows / block.columns * job.pieces,
                    2 * (int64_t)job.piece_rows * job.piece_columns, copy_pieces, &job);
}

ac_status ac_cpu_copy(const ac_call *call, const ac_operand *dst, const ac_operand *src)
{
    ac_loop loop = ac_loop_over(2, (const ac_tensor_info *[]){&dst->info, &src->info});
    size_t size = ac_data_type_size(dst->info.type);
    if (size == ac_data_type_size(src->info.type))
        ac_cpu_copy_loop(call, &loop, size, dst->at.data, src->at.data);
    else
        ac_convert_halves(call, &loop, size == sizeof(float), dst->at.data, src->at.data);
    return AC_OK;
}
