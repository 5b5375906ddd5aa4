/* What the implementations of attention share. A run has two steps. Staging turns the queries and
 * the new keys, and joins the new rows to the past; most calls need none of that. Attending then
 * reads one tensor each of queries, keys and values. */
#pragma once

#include "ops/neural/attention/rotary.h"

enum {
    AC_ATTENTION_QUERIES,
    AC_ATTENTION_KEYS,
    AC_ATTENTION_VALUES,
    AC_ATTENTION_MASK,
    AC_ATTENTION_BIAS,
    AC_ATTENTION_LENGTHS,
    AC_ATTENTION_PAST_KEYS,
    AC_ATTENTION_PAST_VALUES,
    AC_ATTENTION_COSINES,
    AC_ATTENTION_SINES,
    AC_ATTENTION_INPUTS,
};

/* The queries, the keys or the values. */
typedef struct ac_attention_factor {
    ac_operand given;
    ac_operand whole; /* what attending reads: `given`, a present, or scratch memory */
    ac_operand past;  /* absent unless it has to be copied to `whole` */
    bool is_staged;   /* so `given` has to be put there too */
    ac_rotation rotation;
} ac_attention_factor;

/* A call, with every tensor as [batch, heads, rows, size]; see ac_with_four_axes(). */
typedef struct ac_attention {
    ac_attention_factor queries, keys, values;
    ac_operand mask, bias, dst;
    int64_t batches, key_heads, group; /* a group is the heads that share a key head */
    int64_t query_count, new_keys, past_keys, all_keys, size, value_size;
    int64_t longest; /* of the lengths that are valid */
    bool has_past;
    float scale, masked_score;
    float if_all_hidden;  /* the result of a query that sees no key */
    size_t staging_bytes; /* at the start of the scratch memory */
} ac_attention;

/* It has addresses only in a run. */
void ac_describe_attention(const ac_call *call, ac_attention *problem);

/* Where one sequence of the batch stands among all the keys. attention.cl has the same. */
typedef struct ac_attention_places {
    int64_t length, first_new_key, first_query;
} ac_attention_places;

ac_attention_places ac_attention_places_on_host(const ac_call *call, const ac_attention *problem,
                                                int64_t batch);

/* Checks the lengths too. */
ac_status ac_stage_attention_on_host(const ac_call *call, const ac_attention *problem);

extern const ac_implementation ac_attention_direct_cpu, ac_attention_tiled_f16_cpu,
    ac_attention_tiled_cpu, ac_attention_cl;
