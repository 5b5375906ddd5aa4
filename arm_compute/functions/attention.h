/** @file
 * The attention of transformers, and their rotary embedding of positions. */
#pragma once

#include <arm_compute/runtime/function.h>

AC_BEGIN_DECLARATIONS

/** The optional operands of attention. Any may be NULL. */
typedef struct ac_attention_extras {
    /** BOOL, true where a query sees a key, and F32 or F16, which is added to the scores. Both
     * broadcast to [batch, heads, queries, all keys]. */
    ac_tensor *mask, *bias;

    /** S32 [batch]: how many keys each sequence has, with the new ones. No other key is read. With
     * a past, the new keys go at max(length - new keys, 0), and not after all of it. A length that
     * is negative, or beyond the keys or the rows of `cosines`, fails the run. */
    ac_tensor *lengths;

    /** Both or neither: [batch, key heads, past keys, size], which come before the new ones. */
    ac_tensor *past_keys, *past_values;

    /** Both or neither: [positions, pairs]. They turn the first 2 x pairs values of each new key,
     * and of the query with its number, as ac_rotary_embedding_configure() does. The row is the
     * key's place among all the keys. There must be as many queries as new keys. */
    ac_tensor *cosines, *sines;

    /** Outputs: the past with the new rows, and zeros in any row that has neither. If one starts at
     * the address of its past and has the same strides, as two views of a cache do, only the new
     * rows are written. */
    ac_tensor *present_keys, *present_values;
} ac_attention_extras;

typedef struct ac_attention_params {
    float scale;   /**< 0 means 1 / sqrt(size). */
    float softcap; /**< A score becomes softcap x tanh(score / softcap). 0 means no cap. */

    /** The score of a key that `mask` hides, before the bias is added. 0 means -infinity. */
    float masked_score;

    /** A query sees no key that is this many places before its own, or more. 0 means no limit. */
    int window;

    bool causal; /**< A query sees no key after its own place. */

    /** The first query has the place of the first new key. Otherwise the last query has that of the
     * last key. Usually that is the same. */
    bool aligns_first;

    bool mask_hides;        /**< The mask is true where a query does not see a key. */
    bool nan_if_all_hidden; /**< A query whose scores are all -infinity gives NaN, and not zeros. */
    bool interleaved;       /**< Of the rotary embedding. */

    /** The past has room for the new keys, and the present has its shape. This needs `lengths`. */
    bool fixed_capacity;

    /** dst is [batch, queries, heads, value size], as the next layer usually wants it. */
    bool transpose_dst;
} ac_attention_params;

/** dst = softmax(scale x queries x keys' + bias) x values, for each head. Only a tile of the scores
 * exists at any time, so the memory that it needs does not grow with the lengths.
 *
 * | Tensor | Shape |
 * |---|---|
 * | queries | [batch, heads, queries, size] |
 * | keys | [batch, key heads, new keys, size] |
 * | values | [batch, key heads, new keys, value size] |
 * | dst | [batch, heads, queries, value size] |
 *
 * All are F32, or all F16. Views are read where they lie if their last axis is dense. Each key head
 * serves heads / key heads neighbouring heads. With no extras but a mask and a bias, a batch of 1
 * broadcasts, and all the tensors may do without the axis of heads.
 *
 * A score is scaled, capped, masked and given its bias, in that order. A finite score is never
 * left out, however low it is: a query whose scores are all -FLT_MAX gets the mean of the values.
 * `extras` may be NULL. */
AC_API ac_status ac_attention_configure(ac_tensor *queries, ac_tensor *keys, ac_tensor *values,
                                        const ac_attention_extras *extras, ac_tensor *dst,
                                        const ac_attention_params *params, ac_function **function);

typedef struct ac_rotary_embedding_params {
    int rotated; /**< How many values of a row are turned; the rest are copied. 0 means all. */

    /** A pair is two neighbours. Otherwise it is the values at i and at i + rotated / 2. */
    bool interleaved;
} ac_rotary_embedding_params;

/** Turns each pair (a, b) of a row into (a cos - b sin, b cos + a sin). src is F32 or F16, with 1
 * to 4 axes. `cosines` and `sines` have its type and one shape, which broadcasts to all its axes
 * but the last. There they have a value for each pair, or one for each turned value. Works in
 * place. */
AC_API ac_status ac_rotary_embedding_configure(ac_tensor *src, ac_tensor *cosines, ac_tensor *sines,
                                               ac_tensor *dst,
                                               const ac_rotary_embedding_params *params,
                                               ac_function **function);

AC_END_DECLARATIONS
