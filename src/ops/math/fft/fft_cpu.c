/* Each lane of a vector has a line of its own. A line that is long, or has too few others beside
 * it, is folded into a matrix: its columns are transformed, turned, and then its rows. */
#include "core/loop.h"
#include "ops/math/fft/fft.h"

#include <math.h>

enum { SHORTEST_FOLDED = 64, LONGEST_UNFOLDED = 2048 };

typedef struct axis_plan {
    ac_fft columns, rows; /* the latter has length 1 if the lines are not folded */
    size_t factors_offset;
} axis_plan;

typedef struct state {
    ac_fft_axes axes;
    axis_plan plans[2];
} state;

/* Transforms of all the lines of a loop over dst, src and the factors. */
typedef struct pass {
    const ac_call *call;
    ac_fft_batch batch;
    ac_loop loop;
} pass;

static const char *plan(ac_call *call)
{
    state *self = call->state;
    const ac_tensor_info *dst = &call->outputs[0].info;
    self->axes = ac_fft_axes_of(call);
    int64_t longest = 1;
    for (int i = 0; i < self->axes.count; i++) {
        int64_t length = dst->shape[self->axes.of[i]], width = 1;
        bool is_alone = ac_tensor_info_elements(dst) / length < AC_FFT_MOST_LINES;
        if (length > (is_alone ? SHORTEST_FOLDED : LONGEST_UNFOLDED))
            for (width = (int64_t)sqrt((double)length); length % width != 0;)
                width--;
        self->plans[i].columns = ac_fft_plan(call, length / width);
        self->plans[i].rows = ac_fft_plan(call, width);
        if (width > 1) {
            self->plans[i].factors_offset = ac_fft_plan(call, length).roots_offset;
            call->scratch_bytes = ac_tensor_info_dense_size(dst);
        }
        longest = ac_max(longest, length / width);
    }
    call->thread_scratch_bytes = ac_size_multiply(longest, 4 * (size_t)AC_MAX_VECTOR_BYTES);
    return NULL;
}

static void pack(const ac_call *call)
{
    const state *self = call->state;
    for (int i = 0; i < self->axes.count; i++) {
        const axis_plan *each = &self->plans[i];
        ac_fft_pack(call, &each->columns);
        ac_fft_pack(call, &each->rows);
        int64_t width = each->rows.length, length = width * each->columns.length;
        ac_complex *factors = ac_advance(call->packed.data, each->factors_offset);
        for (int64_t k = 0; width > 1 && k < length; k++)
            factors[k] = ac_fft_root(k / width * (k % width), length);
    }
}

static void transform_batches(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const pass *work = argument;
    int last = work->loop.rank - 1;
    int64_t lines = work->loop.shape[last], batches = ac_divide_up(lines, AC_FFT_MOST_LINES);
    for (int64_t item = begin; item < end; item++) {
        ac_cursor cursor = ac_cursor_at(&work->loop, item / batches);
        int64_t first = item % batches * AC_FFT_MOST_LINES;
        ac_fft_batch batch = work->batch;
        ac_fft_lines *operands[] = {&batch.dst, &batch.src, &batch.factors};
        for (int i = 0; i < AC_COUNT(operands) && operands[i]->data; i++) {
            ptrdiff_t stride = work->loop.strides[i][last];
            operands[i]->data = ac_advance(operands[i]->data, cursor.offsets[i] + first * stride);
            operands[i]->line_step = stride / (ptrdiff_t)sizeof(float);
        }
        batch.lines = (size_t)ac_min(AC_FFT_MOST_LINES, lines - first);
        batch.scratch = scratch;
        AC_KERNEL(work->call, ac_fft_f32)(&batch);
    }
}

/* In the place of each line there are `count`. For dst and src, `spacing` is how many places along
 * the axis lie between their values, and then between the lines. */
static void run_pass(const ac_call *call, ac_fft_batch batch, const ac_operand *const *operands,
                     int axis, int64_t count, const int64_t spacing[2][2])
{
    const ac_tensor_info *dst = &operands[0]->info;
    pass work = {call, batch, {.rank = dst->rank, .operands = 3}};
    ac_fft_lines *lines[] = {&work.batch.dst, &work.batch.src};
    for (int i = 0; i < 2; i++) {
        for (int each = 0; each < dst->rank; each++) {
            work.loop.shape[each] = each == axis ? count : dst->shape[each];
            work.loop.strides[i][each] = (ptrdiff_t)operands[i]->info.strides[each];
        }
        lines[i]->data = operands[i]->at.data;
        lines[i]->value_step =
            work.loop.strides[i][axis] / (ptrdiff_t)sizeof(float) * spacing[i][0];
        work.loop.strides[i][axis] *= spacing[i][1];
    }
    work.loop.strides[2][axis] =
        batch.factors.data ? (ptrdiff_t)(batch.fft->length * sizeof(ac_complex)) : 0;
    work.batch.is_real = operands[1]->info.channels == 1;
    ac_loop_simplify(&work.loop);
    int64_t width = work.loop.shape[work.loop.rank - 1];
    ac_parallel_for(call, ac_loop_size(&work.loop) / width * ac_divide_up(width, AC_FFT_MOST_LINES),
                    32 * ac_min(width, AC_FFT_MOST_LINES) * batch.fft->length, transform_batches,
                    &work);
}

static ac_status run(const ac_call *call)
{
    const state *self = call->state;
    const ac_operand *src = &call->inputs[0], *dst = &call->outputs[0];
    ac_operand spare = ac_operand_at(ac_info_like(&dst->info), call->scratch, 0);
    for (int i = 0; i < self->axes.count; i++, src = dst) {
        const axis_plan *each = &self->plans[i];
        int64_t height = each->columns.length, width = each->rows.length;
        ac_fft_batch batch = {&each->columns, call->packed.data, .inverse = self->axes.inverse};
        run_pass(call, batch, (const ac_operand *[]){width > 1 ? &spare : dst, src},
                 self->axes.of[i], width, (const int64_t[2][2]){{width, 1}, {width, 1}});
        if (width == 1)
            continue;
        batch.fft = &each->rows;
        batch.factors =
            (ac_fft_lines){ac_advance(call->packed.data, each->factors_offset), .value_step = 2};
        run_pass(call, batch, (const ac_operand *[]){dst, &spare}, self->axes.of[i], height,
                 (const int64_t[2][2]){{height, 1}, {1, width}});
    }
    return AC_OK;
}

const ac_implementation ac_fft_cpu = {
    .name = "stockham",
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .state_size = sizeof(state),
    .plan = plan,
    .pack = pack,
    .run = run,
};
