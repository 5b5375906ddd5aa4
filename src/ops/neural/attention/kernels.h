/* The vector kernels of attention. Each works on a tile: a few queries and a block of keys. */
#pragma once

#include "backends/cpu/cpu.h"

/* One query of one head, and its softmax so far. */
typedef struct ac_attention_query {
    const void *mask, *bias; /* its rows of them, or NULL */
    void *dst;
    int64_t first, end; /* the keys that it may see */
    float largest;      /* of its scores */
    float total;        /* of its weights, each of which is e^(score - largest) */
    float correction;   /* by which the last block changed the weights before it */
} ac_attention_query;

typedef struct ac_attention_rules {
    float scale, softcap, masked_score, if_all_hidden;
    bool mask_hides, is_bias_half;
    bool is_mask_uniform, is_bias_uniform; /* one value serves all the keys */
    bool is_half;                          /* the queries, the keys, the values and dst */
    bool multiplies_halves; /* so scores arrive as F16, weights leave as F16, and `mixed` is F16 */
    size_t size, value_size;
} ac_attention_rules;

/* Rows of scratch memory are padded to whole vectors, and their strides count values. */
typedef struct ac_attention_tile {
    size_t rows, keys;
    int64_t first_key;
    ac_attention_query *queries;
    const void *const *query_rows;
    float *scores; /* and then the weights */
    uint16_t *half_scores;
    void *mixed; /* weights x values, of this block */
    float *sums; /* the same, of all the blocks so far */
    size_t score_stride, sum_stride;
} ac_attention_tile;

/* Keys or values, where they lie. */
typedef struct ac_attention_rows {
    const char *first;
    size_t stride;
} ac_attention_rows;

typedef struct ac_softmax_steps {
    /* Turns the scores into weights, and updates the queries. */
    void (*weigh)(const ac_attention_tile *tile, const ac_attention_rules *rules);

    /* sums = sums x correction + mixed */
    void (*accumulate)(const ac_attention_tile *tile, const ac_attention_rules *rules);

    /* dst = sums / total */
    void (*finish)(const ac_attention_tile *tile, const ac_attention_rules *rules);
} ac_softmax_steps;
AC_DECLARE_KERNEL(const ac_softmax_steps, ac_online_softmax);

/* The two products without packing. They prefetch as many `upcoming` rows, which need not exist. */
typedef void ac_direct_product(const ac_attention_tile *tile, const ac_attention_rules *rules,
                               ac_attention_rows rows, ac_attention_rows upcoming);
AC_DECLARE_KERNEL(ac_direct_product, ac_score_keys);
AC_DECLARE_KERNEL(ac_direct_product, ac_mix_values);
