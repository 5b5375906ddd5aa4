/* --state and --capacity: which of a model's inputs it feeds itself, and the steps of a decoder. */
#pragma once

#include "model.h"

typedef struct cli_state {
    cli_words pairs; /* INPUT=OUTPUT */
    bool is_decoder; /* --state=auto */
    int capacity;    /* 0 for as many tokens as the runs take */

    /* A decoder's tokens, from --input or else seeded. */
    int64_t *ids, id_count;
} cli_state;

ac_status cli_take_state(void *user, const char *word);

/* clang-format off */
#define CLI_STATE_OPTIONS(state) \
    {"state", "auto|INPUT=OUTPUT", "keep an output as an input of the next run; auto is for the " \
     "past* and present* of a decoder, and fills its mask and positions", \
     .take = cli_take_state, .user = (state)}, \
    {"capacity", "N", "of the caches of --state=auto, in tokens; by default what the runs need", \
     .integer = &(state)->capacity, .minimum = 1}
/* clang-format on */

static inline bool cli_has_state(const cli_state *state)
{
    return state->is_decoder || state->pairs.count > 0;
}

/* Pairs the ends, and fills the other inputs as cli_model_feed() does. The caller frees `ids`. */
ac_status cli_state_start(cli_state *state, ac_graph *graph, cli_feed *feed);

/* A decoder's caches, for runs that take so many tokens between two resets. */
ac_status cli_state_add_caches(const cli_state *state, ac_graph *graph, int64_t tokens);
