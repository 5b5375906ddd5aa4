#include "backends/cpu/halves.h"

enum { PIECE = 2048, SHORT_ROW = 16 };

typedef struct job {
    ac_loop loop;
    ac_half_converter *convert;
    bool widens;
    int64_t pieces; /* of each row */
    char *dst;
    const char *src;
} job;

static void convert_piece(const job *shared, char *dst, const char *src, size_t count)
{
    int last = shared->loop.rank - 1;
    ptrdiff_t dst_step = shared->loop.strides[0][last], src_step = shared->loop.strides[1][last];
    ptrdiff_t dst_size = shared->widens ? 4 : 2, src_size = shared->widens ? 2 : 4;
    float gathered[PIECE], converted[PIECE];
    if (src_step != src_size)
        ac_copy_row(gathered, src_size, src, src_step, count, (size_t)src_size);
    shared->convert(dst_step == dst_size ? (void *)dst : converted,
                    src_step == src_size ? (const void *)src : gathered, count, shared->widens);
    if (dst_step != dst_size)
        ac_copy_row(dst, dst_step, converted, dst_size, count, (size_t)dst_size);
}

static void convert_pieces(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const job *shared = argument;
    const ac_loop *loop = &shared->loop;
    int last = loop->rank - 1;
    ac_cursor cursor = ac_cursor_at(loop, begin / shared->pieces);
    for (int64_t item = begin, x = begin % shared->pieces * PIECE; item < end; item++) {
        convert_piece(shared, shared->dst + (cursor.offsets[0] + x * loop->strides[0][last]),
                      shared->src + (cursor.offsets[1] + x * loop->strides[1][last]),
                      (size_t)ac_min(PIECE, loop->shape[last] - x));
        if ((x += PIECE) >= loop->shape[last]) {
            x = 0;
            ac_cursor_advance(&cursor, loop);
        }
    }
}

void ac_convert_halves(const ac_call *call, const ac_loop *loop, bool widens, void *dst,
                       const void *src)
{
    if (ac_loop_size(loop) == 0)
        return;
    job shared = {*loop, AC_KERNEL(call, ac_convert_half_row), widens, .dst = dst, .src = src};
    /* A few channels make rows too short to pay for their own overhead. */
    int last = loop->rank - 1;
    if (last > 0 && loop->shape[last] < ac_min(SHORT_ROW, loop->shape[last - 1])) {
        for (int i = 0; i < 2; i++) {
            shared.loop.shape[last - i] = loop->shape[last - 1 + i];
            shared.loop.strides[i][last] = loop->strides[i][last - 1];
            shared.loop.strides[i][last - 1] = loop->strides[i][last];
        }
    }
    int64_t width = shared.loop.shape[last];
    shared.pieces = ac_divide_up(width, PIECE);
    ac_parallel_for(call, ac_loop_size(loop) / width * shared.pieces, 2 * ac_min(width, PIECE),
                    convert_pieces, &shared);
}
