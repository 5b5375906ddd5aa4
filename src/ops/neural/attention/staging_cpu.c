/* The first step of attention on a CPU: the rotary embedding, and appending to the past. */
#include "backends/cpu/copy.h"
#include "ops/neural/attention/attention.h"
#include "runtime/bad_index.h"

#include <string.h>

ac_attention_places ac_attention_places_on_host(const ac_call *call, const ac_attention *problem,
                                                int64_t batch)
{
    const ac_attention_params *params = call->params;
    const ac_operand *lengths = &call->inputs[AC_ATTENTION_LENGTHS];
    int64_t length =
        lengths->present ? *(const int32_t *)ac_row(lengths, batch) : problem->all_keys;
    int64_t first_new = problem->has_past ? ac_max(length - problem->new_keys, 0) : 0;
    return (ac_attention_places){length, first_new,
                                 params->aligns_first ? first_new : length - problem->query_count};
}

typedef struct staging {
    const ac_call *call;
    const ac_attention *problem;
    const ac_attention_factor *factor;
} staging;

static void place_heads(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    const staging *work = argument;
    const ac_attention_factor *factor = work->factor;
    const ac_operand *angles = &work->call->inputs[AC_ATTENTION_COSINES];
    const ac_operand *given = &factor->given, *whole = &factor->whole;
    ac_rotary_kernel *rotate = AC_KERNEL(work->call, ac_rotate_row);
    bool is_query = factor == &work->problem->queries, turns = factor->rotation.rotated;
    int64_t heads = given->info.shape[1], rows = given->info.shape[2];
    size_t row_bytes = factor->rotation.size * ac_data_type_size(given->info.type);
    for (int64_t item = begin; item < end; item++) {
        int64_t batch = item / heads, head = item % heads;
        int64_t first = ac_attention_places_on_host(work->call, work->problem, batch).first_new_key;
        for (int64_t row = 0, place = first; row < rows; row++, place++)
            rotate(ac_row_of_head(whole, batch, head, is_query ? row : place),
                   ac_row_of_head(given, batch, head, row), turns ? ac_row(angles, place) : NULL,
                   turns ? ac_row(angles + 1, place) : NULL, &factor->rotation);
        for (int64_t row = ac_max(first + rows, work->problem->past_keys);
             row < whole->info.shape[2]; row++)
            memset(ac_row_of_head(whole, batch, head, row), 0, row_bytes);
    }
}

static void stage(const ac_call *call, const ac_attention *problem,
                  const ac_attention_factor *factor)
{
    if (factor->past.present) {
        ac_operand start = factor->whole;
        start.info.shape[2] = problem->past_keys;
        ac_cpu_copy(call, &start, &factor->past);
    }
    const ac_tensor_info *info = &factor->given.info;
    if (factor->is_staged && ac_tensor_info_elements(info) > 0)
        ac_parallel_for(call, ac_info_extent(info, 0, 2), 2 * ac_info_extent(info, 2, 4),
                        place_heads, &(staging){call, problem, factor});
}

ac_status ac_stage_attention_on_host(const ac_call *call, const ac_attention *problem)
{
    for (int64_t batch = 0; call->inputs[AC_ATTENTION_LENGTHS].present && batch < problem->batches;
         batch++) {
        int64_t length = ac_attention_places_on_host(call, problem, batch).length;
        if (length < 0 || length > problem->longest) /* as the index of the last key */
            return ac_blame("lengths", ac_bad_index(length - 1, 2, problem->longest));
    }
    stage(call, problem, &problem->queries);
    stage(call, problem, &problem->keys);
    stage(call, problem, &problem->values);
    return AC_OK;
}
