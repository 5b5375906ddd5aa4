#include "backends/cpu/copy.h"

#include "backends/cpu/cpu.h"

#include <stdlib.h>

/* Values of a row that one item copies. A transposing copy takes few, so that the cache lines of
 * src that it touches are still there for the next row. */
enum { LONG_PIECE = 1 << 14, TRANSPOSING_PIECE = 64 };

typedef struct copy {
    const ac_loop *loop;
    size_t size;
    void *dst;
    const void *src;
    int64_t rows, piece;
} copy;

static void copy_pieces(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const copy *job = argument;
    const ac_loop *loop = job->loop;
    int last = loop->rank - 1;
    ptrdiff_t dst_step = loop->strides[0][last], src_step = loop->strides[1][last];
    int64_t row = begin % job->rows, x = begin / job->rows * job->piece;
    ac_cursor cursor = ac_cursor_at(loop, row);
    for (int64_t item = begin; item < end; item++) {
        ac_copy_row(ac_advance(job->dst, cursor.offsets[0] + x * dst_step), dst_step,
                    ac_advance(job->src, cursor.offsets[1] + x * src_step), src_step,
                    (size_t)ac_min(job->piece, loop->shape[last] - x), job->size);
        ac_cursor_advance(&cursor, loop);
        if (++row == job->rows) {
            row = 0;
            x += job->piece;
        }
    }
}

static void swap_last_axes(ac_loop *loop)
{
    ac_loop old = *loop;
    for (int i = 0; i < 2; i++) {
        int to = loop->rank - 1 - i, from = loop->rank - 2 + i;
        loop->shape[to] = old.shape[from];
        loop->strides[0][to] = old.strides[0][from];
        loop->strides[1][to] = old.strides[1][from];
    }
}

void ac_cpu_copy_loop(const ac_call *call, const ac_loop *loop, size_t size, void *dst,
                      const void *src)
{
    if (ac_loop_size(loop) == 0)
        return;
    ac_loop walk = *loop;
    int last = walk.rank - 1;
    bool transposes = last > 0 && llabs(walk.strides[1][last]) > llabs(walk.strides[1][last - 1]);
    /* A few channels make rows too short to pay for their own overhead. */
    bool short_rows = last > 0 && walk.shape[last] <= 4 && walk.shape[last - 1] > walk.shape[last];
    if (short_rows)
        swap_last_axes(&walk);

    copy job = {&walk, size, dst, src, .rows = ac_loop_size(&walk) / walk.shape[last]};
    job.piece = transposes && !short_rows ? TRANSPOSING_PIECE : LONG_PIECE;
    ac_parallel_for(call, job.rows * ac_divide_up(walk.shape[last], job.piece),
                    2 * ac_min(job.piece, walk.shape[last]), copy_pieces, &job);
}

ac_status ac_cpu_copy(const ac_call *call, const ac_operand *dst, const ac_operand *src)
{
    ac_loop loop = ac_loop_over(2, (const ac_tensor_info *[]){&dst->info, &src->info});
    ac_cpu_copy_loop(call, &loop, ac_data_type_size(dst->info.type), dst->at.data, src->at.data);
    return AC_OK;
}
