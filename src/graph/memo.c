#include "graph/memo.h"

#include "core/quantization.h"

#include <string.h>

/* An operand that the result depends on. Holding its storage keeps that address from being reused.
 */
typedef struct source {
    ac_storage *storage; /* NULL where only the info counts */
    size_t offset;
    ac_tensor_info info;
    uint64_t quantization; /* its hash, since the info's scales go with their tensor */
} source;

typedef struct ac_memo {
    size_t bytes; /* of this block, which goes on with the sources, the results and the params */
    const ac_operator *op;
    const ac_implementation *packer; /* NULL for folded outputs */
    int source_count, result_count;
    int stage;
    bool is_stale;
    source sources[];
} ac_memo;

static ac_storage **results_of(const ac_memo *memo)
{
    return (ac_storage **)&memo->sources[memo->source_count];
}

static void *params_of(const ac_memo *memo)
{
    return ac_advance(memo, (ptrdiff_t)(memo->bytes - memo->op->params_size));
}

static source source_of(const ac_function *function, const ac_implementation *packer, int index)
{
    const ac_tensor *tensor = function->tensors[index];
    bool is_input = index < function->call.input_count;
    bool is_read = is_input && (!packer || (index < 32 && packer->packed_inputs >> index & 1));
    if (!tensor || (!is_read && packer && packer->packs_only_weights))
        return (source){0};
    return (source){is_read ? tensor->storage : NULL, is_read ? tensor->offset : 0, tensor->info,
                    ac_quantization_hash(&tensor->info)};
}

static bool same_source(const source *a, const source *b)
{
    return a->storage == b->storage && a->offset == b->offset && a->info.layout == b->info.layout &&
           a->quantization == b->quantization && ac_same_elements(&a->info, &b->info) &&
           ac_same_strides(&a->info, &b->info);
}

/* Field by field, since the padding between them holds anything. */
static bool same_params(const ac_operator *op, const void *first, const void *second)
{
    bool same = true;
    for (const ac_field *field = op->fields; same && field && field->name; field++) {
        const void *a = ac_advance(first, field->offset), *b = ac_advance(second, field->offset);
        size_t bytes = field->kind == AC_FIELD_BOOL      ? sizeof(bool)
                       : field->kind == AC_FIELD_PADDING ? sizeof(ac_padding)
                                                         : field->count * sizeof(int);
        same = field->kind == AC_FIELD_LIST ? ac_same_list(*(const ac_list *)a, *(const ac_list *)b)
                                            : memcmp(a, b, bytes) == 0;
    }
    return same;
}

static ac_memo *recall(const ac_graph *graph, const ac_function *function,
                       const ac_implementation *packer, int stage)
{
    int count = ac_function_tensor_count(function);
    for (int m = 0; m < graph->memos.count; m++) {
        ac_memo *memo = ac_pointer_at(&graph->memos, m);
        bool matches = memo->op == function->op && memo->packer == packer &&
                       memo->source_count == count &&
                       (!packer || results_of(memo)[0]->bytes == function->packed->bytes) &&
                       same_params(memo->op, params_of(memo), function->call.params);
        for (int i = 0; matches && i < count; i++) {
            source wanted = source_of(function, packer, i);
            matches = same_source(&memo->sources[i], &wanted);
        }
        if (matches) {
            memo->stage = memo->is_stale ? stage : memo->stage;
            memo->is_stale = false;
            return memo;
        }
    }
    return NULL;
}

static void retain(ac_storage *storage)
{
    ac_storage_retain(storage);
}

static void for_each_storage(const ac_memo *memo, void (*visit)(ac_storage *))
{
    for (int i = 0; i < memo->source_count; i++)
        if (memo->sources[i].storage)
            visit(memo->sources[i].storage);
    for (int i = 0; i < memo->result_count; i++)
        if (results_of(memo)[i])
            visit(results_of(memo)[i]);
}

static ac_memo *append(ac_graph *graph, size_t bytes)
{
    ac_memo *memo = ac_context_new(graph->source.context, bytes);
    if (memo && ac_context_push(graph->source.context, &graph->memos, memo) == AC_OK)
        return memo;
    ac_context_delete(graph->source.context, memo);
    return NULL;
}

static ac_status remember(ac_graph *graph, const ac_function *function,
                          const ac_implementation *packer, int stage)
{
    const ac_call *call = &function->call;
    int sources = ac_function_tensor_count(function), results = packer ? 1 : call->output_count;
    size_t bytes = sizeof(ac_memo) + sources * sizeof(source) + results * sizeof(ac_storage *);
    ac_reserve(&bytes, function->op->params_size);
    ac_memo *memo = append(graph, bytes);
    if (!memo)
        return AC_ERROR_OUT_OF_MEMORY;
    *memo = (ac_memo){bytes, function->op, packer, sources, results, .stage = stage};
    for (int i = 0; i < sources; i++)
        memo->sources[i] = source_of(function, packer, i);
    for (int i = 0; i < results; i++) {
        const ac_tensor *output = function->tensors[call->input_count + i];
        results_of(memo)[i] = packer ? function->packed : output ? output->storage : NULL;
    }
    memcpy(params_of(memo), call->params, function->op->params_size);
    for_each_storage(memo, retain);
    return AC_OK;
}

static void replace(ac_storage **storage, ac_storage *remembered)
{
    ac_storage_retain(remembered);
    ac_storage_release(*storage);
    *storage = remembered;
}

ac_status ac_memos_fold(ac_graph *graph, ac_function *function)
{
    int stage = graph->stages.count - 1;
    ac_tensor **outputs = function->tensors + function->call.input_count;
    const ac_memo *memo = recall(graph, function, NULL, stage);
    if (!memo)
        AC_TRY(ac_function_run_unobserved(function));
    for (int i = 0; i < function->call.output_count; i++) {
        if (outputs[i] && memo)
            replace(&outputs[i]->storage, results_of(memo)[i]);
        else if (outputs[i])
            outputs[i]->storage->constant = true;
    }
    return memo ? AC_OK : remember(graph, function, NULL, stage);
}

ac_status ac_memos_prepare(ac_graph *graph, ac_function *function, int stage)
{
    const ac_implementation *packer = function->implementation;
    if (function->is_prepared || !function->packed || !packer->packed_inputs)
        return ac_function_prepare(function);
    const ac_memo *memo = recall(graph, function, packer, stage);
    if (memo)
        replace(&function->packed, results_of(memo)[0]);
    AC_TRY(ac_function_prepare(function));
    return memo || function->repacks ? AC_OK : remember(graph, function, packer, stage);
}

void ac_memos_mark_stale(ac_graph *graph, int first_stage)
{
    for (int i = 0; i < graph->memos.count; i++) {
        ac_memo *memo = ac_pointer_at(&graph->memos, i);
        memo->is_stale |= memo->stage >= first_stage;
    }
}

void ac_memos_drop_stale(ac_graph *graph)
{
    ac_memo **memos = graph->memos.items;
    int kept = 0;
    for (int i = 0; i < graph->memos.count; i++) {
        if (!memos[i]->is_stale) {
            memos[kept++] = memos[i];
            continue;
        }
        for_each_storage(memos[i], ac_storage_release);
        ac_context_delete(graph->source.context, memos[i]);
    }
    graph->memos.count = kept;
}

ac_status ac_memos_copy(ac_graph *clone, const ac_graph *graph)
{
    for (int i = 0; i < graph->memos.count; i++) {
        const ac_memo *memo = ac_pointer_at(&graph->memos, i);
        ac_memo *copy = append(clone, memo->bytes);
        if (!copy)
            return AC_ERROR_OUT_OF_MEMORY;
        memcpy(copy, memo, memo->bytes);
        copy->is_stale = true;
        for_each_storage(copy, retain);
    }
    return AC_OK;
}
