/* The products of a few queries with keys and values that are read where they lie. A step of
 * decoding is bound by memory, so a group's heads share each load, and each product prefetches the
 * rows of the next. */
#include "ops/neural/attention/floats_simd.h"
#include "ops/neural/attention/kernels.h"
#include "simd/registers.h"

/* A tile of registers is some rows by four keys, or by four vectors of the values. */
enum { MOST_ROWS = SIMD_REGISTERS == 32 ? 4 : 3, WIDTH = 4 };

typedef float four_floats __attribute__((vector_size(4 * sizeof(float))));

/* Step `number` of `count` fetches one row. The steps go round the four quarters of the block,
 * since memory serves several pages at once faster than one after the other. */
SIMD_INLINE void prefetch_row(ac_attention_rows rows, size_t number, size_t count,
                              size_t first_byte, size_t bytes)
{
    size_t row = number / 4 + number % 4 * (count / 4);
    uintptr_t start = (uintptr_t)rows.first + row * rows.stride + first_byte;
    for (size_t at = 0; at < bytes; at += AC_ALIGNMENT)
        __builtin_prefetch((const void *)(start + at), 0, 2); // NOLINT(performance-no-int-to-ptr)
}

/* The sums of the lanes of each of four vectors, scaled. */
SIMD_INLINE void store_sums(float *dst, const vf32 *v, float scale)
{
#if defined(AC_SIMD_NEON) && defined(__aarch64__)
    vf32 sums = vpaddq_f32(vpaddq_f32(v[0], v[1]), vpaddq_f32(v[2], v[3]));
#else
    vf32 low =
        f32_add(SHUFFLE_QUADS(v[0], v[1], 0, 4, 1, 5), SHUFFLE_QUADS(v[0], v[1], 2, 6, 3, 7));
    vf32 high =
        f32_add(SHUFFLE_QUADS(v[2], v[3], 0, 4, 1, 5), SHUFFLE_QUADS(v[2], v[3], 2, 6, 3, 7));
    vf32 sums = f32_add(SHUFFLE_QUADS(low, high, 0, 1, 4, 5), SHUFFLE_QUADS(low, high, 2, 3, 6, 7));
#endif
    union {
        vf32 whole;
        four_floats quads[F32_LANES / 4];
    } scaled = {f32_multiply(sums, f32_splat(scale))};
    four_floats total = scaled.quads[0];
    EACH (quad, F32_LANES / 4 - 1)
        total += scaled.quads[quad + 1];
    memcpy(dst, &total, sizeof total);
}

/* Here and for the values, all the loads come first, so that a core that issues in order does not
 * wait for each. */
SIMD_INLINE void add_products(vf32 sums[][WIDTH], const void *const *queries,
                              const char *const *keys, size_t at, size_t count, int rows,
                              bool is_half)
{
    vf32 query[MOST_ROWS], key[WIDTH];
    EACH (r, rows)
        query[r] = f32_pinned(load_floats(queries[r], at, count, is_half));
    EACH (k, WIDTH)
        key[k] = f32_pinned(load_floats(keys[k], at, count, is_half));
    EACH (k, WIDTH)
        EACH (r, rows)
            sums[r][k] = f32_fma_in_place(sums[r][k], query[r], key[k]);
}

SIMD_INLINE void score_rows(const ac_attention_tile *tile, const ac_attention_rules *rules,
                            ac_attention_rows keys, ac_attention_rows upcoming, size_t first,
                            int rows, bool is_half)
{
    const size_t size = rules->size, count = tile->keys, stride = tile->score_stride;
    const size_t ahead = first ? 0 : rules->value_size * (is_half ? 2 : 4);
    const float scale = rules->scale;
    float *scores = tile->scores + first * stride;
    const void *queries[MOST_ROWS];
    EACH (r, rows)
        queries[r] = tile->query_rows[first + r];
    for (size_t key = 0; key < count; key += WIDTH) {
        const char *own[WIDTH];
        vf32 sums[MOST_ROWS][WIDTH];
        EACH (k, WIDTH) { /* beyond the end, the first one again */
            own[k] = keys.first + (key + k < count ? key + k : key) * keys.stride;
            prefetch_row(upcoming, key + k, count, 0, ahead);
            EACH (r, rows)
                sums[r][k] = f32_splat(0);
        }
        size_t at = 0;
        for (; at + F32_LANES <= size; at += F32_LANES)
            add_products(sums, queries, own, at, F32_LANES, rows, is_half);
        if (at < size)
            add_products(sums, queries, own, at, size - at, rows, is_half);
        EACH (r, rows)
            store_sums(scores + r * stride + key, sums[r], scale);
    }
}

/* NEON multiplies by a lane, and so needs no broadcast. It loads the next weight too, or
 * whatever follows the last in scratch memory. */
#ifdef SIMD_HAS_FMA_LANE
#define load_weight(address) ((vf32)vcombine_f32(vld1_f32(address), vdup_n_f32(0)))
#define add_weighted(sum, values, weight) f32_fma_lane(sum, values, weight, 0)
#else
#define load_weight(address) f32_splat(*(address))
#define add_weighted f32_fma
#endif

/* Some vectors of each row of the values, from value `at` on. The last has `last_count` values. */
SIMD_INLINE void mix_columns(const ac_attention_tile *tile, ac_attention_rows values,
                             ac_attention_rows upcoming, size_t first, int rows, size_t at,
                             int vectors, size_t last_count, bool is_half)
{
    const size_t bytes = is_half ? 2 : 4, stride = tile->score_stride;
    const float *weights = tile->scores + first * stride;
    const char *row = values.first + at * bytes;
    vf32 sums[MOST_ROWS][WIDTH];
    EACH (i, rows * vectors)
        sums[i / vectors][i % vectors] = f32_splat(0);
    for (size_t key = 0, count = tile->keys; key < count; key++) {
        prefetch_row(upcoming, key, count, at * bytes, (size_t)vectors * F32_LANES * bytes);
        vf32 weight[MOST_ROWS], value[WIDTH];
        EACH (r, rows)
            weight[r] = f32_pinned(load_weight(weights + r * stride + key));
        EACH (v, vectors)
            value[v] = f32_pinned(load_floats(row + key * values.stride, (size_t)v * F32_LANES,
                                              v == vectors - 1 ? last_count : F32_LANES, is_half));
        EACH (i, vectors * rows)
            sums[i % rows][i / rows] =
                add_weighted(sums[i % rows][i / rows], value[i / rows], weight[i % rows]);
    }
    float *mixed = (float *)tile->mixed + first * tile->sum_stride + at;
    EACH (i, rows * vectors)
        f32_store(mixed + i / vectors * tile->sum_stride + i % vectors * F32_LANES,
                  sums[i / vectors][i % vectors]);
}

SIMD_INLINE void mix_rows(const ac_attention_tile *tile, const ac_attention_rules *rules,
                          ac_attention_rows values, ac_attention_rows upcoming, size_t first,
                          int rows, bool is_half)
{
    size_t at = 0, size = rules->value_size;
    for (; at + WIDTH * F32_LANES <= size; at += WIDTH * F32_LANES)
        mix_columns(tile, values, upcoming, first, rows, at, WIDTH, F32_LANES, is_half);
    for (; at + 2 * F32_LANES <= size; at += 2 * F32_LANES)
        mix_columns(tile, values, upcoming, first, rows, at, 2, F32_LANES, is_half);
    for (; at < size; at += F32_LANES)
        mix_columns(tile, values, upcoming, first, rows, at, 1, size - at, is_half);
}

/* Has `each` take all the tile's rows, a constant number at a time. */
#define FOR_ROWS_OF_TYPE(each, is_half)                                                            \
    for (size_t first = 0; first < tile->rows; first += MOST_ROWS) {                               \
        size_t left = tile->rows - first;                                                          \
        if (left >= MOST_ROWS)                                                                     \
            each(tile, rules, rows, upcoming, first, MOST_ROWS, is_half);                          \
        else if (MOST_ROWS > 3 && left == 3)                                                       \
            each(tile, rules, rows, upcoming, first, 3, is_half);                                  \
        else if (left == 2)                                                                        \
            each(tile, rules, rows, upcoming, first, 2, is_half);                                  \
        else                                                                                       \
            each(tile, rules, rows, upcoming, first, 1, is_half);                                  \
    }

#define DIRECT_PRODUCT(name, each)                                                                 \
    void AC_SIMD(name)(const ac_attention_tile *tile, const ac_attention_rules *rules,             \
                       ac_attention_rows rows, ac_attention_rows upcoming)                         \
    {                                                                                              \
        if (rules->is_half) {                                                                      \
            FOR_ROWS_OF_TYPE(each, true)                                                           \
        } else {                                                                                   \
            FOR_ROWS_OF_TYPE(each, false)                                                          \
        }                                                                                          \
    }

DIRECT_PRODUCT(ac_score_keys, score_rows)
DIRECT_PRODUCT(ac_mix_values, mix_rows)
