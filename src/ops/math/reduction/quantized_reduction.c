/* Sums, means and extremes of quantised bytes, by the kernels of pooling. */
#include "ops/math/reduction/reduction.h"
#include "ops/neural/pooling/quantized_pooling.h"

enum { OUTPUTS_AT_ONCE = 256 };

typedef struct job {
    const ac_call *call;
    const ac_byte_pooling_kernels *kernels;
    ac_reduction_task task;
    ac_byte_fold fold;
    ac_byte_patches patches;
    bool is_across; /* neighbouring outputs have neighbouring values */
    int64_t items_in_row;
} job;

float ac_reduction_multiplier(const ac_call *call, const ac_reduction_task *task)
{
    int64_t count = task->operation == AC_REDUCTION_MEAN ? ac_loop_size(&task->reduced) : 1;
    return ac_requantization_multiplier(call->inputs[0].info.quantization.scale /
                                            (double)ac_max(count, 1),
                                        call->outputs[0].info.quantization.scale);
}

/* The sum or the extreme of one output's centred values. */
static int32_t fold_along(const job *shared, const void *src)
{
    const ac_loop *loop = &shared->task.reduced;
    int64_t length = loop->shape[loop->rank - 1], count = ac_loop_size(loop);
    ptrdiff_t step = loop->strides[0][loop->rank - 1];
    ac_byte_code code = shared->patches.from;
    uint8_t inversion = shared->fold == AC_BYTE_MIN ? UINT8_MAX : 0, gathered[AC_PIECE];
    int32_t total = 0;
    ac_cursor cursor = {0};
    for (int64_t left = count; left > 0; left -= length, ac_cursor_advance(&cursor, loop))
        for (int64_t done = 0; done < length; done += AC_PIECE) {
            size_t size = (size_t)ac_min(AC_PIECE, length - done);
            const uint8_t *values = ac_advance(src, cursor.offsets[0] + (ptrdiff_t)done * step);
            if (step != 1) {
                ac_copy_row(gathered, 1, values, step, size, 1);
                values = gathered;
            }
            if (shared->fold == AC_BYTE_SUM)
                total += shared->kernels->sum(values, size, code.flip);
            else
                total = (int32_t)ac_max(
                    total, shared->kernels->largest(values, size, code.flip ^ inversion));
        }
    return (total ^ inversion) -
           code.zero_point * (shared->fold == AC_BYTE_SUM ? (int32_t)count : 1);
}

static void run_items(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const job *shared = argument;
    const ac_loop *kept = &shared->task.kept;
    ptrdiff_t src_step = kept->strides[0][kept->rank - 1],
              dst_step = kept->strides[1][kept->rank - 1];
    uint8_t results[OUTPUTS_AT_ONCE];
    int32_t totals[OUTPUTS_AT_ONCE] = {0};
    ac_byte_patches patches = shared->patches;
    patches.dst = results;
    for (int64_t item = begin; item < end; item++) {
        ac_cursor cursor = ac_cursor_at(kept, item / shared->items_in_row);
        ptrdiff_t x = (ptrdiff_t)(item % shared->items_in_row * OUTPUTS_AT_ONCE);
        patches.channels = (size_t)ac_min(OUTPUTS_AT_ONCE, kept->shape[kept->rank - 1] - x);
        patches.src = ac_advance(shared->call->inputs[0].at.data, cursor.offsets[0] + x * src_step);
        if (shared->is_across) {
            shared->kernels->across[shared->fold](&patches);
        } else {
            for (size_t i = 0; i < patches.channels; i++)
                totals[i] = fold_along(shared, patches.src + (ptrdiff_t)i * src_step);
            shared->kernels->finish(totals, &patches);
        }
        ac_copy_row(ac_advance(shared->call->outputs[0].at.data, cursor.offsets[1] + x * dst_step),
                    dst_step, results, 1, patches.channels, 1);
    }
}

static ac_status run(const ac_call *call)
{
    const ac_operand *src = &call->inputs[0];
    job shared = {call, AC_KERNEL(call, ac_byte_pooling), .task = ac_reduction_task_of(call)};
    const ac_loop *kept = &shared.task.kept, *reduced = &shared.task.reduced;
    int64_t width = kept->shape[kept->rank - 1];
    shared.fold = shared.task.fold == AC_FOLD_SUM   ? AC_BYTE_SUM
                  : shared.task.fold == AC_FOLD_MAX ? AC_BYTE_MAX
                                                    : AC_BYTE_MIN;
    shared.is_across = width > 1 && kept->strides[0][kept->rank - 1] == 1 && reduced->rank <= 2;
    shared.items_in_row = ac_divide_up(width, OUTPUTS_AT_ONCE);
    shared.patches = (ac_byte_patches){
        .src_end = ac_advance(src->at.data, (ptrdiff_t)ac_info_span(&src->info)),
        .pixels = 1,
        .rows = reduced->rank > 1 ? (size_t)reduced->shape[0] : 1,
        .columns = (size_t)reduced->shape[reduced->rank - 1],
        .row_step = (size_t)reduced->strides[0][0],
        .column_step = (size_t)reduced->strides[0][reduced->rank - 1],
        .from = ac_byte_code_of(&src->info, (ac_activation){0}),
        .to = ac_byte_code_of(&call->outputs[0].info, (ac_activation){0}),
        .multiplier = ac_reduction_multiplier(call, &shared.task),
    };
    ac_parallel_for(call, ac_loop_size(kept) / width * shared.items_in_row,
                    ac_min(width, OUTPUTS_AT_ONCE) * (ac_loop_size(reduced) / 4 + 1), run_items,
                    &shared);
    return AC_OK;
}

const ac_implementation ac_quantized_reduction_cpu = {
    .name = "quantized",
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .is_quantized = true,
    .run = run,
};
