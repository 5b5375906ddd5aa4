#include "graph/constants/cache.h"

#include "core/quantization.h"
#include "graph/constants/lazy_fold.h"
#include "runtime/origin.h"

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
    size_t bytes;  /* of this block, which goes on with the sources and the params */
    uintptr_t key; /* that a graph's memos are sorted by */
    const ac_operator *op;
    const ac_implementation *packer; /* NULL for folded outputs */
    ac_storage *result;
    int source_count;
    int stage;
    bool is_stale;
    source sources[];
} ac_memo;

static ac_memo *memo_at(const ac_graph *graph, int index)
{
    return ac_pointer_at(&graph->memos, index);
}

static void *params_of(const ac_memo *memo)
{
    return ac_advance(memo, (ptrdiff_t)(memo->bytes - memo->op->params_size));
}

static bool is_read(const ac_function *function, const ac_implementation *packer, int index)
{
    return index < function->call.input_count && function->tensors[index] &&
           (!packer || (index < 32 && packer->packed_inputs >> index & 1));
}

static source source_of(const ac_function *function, const ac_implementation *packer, int index)
{
    const ac_tensor *tensor = function->tensors[index];
    bool reads = is_read(function, packer, index);
    bool is_shapeless = !reads && packer && packer->packs_only_weights;
    if (!tensor || (is_shapeless && !packer->is_quantized))
        return (source){0};
    if (is_shapeless)
        return (source){.info.type = tensor->info.type,
                        .quantization = ac_quantization_hash(&tensor->info)};
    return (source){reads ? tensor->storage : NULL, reads ? tensor->offset : 0, tensor->info,
                    ac_quantization_hash(&tensor->info)};
}

static uintptr_t key_of(const ac_function *function, const ac_implementation *packer)
{
    uintptr_t key = 0;
    for (int i = 0; i < function->call.input_count; i++)
        if (is_read(function, packer, i))
            key = 31 * key + (uintptr_t)function->tensors[i]->storage;
    return key;
}

/* The place of the first memo with this key or a greater one. */
static int search(const ac_graph *graph, uintptr_t key)
{
    int low = 0, high = graph->memos.count;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (memo_at(graph, middle)->key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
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
    uintptr_t key = key_of(function, packer);
    for (int m = search(graph, key); m < graph->memos.count && memo_at(graph, m)->key == key; m++) {
        ac_memo *memo = memo_at(graph, m);
        bool matches = memo->op == function->op && memo->packer == packer &&
                       memo->source_count == count &&
                       (!packer || memo->result->bytes == function->packed->bytes) &&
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
    visit(memo->result);
}

static ac_memo *insert(ac_graph *graph, size_t bytes, int place)
{
    ac_memo *memo = ac_context_new(graph->source.context, bytes);
    if (!memo || ac_context_push(graph->source.context, &graph->memos, memo) != AC_OK) {
        ac_context_delete(graph->source.context, memo);
        return NULL;
    }
    ac_memo **memos = graph->memos.items;
    memmove(memos + place + 1, memos + place, (graph->memos.count - 1 - place) * sizeof(ac_memo *));
    return memos[place] = memo;
}

static ac_status remember(ac_graph *graph, const ac_function *function,
                          const ac_implementation *packer, ac_storage *result, int stage)
{
    int sources = ac_function_tensor_count(function);
    size_t bytes = sizeof(ac_memo) + sources * sizeof(source);
    ac_reserve(&bytes, function->op->params_size);
    uintptr_t key = key_of(function, packer);
    ac_memo *memo = insert(graph, bytes, search(graph, key));
    if (!memo)
        return AC_ERROR_OUT_OF_MEMORY;
    *memo = (ac_memo){bytes, key, function->op, packer, result, sources, .stage = stage};
    for (int i = 0; i < sources; i++)
        memo->sources[i] = source_of(function, packer, i);
    memcpy(params_of(memo), function->call.params, function->op->params_size);
    for_each_storage(memo, retain);
    return AC_OK;
}

/* Moves the outputs into one storage, since they are made together, and returns their bytes. */
static size_t gather_outputs(ac_function *function, ac_storage *result)
{
    size_t bytes = 0;
    for (int i = function->call.input_count; i < ac_function_tensor_count(function); i++) {
        ac_tensor *output = function->tensors[i];
        if (output) {
            output->offset += ac_reserve(&bytes, output->storage->bytes);
            ac_storage_replace(&output->storage, result);
        }
    }
    return bytes;
}

ac_status ac_memos_fold(ac_graph *graph, ac_function *function)
{
    int stage = graph->stages.count - 1;
    const ac_memo *memo = recall(graph, function, NULL, stage);
    if (memo) {
        gather_outputs(function, memo->result);
        return AC_OK;
    }
    ac_storage *result = ac_storage_create(function->context, 0);
    if (!result)
        return AC_ERROR_OUT_OF_MEMORY;
    result->bytes = gather_outputs(function, result);
    ac_status status = ac_fold_lazily(function, result);
    status = status == AC_OK ? remember(graph, function, NULL, result, stage) : status;
    ac_storage_release(result);
    return status;
}

static bool has_weights_to_pack(const ac_function *function)
{
    return !function->is_prepared && function->packed && function->implementation->packed_inputs;
}

ac_status ac_memos_prepare(ac_graph *graph, ac_function *function, int stage, ac_pages *pages)
{
    /* Weights that are packed already have passed the revision, and may have been shed since. */
    if (has_weights_to_pack(function) && function->implementation->revise &&
        !recall(graph, function, function->implementation, stage))
        AC_TRY(ac_blame(function->layer, ac_function_revise(function)));
    if (!has_weights_to_pack(function))
        return ac_function_prepare(function);
    const ac_implementation *packer = function->implementation;
    const ac_memo *memo = recall(graph, function, packer, stage);
    if (memo)
        ac_storage_replace(&function->packed, memo->result);
    else
        AC_TRY(ac_blame(function->layer, ac_storage_allocate_weights(function->packed, pages)));
    AC_TRY(ac_function_prepare(function));
    return memo || function->repacks ? AC_OK
                                     : remember(graph, function, packer, function->packed, stage);
}

ac_status ac_memos_visit_folded(const ac_graph *graph, ac_storage_visitor *visit, void *argument)
{
    for (int i = 0; i < graph->memos.count; i++)
        if (!memo_at(graph, i)->packer && !memo_at(graph, i)->is_stale)
            AC_TRY(visit(memo_at(graph, i)->result, argument));
    return AC_OK;
}

void ac_memos_mark_stale(ac_graph *graph, int first_stage)
{
    for (int i = 0; i < graph->memos.count; i++) {
        ac_memo *memo = memo_at(graph, i);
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
        const ac_memo *memo = memo_at(graph, i);
        ac_memo *copy = insert(clone, memo->bytes, i);
        if (!copy)
            return AC_ERROR_OUT_OF_MEMORY;
        memcpy(copy, memo, memo->bytes);
        copy->is_stale = true;
        for_each_storage(copy, retain);
    }
    return AC_OK;
}
