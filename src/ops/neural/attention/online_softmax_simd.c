/* A softmax that sees its scores a block at a time. A query keeps its largest score so far, and
 * weighs each block against that. When a block raises it, all that was summed before shrinks by one
 * factor, the correction. The division by the total of the weights comes last. */
#include "ops/neural/attention/floats_simd.h"
#include "ops/neural/attention/kernels.h"
#include "simd/maths.h"
#include "simd/registers.h"

/* Independent vectors in a step, which hide the latency of each other's instructions. */
enum { STEP_VECTORS = 4, STEP = STEP_VECTORS * F32_LANES };

/* Weights in half are this much smaller, so that a block's sum of weighted values cannot overflow.
 */
#define HALF_HEADROOM 0x1p-8f

SIMD_INLINE vs32 is_set(const uint8_t *mask, size_t count)
{
    vu8 bytes =
        count >= F32_LANES ? simd_load_bytes(mask, F32_LANES) : simd_load_bytes(mask, count);
    return u16_widen_low(u8_widen_low(bytes)) != 0;
}

/* Applies the cap, the mask and the bias to `count` scores, from this key on. */
SIMD_INLINE vf32 adjusted(vf32 scores, const ac_attention_query *query, size_t key, size_t count,
                          const ac_attention_rules *rules)
{
    if (rules->softcap != 0)
        scores = f32_multiply(f32_tanh(f32_multiply(scores, f32_splat(1 / rules->softcap))),
                              f32_splat(rules->softcap));
    const uint8_t *mask = query->mask;
    if (mask) {
        vs32 set = rules->is_mask_uniform ? s32_splat(*mask ? -1 : 0) : is_set(mask + key, count);
        scores = f32_select(rules->mask_hides ? set : ~set, f32_splat(rules->masked_score), scores);
    }
    if (!query->bias)
        return scores;
    return f32_add(scores, rules->is_bias_uniform
                               ? f32_splat(load_floats(query->bias, 0, 1, rules->is_bias_half)[0])
                               : load_floats(query->bias, key, count, rules->is_bias_half));
}

/* The usual scores, which need no more than a bias of F32, up to a multiple of STEP. */
SIMD_INLINE vf32 scan_steps(float *scores, const uint16_t *halves, const float *bias, size_t count,
                            vf32 largest, bool is_half, bool has_bias)
{
    for (size_t at = 0; at < count; at += STEP) {
        vf32 step[STEP_VECTORS];
        EACH (v, STEP_VECTORS) {
            size_t own = at + v * F32_LANES;
            step[v] = is_half ? f32_load_halves(halves + own) : f32_load(scores + own);
            if (has_bias)
                step[v] = f32_add(step[v], f32_load(bias + own));
        }
        EACH (v, STEP_VECTORS)
            if (is_half || has_bias)
                f32_store(scores + at + v * F32_LANES, step[v]);
        largest = f32_max(largest, f32_max(f32_max(step[0], step[1]), f32_max(step[2], step[3])));
    }
    return largest;
}

/* Leaves a row's final scores in F32, with -infinity for the keys that the query may not see and
 * for the padding. Returns the query's largest score, with these. */
SIMD_INLINE float scan_row(const ac_attention_tile *tile, size_t row,
                           const ac_attention_rules *rules, bool is_half)
{
    const ac_attention_query *query = &tile->queries[row];
    float *scores = tile->scores + row * tile->score_stride;
    const uint16_t *halves = tile->half_scores + (is_half ? row * tile->score_stride : 0);
    size_t first_key = (size_t)tile->first_key, at = 0;
    size_t first = (size_t)ac_clamp(query->first - tile->first_key, 0, (int64_t)tile->keys);
    size_t end = (size_t)ac_clamp(query->end - tile->first_key, 0, (int64_t)tile->keys);
    vf32 largest = f32_splat(query->largest);
    if (first == 0 && rules->softcap == 0 && !query->mask && !rules->is_bias_half &&
        !rules->is_bias_uniform) {
        const float *bias = query->bias;
        at = end - end % STEP;
        largest = bias ? scan_steps(scores, halves, bias + first_key, at, largest, is_half, true)
                       : scan_steps(scores, halves, NULL, at, largest, is_half, false);
    }
    for (; at < tile->keys; at += F32_LANES) {
        vf32 own = is_half ? f32_load_halves(halves + at) : f32_load(scores + at);
        own = adjusted(own, query, first_key + at, tile->keys - at, rules);
        if (at < first || at + F32_LANES > end) {
            vs32 keys = s32_lane_numbers() + (int32_t)at;
            own = f32_select((keys >= (int32_t)first) & (keys < (int32_t)end), own,
                             f32_splat(-INFINITY));
        }
        f32_store(scores + at, own);
        largest = f32_max(largest, own);
    }
    return f32_largest(largest);
}

/* e^x of several vectors, for x up to 0. As 2^n x 2^r, with n the integer nearest to x / ln 2. The
 * error of that quotient grows with -x, but then the weight no longer counts. Each step is taken
 * for all the vectors, so that a core that issues in order does not wait for the last one's result.
 */
SIMD_INLINE void exponentiate(vf32 *x, int vectors)
{
    static const float fit[] = {0.00132647273f, 0.00967151299f, 0.0555073358f, 0.240222424f,
                                0.693147004f};       /* of (2^r - 1) / r */
    const vf32 rounder = f32_splat(0x1.8p23f + 127); /* which also adds the exponent's bias */
    const vf32 log2_e = f32_splat(1.44269504f);
    vf32 power[STEP_VECTORS], r[STEP_VECTORS];
    EACH (v, vectors)
        x[v] = f32_max(f32_splat(-88), x[v]); /* which gives 0 */
    EACH (v, vectors)
        power[v] = f32_fma(rounder, x[v], log2_e);
    EACH (v, vectors)
        r[v] = f32_subtract(rounder, power[v]);
    EACH (v, vectors)
        r[v] = f32_pinned(f32_fma(r[v], x[v], log2_e));
    EACH (v, vectors) {
        power[v] = (vf32)((vu32)power[v] << 23);
        x[v] = f32_splat(fit[0]);
    }
    EACH (i, 4 * vectors)
        x[i % vectors] =
            f32_pinned(f32_fma(f32_splat(fit[1 + i / vectors]), x[i % vectors], r[i % vectors]));
    EACH (v, vectors)
        x[v] = f32_pinned(f32_multiply(x[v], r[v]));
    EACH (v, vectors)
        x[v] = f32_pinned(f32_fma(power[v], power[v], x[v]));
}

SIMD_INLINE vf32 store_weights(float *scores, uint16_t *halves, size_t at, vf32 largest,
                               int vectors, bool is_half)
{
    vf32 weights[STEP_VECTORS];
    EACH (v, vectors)
        weights[v] = f32_pinned(f32_load(scores + at + v * F32_LANES));
    EACH (v, vectors)
        weights[v] = f32_pinned(f32_subtract(weights[v], largest));
    exponentiate(weights, vectors);
    EACH (v, vectors) {
        if (is_half)
            f32_store_halves(halves + at + v * F32_LANES,
                             f32_multiply(weights[v], f32_splat(HALF_HEADROOM)));
        else
            f32_store(scores + at + v * F32_LANES, weights[v]);
    }
    return vectors == 1 ? weights[0]
                        : f32_add(f32_add(weights[0], weights[1]), f32_add(weights[2], weights[3]));
}

/* Each loop goes through all the rows, so that one row's work hides the end of another's. */
SIMD_INLINE void weigh_rows(const ac_attention_tile *tile, const ac_attention_rules *rules,
                            bool is_half)
{
    for (size_t row = 0; row < tile->rows; row++) {
        ac_attention_query *query = &tile->queries[row];
        float largest = scan_row(tile, row, rules, is_half);
        query->correction = query->largest - largest;
        query->largest = largest;
    }
    for (size_t row = 0; row < tile->rows; row++) {
        ac_attention_query *query = &tile->queries[row];
        float *scores = tile->scores + row * tile->score_stride;
        uint16_t *halves = tile->half_scores + (is_half ? row * tile->score_stride : 0);
        vf32 largest = f32_splat(query->largest), total = f32_splat(0);
        size_t at = 0;
        for (; at + STEP <= tile->keys; at += STEP)
            total =
                f32_add(total, store_weights(scores, halves, at, largest, STEP_VECTORS, is_half));
        for (; at < tile->keys; at += F32_LANES)
            total = f32_add(total, store_weights(scores, halves, at, largest, 1, is_half));
        query->correction = query->total == 0 || query->correction == 0
                                ? 1
                                : f32_exp_of_negative(f32_splat(query->correction))[0];
        query->total = query->total * query->correction + f32_sum(total);
    }
}

static void weigh(const ac_attention_tile *shared, const ac_attention_rules *shared_rules)
{
    const ac_attention_tile tile = *shared; /* copies that no store can change */
    const ac_attention_rules rules = *shared_rules;
    if (rules.multiplies_halves)
        weigh_rows(&tile, &rules, true);
    else
        weigh_rows(&tile, &rules, false);
}

static void accumulate(const ac_attention_tile *shared, const ac_attention_rules *rules)
{
    const ac_attention_tile tile = *shared;
    const size_t size = rules->value_size;
    const bool is_half = rules->multiplies_halves;
    for (size_t row = 0; row < tile.rows; row++) {
        vf32 correction = f32_splat(tile.queries[row].correction);
        for (size_t at = row * tile.sum_stride, end = at + size; at < end; at += F32_LANES)
            f32_store(tile.sums + at, f32_fma(load_floats(tile.mixed, at, F32_LANES, is_half),
                                              f32_load(tile.sums + at), correction));
    }
}

static void finish(const ac_attention_tile *shared, const ac_attention_rules *shared_rules)
{
    const ac_attention_tile tile = *shared;
    const ac_attention_rules rules = *shared_rules;
    float one = rules.multiplies_halves ? 1 / HALF_HEADROOM : 1;
    for (size_t row = 0; row < tile.rows; row++) {
        const ac_attention_query query = tile.queries[row];
        const float *sums = tile.sums + row * tile.sum_stride;
        vf32 factor = f32_splat(query.total != 0 ? one / query.total : rules.if_all_hidden);
        for (size_t at = 0; at < rules.value_size; at += F32_LANES)
            store_floats(query.dst, at, f32_multiply(f32_load(sums + at), factor),
                         rules.value_size - at, rules.is_half);
    }
}

const ac_softmax_steps AC_SIMD(ac_online_softmax) = {weigh, accumulate, finish};
