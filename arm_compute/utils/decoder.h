/** @file
 * Runs an imported language model step by step, going by the names that exporters give its ends.
 *
 *     AC_TRY(ac_decoder_add_caches(graph, 1024));
 *     AC_TRY(ac_decoder_feed(graph, prompt, prompt_length));
 *     for (;;) {
 *         AC_TRY(ac_graph_run(graph));
 *         AC_TRY(ac_decoder_best_token(graph, 0, 0, &token));
 *         AC_TRY(ac_decoder_feed(graph, &token, 1));
 *     }
 *
 * The batch is 1. The calls of graph/state.h reset, truncate and copy the caches. */
#pragma once

#include <arm_compute/graph/graph.h>

AC_BEGIN_DECLARATIONS

/** Makes a cache for @p capacity tokens of each input `past*` and its output `present*`, such as
 * `past_key_values.0.key` and `present.0.key`, or `past_0` and `present_0`. A pair in which no axis
 * can grow becomes plain state. Inputs with `encoder` or `cross` in their names stay as they are.
 * It is an error if there is no such input, or one has no output. */
AC_API ac_status ac_decoder_add_caches(ac_graph *graph, int64_t capacity);

/** Readies the next run for @p count tokens that follow those in the caches. It resizes and fills
 * `input_ids` or `decoder_input_ids`, and whichever of `attention_mask`, `position_ids`,
 * `cache_position` and `use_cache_branch` the model has. */
AC_API ac_status ac_decoder_feed(ac_graph *graph, const int64_t *ids, int64_t count);

/** The input that takes the tokens, or NULL. */
AC_API ac_tensor *ac_decoder_ids(const ac_graph *graph);

/** Whether an input is one that the calls above fill. The others are the caller's to write. */
AC_API bool ac_decoder_fills(const ac_graph *graph, const ac_tensor *input);

/** After a run, the token with the highest score in the last row of the output `logits`, or else of
 * the first output. It is one of the @p count from @p first, or with a count of 0 any from there
 * on. Ties go to the lower id, and NaN is an error. */
AC_API ac_status ac_decoder_best_token(ac_graph *graph, int64_t first, int64_t count,
                                       int64_t *token);

AC_END_DECLARATIONS
