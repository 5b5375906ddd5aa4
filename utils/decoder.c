#include <arm_compute/utils/decoder.h>

#include <arm_compute/graph/state.h>

#include "values.h"

#include <math.h>
#include <string.h>

typedef enum role { OTHER, IDS, MASK, POSITIONS, USES_CACHE, PAST } role;

static const char *after(const char *prefix, const char *name)
{
    return name && strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

/* What the two names of a pair share: ".0.key" of "past_key_values.0.key" and "present.0.key". */
static const char *cache_suffix(const char *prefix, const char *name)
{
    const char *rest = after(prefix, name), *shorter = after("_key_values", rest);
    return shorter ? shorter : rest;
}

static role role_of(const ac_graph *graph, const ac_tensor *input)
{
    static const struct {
        const char *name;
        role is;
    } known[] = {
        {"input_ids", IDS},
        {"decoder_input_ids", IDS},
        {"attention_mask", MASK},
        {"position_ids", POSITIONS},
        {"cache_position", POSITIONS},
        {"use_cache_branch", USES_CACHE},
    };
    const char *name = ac_graph_tensor_name(graph, input);
    if (!name)
        return OTHER;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strcmp(name, known[i].name) == 0)
            return known[i].is;
    return after("past", name) && !strstr(name, "encoder") && !strstr(name, "cross") ? PAST : OTHER;
}

bool ac_decoder_fills(const ac_graph *graph, const ac_tensor *input)
{
    return role_of(graph, input) != OTHER;
}

ac_tensor *ac_decoder_ids(const ac_graph *graph)
{
    for (int i = 0; i < ac_graph_input_count(graph); i++)
        if (role_of(graph, ac_graph_input(graph, i)) == IDS)
            return ac_graph_input(graph, i);
    return NULL;
}

static ac_tensor *present_of(const ac_graph *graph, const ac_tensor *past)
{
    const char *wanted = cache_suffix("past", ac_graph_tensor_name(graph, past));
    for (int i = 0; i < ac_graph_output_count(graph); i++) {
        ac_tensor *output = ac_graph_output(graph, i);
        const char *suffix = cache_suffix("present", ac_graph_tensor_name(graph, output));
        if (suffix && strcmp(suffix, wanted) == 0)
            return output;
    }
    return NULL;
}

/* The axis on which the output is longer, where the graph knows that already. Otherwise a free one:
 * that of [batch, heads, length, size] first, and never the batch. -1 if there is none. */
static int growing_axis(const ac_graph *graph, const ac_tensor *past, const ac_tensor *present)
{
    const ac_tensor_info *before = ac_tensor_get_info(past), *grown = ac_tensor_get_info(present);
    for (int axis = 0; grown->rank == before->rank && axis < before->rank; axis++)
        if (grown->shape[axis] > before->shape[axis])
            return axis;
    ac_list sizes = ac_graph_input_constraint(graph, past);
    if (sizes.count > 2 && sizes.values[sizes.count - 2] < 0)
        return sizes.count - 2;
    for (int axis = sizes.count - 1; axis > 0; axis--)
        if (sizes.values[axis] < 0)
            return axis;
    return -1;
}

ac_status ac_decoder_add_caches(ac_graph *graph, int64_t capacity)
{
    if (!graph)
        return ac_fail(AC_ERROR_INVALID, "ac_decoder_add_caches: graph is NULL");
    int pairs = 0;
    for (int i = 0; i < ac_graph_input_count(graph); i++) {
        ac_tensor *past = ac_graph_input(graph, i);
        if (role_of(graph, past) != PAST)
            continue;
        ac_tensor *present = present_of(graph, past);
        if (!present)
            return ac_fail(AC_ERROR_INVALID, "the input '%s' has no output 'present*' to match",
                           ac_graph_tensor_name(graph, past));
        int axis = growing_axis(graph, past, present);
        AC_TRY(axis < 0 ? ac_graph_add_state(graph, past, present)
                        : ac_graph_add_cache(graph, past, present, axis, capacity));
        pairs++;
    }
    return pairs ? AC_OK
                 : ac_fail(AC_ERROR_INVALID, "the model has no input 'past*', and so no KV cache");
}

/* Gives an input the shape [count] or [1,count], and the values `given`, or else those that start
 * at `first` and rise by `step`. */
static ac_status fill_row(ac_graph *graph, ac_tensor *input, int64_t count, const int64_t *given,
                          int64_t first, int64_t step)
{
    int rank = ac_graph_input_constraint(graph, input).count;
    if (rank > 2)
        return ac_fail(AC_ERROR_UNSUPPORTED, "the input '%s' has %d axes, and not [batch, length]",
                       ac_graph_tensor_name(graph, input), rank);
    if (rank != 0)
        AC_TRY(ac_graph_resize_input(graph, input, rank == 1 ? AC_LIST(count) : AC_LIST(1, count)));
    else if (count != 1)
        return ac_fail(AC_ERROR_INVALID, "the input '%s' takes one value, and not %lld",
                       ac_graph_tensor_name(graph, input), (long long)count);
    const ac_tensor_info *info = ac_tensor_get_info(input);
    void *values;
    AC_TRY(ac_tensor_map(input, AC_ACCESS_WRITE, &values));
    int64_t stride = info->rank ? (int64_t)info->strides[info->rank - 1] : 0;
    for (int64_t i = 0; i < count; i++)
        ac_scalar_store(info->type, (char *)values + i * stride,
                        (double)(given ? given[i] : first + i * step));
    return ac_tensor_unmap(input);
}

ac_status ac_decoder_feed(ac_graph *graph, const int64_t *ids, int64_t count)
{
    if (!graph || !ids)
        return ac_fail(AC_ERROR_INVALID, "ac_decoder_feed: graph or ids is NULL");
    if (count < 1 || count > INT32_MAX)
        return ac_fail(AC_ERROR_INVALID, "a step cannot take %lld tokens", (long long)count);
    if (!ac_decoder_ids(graph))
        return ac_fail(AC_ERROR_INVALID, "the model has no input 'input_ids'");
    for (int64_t i = 0; i < count; i++)
        if (ids[i] < 0 || ids[i] > INT32_MAX)
            return ac_fail(AC_ERROR_INVALID, "%lld is not a token's id", (long long)ids[i]);
    int64_t length = ac_graph_state_length(graph);
    for (int i = 0; i < ac_graph_input_count(graph); i++) {
        ac_tensor *input = ac_graph_input(graph, i);
        role is = role_of(graph, input);
        if (is == IDS)
            AC_TRY(fill_row(graph, input, count, ids, 0, 0));
        else if (is == MASK)
            AC_TRY(fill_row(graph, input, length + count, NULL, 1, 0));
        else if (is == POSITIONS)
            AC_TRY(fill_row(graph, input, count, NULL, length, 1));
        else if (is == USES_CACHE)
            AC_TRY(fill_row(graph, input, 1, NULL, 1, 0));
    }
    return AC_OK;
}

static ac_tensor *logits_of(const ac_graph *graph)
{
    for (int i = 0; i < ac_graph_output_count(graph); i++)
        if (strcmp(ac_graph_tensor_name(graph, ac_graph_output(graph, i)), "logits") == 0)
            return ac_graph_output(graph, i);
    return ac_graph_output(graph, 0);
}

/* -1 if one is NaN. */
static int64_t highest(const ac_tensor_info *info, const char *row, int64_t first, int64_t end)
{
    int64_t best = first, stride = (int64_t)info->strides[info->rank - 1];
    double most = -INFINITY;
    for (int64_t i = first; i < end; i++) {
        const void *at = row + i * stride;
        double score =
            info->type == AC_TYPE_F32 ? *(const float *)at : ac_scalar_load(info->type, at);
        if (isnan(score))
            return -1;
        if (score > most)
            most = score, best = i;
    }
    return best;
}

ac_status ac_decoder_best_token(ac_graph *graph, int64_t first, int64_t count, int64_t *token)
{
    if (!graph || !token)
        return ac_fail(AC_ERROR_INVALID, "ac_decoder_best_token: graph or token is NULL");
    ac_tensor *logits = logits_of(graph);
    AC_TRY(ac_check_tensor(logits));
    const ac_tensor_info *info = ac_tensor_get_info(logits);
    int64_t size = info->rank && ac_tensor_info_elements(info) ? info->shape[info->rank - 1] : 0;
    if (first < 0 || first >= size || count < 0 || count > size - first)
        return ac_fail(AC_ERROR_INVALID, "the model scores %lld tokens, and not %lld from %lld on",
                       (long long)size, (long long)count, (long long)first);
    void *values;
    AC_TRY(ac_tensor_map(logits, AC_ACCESS_READ, &values));
    const char *row = values;
    for (int axis = 0; axis < info->rank - 1; axis++)
        row += (info->shape[axis] - 1) * (int64_t)info->strides[axis];
    int64_t best = highest(info, row, first, count ? first + count : size);
    AC_TRY(ac_tensor_unmap(logits));
    if (best < 0)
        return ac_fail(AC_ERROR_INVALID, "the model's scores have NaN");
    *token = best;
    return AC_OK;
}
