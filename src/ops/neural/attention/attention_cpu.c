/* Attending on a CPU. The rows of a key head are its queries, each with all the heads of the group.
 * A thread takes a chunk of those rows through the keys, a block at a time, and within a block a
 * tile of rows at a time: scores, then weights, then weights x values, all in the cache.
 *
 * Many rows are worth packing each block for the tiles of the matrix product. A few, as in a step
 * of decoding, read it directly. There the keys may be cut into parts too, so that all threads have
 * work, and the parts' sums are merged at the end. */
#include "backends/cpu/f16.h"
#include "ops/neural/attention/attention.h"
#include "ops/neural/attention/kernels.h"
#include "ops/neural/attention/packed_products.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { MOST_DIRECT_ROWS = 12, MOST_DIRECT_HALF_ROWS = 4 };
enum { DIRECT_BLOCK_KEYS = 64, FEWEST_PART_KEYS = 128 };
enum { BLOCK_KEYS = AC_F16_RUN, REGISTER_TILES = 4, ITEMS_PER_THREAD = 3 };
enum { FEWEST_CHUNK_ROWS = 200, MOST_CHUNK_ROWS = 768 };
enum { PADDING = AC_MAX_VECTOR_BYTES / sizeof(float) };

typedef struct state {
    const ac_product_kernel *kernel; /* NULL for the direct products */
    int64_t rows, chunk_rows, chunks, tile_rows, block_keys, parts;
    size_t score_stride, sum_stride;
    struct { /* in a thread's scratch memory */
        size_t queries, query_rows, sums, scores, half_scores, weight_rows, mixed, keys, values,
            transposed;
    } at;
    size_t part_queries, part_sums; /* in the shared scratch memory */
} state;

typedef struct job {
    const ac_call *call;
    const state *plan;
    ac_attention problem;
    ac_attention_rules rules;
    const ac_softmax_steps *softmax;
} job;

/* What a thread works on. */
typedef struct chunk {
    const job *shared;
    int64_t batch, key_head;
    ac_attention_tile all; /* its rows */
    const void **weight_rows;
    ac_packed_block keys, values;
} chunk;

static void plan_scratch(ac_call *call, const ac_attention *problem)
{
    state *self = call->state;
    size_t *bytes = &call->thread_scratch_bytes;
    size_t chunk_rows = (size_t)self->chunk_rows, tile_rows = (size_t)self->tile_rows;
    self->chunks = ac_divide_up(self->rows, self->chunk_rows);
    self->block_keys = ac_clamp(problem->all_keys, 1, self->block_keys);
    self->score_stride = (size_t)ac_round_up(self->block_keys, PADDING);
    self->sum_stride = (size_t)ac_round_up(problem->value_size, PADDING);
    self->at.queries = ac_reserve(bytes, chunk_rows * sizeof(ac_attention_query));
    self->at.query_rows = ac_reserve(bytes, chunk_rows * sizeof(void *));
    self->at.sums = ac_reserve(bytes, chunk_rows * self->sum_stride * sizeof(float));
    self->at.scores = ac_reserve(bytes, tile_rows * self->score_stride * sizeof(float));
    self->at.mixed = ac_reserve(bytes, tile_rows * self->sum_stride * sizeof(float));
    call->scratch_bytes = problem->staging_bytes;
}

static const char *plan_direct(ac_call *call)
{
    state *self = call->state;
    ac_attention problem;
    ac_describe_attention(call, &problem);
    self->rows = problem.query_count * problem.group;
    bool could_multiply_halves = problem.dst.info.type == AC_TYPE_F16 && ac_may_use(call, AC_FP16);
    if (self->rows > (could_multiply_halves ? MOST_DIRECT_HALF_ROWS : MOST_DIRECT_ROWS))
        return "packing pays for so many queries";
    self->chunk_rows = self->tile_rows = ac_max(self->rows, 1);
    self->block_keys = ac_threshold(call->context, DIRECT_BLOCK_KEYS);
    plan_scratch(call, &problem);

    int64_t threads = ac_context_threads(call->context);
    int64_t heads = (int64_t)ac_size_multiply(problem.batches, problem.key_heads);
    self->parts = 1;
    if (heads > 0 && heads < ITEMS_PER_THREAD * threads && threads > 1)
        self->parts = ac_clamp(problem.all_keys / ac_threshold(call->context, FEWEST_PART_KEYS), 1,
                               ac_divide_up(ITEMS_PER_THREAD * threads, heads));
    size_t rows = self->parts > 1 ? (size_t)(heads * self->parts * self->rows) : 0;
    self->part_queries = ac_reserve(&call->scratch_bytes, rows * sizeof(ac_attention_query));
    self->part_sums =
        ac_reserve(&call->scratch_bytes, ac_size_multiply(rows, self->sum_stride * sizeof(float)));
    return NULL;
}

/* A chunk's queries and sums should stay in the second cache. Each chunk packs all the keys again,
 * so there are only as many as that and the threads ask for. */
static int64_t plan_chunk_rows(const ac_call *call, const ac_attention *problem)
{
    const state *self = call->state;
    int64_t threads = ac_context_threads(call->context), rows = ac_max(self->rows, 1);
    int64_t row_bytes = (problem->size + problem->value_size) * (int64_t)sizeof(float);
    int64_t most = ac_clamp(ac_caches_of(call->context).l2 / 3 / row_bytes,
                            ac_threshold(call->context, FEWEST_CHUNK_ROWS), MOST_CHUNK_ROWS);
    int64_t chunks = ac_divide_up(rows, most);
    int64_t heads =
        ac_clamp(problem->batches, 1, INT32_MAX) * ac_min(problem->key_heads, INT32_MAX);
    if (threads > 1)
        chunks = ac_max(chunks, ac_min(ac_divide_up(ITEMS_PER_THREAD * threads, heads),
                                       ac_divide_up(rows, 2 * self->tile_rows)));
    return ac_round_up(ac_divide_up(rows, chunks), self->tile_rows);
}

static const char *plan_tiled(ac_call *call)
{
    state *self = call->state;
    ac_attention problem;
    ac_describe_attention(call, &problem);
    bool is_half = call->inputs[0].info.type == AC_TYPE_F16;
    if (is_half && problem.size > AC_F16_RUN)
        return "the heads are too large for sums in half";
    const ac_product_kernel *kernel = ac_product_kernel_for(call, call->inputs[0].info.type);
    if (!kernel)
        return "this processor has no arithmetic of the type";
    self->kernel = kernel;
    self->rows = problem.query_count * problem.group;
    self->parts = 1;
    self->block_keys = ac_threshold(call->context, BLOCK_KEYS);
    int64_t longest_row = ac_max(problem.size, self->block_keys) * kernel->bias_bytes;
    bool uses_sme2 = ac_product_suits_sme2(call, self->rows, problem.all_keys, longest_row);
    call->extensions |= uses_sme2 ? AC_SME2 : 0;
    self->tile_rows = uses_sme2 ? AC_SME2_ROWS : REGISTER_TILES * kernel->tile_rows;
    self->chunk_rows = plan_chunk_rows(call, &problem);
    plan_scratch(call, &problem);

    size_t *bytes = &call->thread_scratch_bytes, rows = (size_t)self->tile_rows;
    self->at.weight_rows = ac_reserve(bytes, rows * sizeof(void *));
    self->at.half_scores = ac_reserve(bytes, is_half ? rows * self->score_stride * 2 : 0);
    self->at.keys =
        ac_reserve(bytes, ac_packed_block_bytes(kernel, problem.size, self->block_keys));
    self->at.values =
        ac_reserve(bytes, ac_packed_block_bytes(kernel, self->block_keys, problem.value_size));
    self->at.transposed = ac_reserve(
        bytes, uses_sme2 ? rows * (size_t)ac_round_up(longest_row, AC_SME2_UNIT_BYTES) : 0);
    return NULL;
}

static ac_attention_tile rows_of(ac_attention_tile tile, int64_t first, int64_t count)
{
    tile.rows = (size_t)count;
    tile.queries += first;
    tile.query_rows += first;
    tile.sums += first * tile.sum_stride;
    return tile;
}

static void start_queries(const chunk *work, int64_t first_row, const void **query_rows)
{
    const ac_attention *problem = &work->shared->problem;
    const ac_attention_params *params = work->shared->call->params;
    ac_attention_places places =
        ac_attention_places_on_host(work->shared->call, problem, work->batch);
    int64_t number = first_row / problem->group, member = first_row % problem->group;
    for (size_t row = 0; row < work->all.rows; row++) {
        int64_t batch = work->batch, head = work->key_head * problem->group + member;
        int64_t after = places.first_query + number + 1;
        query_rows[row] = ac_row_of_head(&problem->queries.whole, batch, head, number);
        work->all.queries[row] = (ac_attention_query){
            .mask =
                problem->mask.present ? ac_row_of_head(&problem->mask, batch, head, number) : NULL,
            .bias =
                problem->bias.present ? ac_row_of_head(&problem->bias, batch, head, number) : NULL,
            .dst = ac_row_of_head(&problem->dst, batch, head, number),
            .first = params->window ? ac_max(after - params->window, 0) : 0,
            .end = params->causal ? ac_min(after, places.length) : places.length,
            .largest = -FLT_MAX, /* and not -infinity, which cannot be taken from itself */
        };
        if (++member == problem->group) {
            member = 0;
            number++;
        }
    }
    memset(work->all.sums, 0, work->all.rows * work->all.sum_stride * sizeof(float));
}

static ac_attention_rows rows_from(const chunk *work, const ac_attention_factor *factor,
                                   int64_t key)
{
    return (ac_attention_rows){ac_row_of_head(&factor->whole, work->batch, work->key_head, key),
                               factor->whole.info.strides[2]};
}

static void attend_directly(chunk *work, int64_t first_key, int64_t count)
{
    const job *shared = work->shared;
    ac_attention_rows keys = rows_from(work, &shared->problem.keys, first_key);
    ac_attention_rows values = rows_from(work, &shared->problem.values, first_key);
    ac_attention_tile *tile = &work->all;
    tile->first_key = first_key;
    tile->keys = (size_t)count;
    AC_KERNEL(shared->call, ac_score_keys)(tile, &shared->rules, keys, values);
    shared->softmax->weigh(tile, &shared->rules);
    keys.first += count * keys.stride;
    AC_KERNEL(shared->call, ac_mix_values)(tile, &shared->rules, values, keys);
    shared->softmax->accumulate(tile, &shared->rules);
}

static void attend_in_tiles(chunk *work, int64_t first_key, int64_t count)
{
    const job *shared = work->shared;
    const ac_attention *problem = &shared->problem;
    ac_attention_rows keys = rows_from(work, &problem->keys, first_key);
    ac_attention_rows values = rows_from(work, &problem->values, first_key);
    size_t bytes = (size_t)shared->plan->kernel->bias_bytes;
    work->keys.columns = work->values.depth = count;
    ac_pack_block(&work->keys, keys.first, bytes, keys.stride);
    ac_pack_block(&work->values, values.first, values.stride, bytes);

    int64_t rows = (int64_t)work->all.rows, tile_rows = shared->plan->tile_rows;
    for (int64_t row = 0; row < rows; row += tile_rows) {
        ac_attention_tile tile = rows_of(work->all, row, ac_min(tile_rows, rows - row));
        int64_t seen = ac_min(count, tile.queries[tile.rows - 1].end - first_key);
        if (seen <= 0 || tile.queries[0].first >= first_key + count)
            continue;
        tile.first_key = first_key;
        tile.keys = (size_t)seen;
        ac_multiply_by_block(&work->keys, tile.query_rows, tile.rows, problem->size, seen,
                             (void *)work->weight_rows[0], tile.score_stride * bytes);
        shared->softmax->weigh(&tile, &shared->rules);
        ac_multiply_by_block(&work->values, work->weight_rows, tile.rows, seen, problem->value_size,
                             tile.mixed, tile.sum_stride * bytes);
        shared->softmax->accumulate(&tile, &shared->rules);
    }
}

static void get_ready_to_pack(chunk *work, char *scratch)
{
    const job *shared = work->shared;
    const state *plan = shared->plan;
    work->keys = (ac_packed_block){.kernel = plan->kernel,
                                   .multiply = ac_tile_code_here(shared->call, plan->kernel)};
#ifdef __aarch64__
    if (shared->call->extensions & AC_SME2 && ac_sme2_is_free())
        work->keys.transposed = scratch + plan->at.transposed;
#endif
    work->values = work->keys;
    work->keys.panels = scratch + plan->at.keys;
    work->keys.scale = shared->rules.scale;
    work->keys.depth = shared->problem.size;
    work->values.panels = scratch + plan->at.values;
    work->values.scale = 1;
    work->values.columns = shared->problem.value_size;

    char *weights =
        scratch + (shared->rules.multiplies_halves ? plan->at.half_scores : plan->at.scores);
    work->weight_rows = (const void **)(scratch + plan->at.weight_rows);
    for (int64_t row = 0; row < plan->tile_rows; row++)
        work->weight_rows[row] = weights + row * plan->score_stride * plan->kernel->bias_bytes;
}

/* An item of a job whose keys are cut into parts keeps its results until they are merged. */
static void keep_in_shared_scratch(const job *shared, int64_t item, ac_attention_tile *tile)
{
    const state *plan = shared->plan;
    tile->queries = ac_advance(shared->call->scratch.data, plan->part_queries);
    tile->sums = ac_advance(shared->call->scratch.data, plan->part_sums);
    tile->queries += item * plan->rows;
    tile->sums += item * plan->rows * plan->sum_stride;
}

/* An item is a part of the keys, for a chunk of a key head's rows. */
static void attend_items(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    const job *shared = argument;
    const state *plan = shared->plan;
    const void **query_rows = ac_advance(scratch, plan->at.query_rows);
    chunk work = {shared, .all = {
                              .queries = ac_advance(scratch, plan->at.queries),
                              .query_rows = query_rows,
                              .scores = ac_advance(scratch, plan->at.scores),
                              .half_scores = ac_advance(scratch, plan->at.half_scores),
                              .mixed = ac_advance(scratch, plan->at.mixed),
                              .sums = ac_advance(scratch, plan->at.sums),
                              .score_stride = plan->score_stride,
                              .sum_stride = plan->sum_stride,
                          }};
    if (plan->kernel)
        get_ready_to_pack(&work, scratch);
    for (int64_t item = begin; item < end; item++) {
        int64_t part = item % plan->parts, number = item / plan->parts,
                head = number / plan->chunks;
        /* Under a causal mask the last chunks take longest, so they start first. */
        int64_t first_row = (plan->chunks - 1 - number % plan->chunks) * plan->chunk_rows;
        work.batch = head / shared->problem.key_heads;
        work.key_head = head % shared->problem.key_heads;
        work.all.rows = (size_t)ac_min(plan->chunk_rows, plan->rows - first_row);
        if (plan->parts > 1)
            keep_in_shared_scratch(shared, item, &work.all);
        start_queries(&work, first_row, query_rows);

        int64_t first = work.all.queries[0].first;
        int64_t keys = ac_max(work.all.queries[work.all.rows - 1].end - first, 0);
        int64_t stop = first + keys * (part + 1) / plan->parts;
        for (int64_t key = first + keys * part / plan->parts; key < stop; key += plan->block_keys)
            (plan->kernel ? attend_in_tiles
                          : attend_directly)(&work, key, ac_min(plan->block_keys, stop - key));
        if (plan->parts == 1)
            shared->softmax->finish(&work.all, &shared->rules);
    }
}

/* Of two parts of a query, the one with the smaller largest score is corrected, and takes in the
 * other's sums as if they were a new block's. */
static void merge_parts(const job *shared, int64_t head, int64_t row)
{
    const state *plan = shared->plan;
    ac_attention_tile merged = {0};
    for (int64_t part = 0; part < plan->parts; part++) {
        ac_attention_tile own = {.rows = 1, .sum_stride = plan->sum_stride};
        keep_in_shared_scratch(shared, head * plan->parts + part, &own);
        own.queries += row;
        own.sums += row * plan->sum_stride;
        if (part == 0) {
            merged = own;
            continue;
        }
        bool raises = own.queries->largest > merged.queries->largest;
        ac_attention_tile high = raises ? own : merged;
        merged = raises ? merged : own;
        ac_attention_query *query = merged.queries;
        query->correction = expf(query->largest - high.queries->largest);
        query->total = query->total * query->correction + high.queries->total;
        query->largest = high.queries->largest;
        merged.mixed = high.sums;
        shared->softmax->accumulate(&merged, &shared->rules);
    }
    shared->softmax->finish(&merged, &shared->rules);
}

static ac_status run(const ac_call *call)
{
    const state *plan = call->state;
    const ac_attention_params *params = call->params;
    job shared;
    const ac_attention *problem = &shared.problem;
    ac_describe_attention(call, &shared.problem);
    AC_TRY(ac_stage_attention_on_host(call, problem));
    shared.call = call;
    shared.plan = plan;
    shared.softmax = AC_KERNEL(call, ac_online_softmax);
    bool is_half = problem->dst.info.type == AC_TYPE_F16;
    shared.rules = (ac_attention_rules){
        .scale = problem->scale,
        .softcap = params->softcap,
        .masked_score = problem->masked_score,
        .mask_hides = params->mask_hides,
        .is_bias_half = problem->bias.info.type == AC_TYPE_F16,
        .is_mask_uniform = problem->mask.info.shape[3] == 1,
        .is_bias_uniform = problem->bias.present && problem->bias.info.shape[3] == 1,
        .is_half = is_half,
        .multiplies_halves = is_half && plan->kernel,
        .if_all_hidden = problem->if_all_hidden,
        .size = (size_t)problem->size,
        .value_size = (size_t)problem->value_size,
    };

    /* A key costs as much to fetch or to pack as it does to multiply by a few rows. */
    int64_t heads = problem->batches * problem->key_heads;
    int64_t cost = (plan->chunk_rows + 4) * (problem->all_keys / plan->parts + 1) *
                   (problem->size + problem->value_size) / 2;
    ac_parallel_for(call, heads * plan->chunks * plan->parts, cost, attend_items, &shared);
    for (int64_t row = 0; plan->parts > 1 && row < heads * plan->rows; row++)
        merge_parts(&shared, row / plan->rows, row % plan->rows);
    return AC_OK;
}

#define ANY_METHOD                                                                                 \
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS}, .state_size = sizeof(state), .run = run

const ac_implementation ac_attention_direct_cpu = {
    .name = "direct", .f16 = AC_F16_TOO, .plan = plan_direct, ANY_METHOD};
const ac_implementation ac_attention_tiled_f16_cpu = {
    .name = "f16_tiled", .f16 = AC_F16_ONLY, .plan = plan_tiled, ANY_METHOD};
const ac_implementation ac_attention_tiled_cpu = {.name = "tiled", .plan = plan_tiled, ANY_METHOD};
