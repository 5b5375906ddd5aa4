#include "state.h"

#include "utils/values.h"

#include <stdlib.h>
#include <string.h>

ac_status cli_take_state(void *user, const char *word)
{
    cli_state *state = user;
    if (strcmp(word, "auto") == 0) {
        state->is_decoder = true;
        return AC_OK;
    }
    if (!strchr(word, '='))
        return ac_fail(AC_ERROR_INVALID, "'%s' is neither auto nor INPUT=OUTPUT", word);
    return cli_take_word(&state->pairs, word);
}

static ac_status add_pair(ac_graph *graph, const char *pair)
{
    for (int i = 0; i < ac_graph_input_count(graph); i++) {
        const char *wanted = cli_after_input_name(graph, i, pair);
        for (int o = 0; wanted && o < ac_graph_output_count(graph); o++) {
            ac_tensor *output = ac_graph_output(graph, o);
            if (strcmp(ac_graph_tensor_name(graph, output), wanted) == 0)
                return ac_graph_add_state(graph, ac_graph_input(graph, i), output);
        }
        if (wanted)
            return ac_fail(AC_ERROR_INVALID, "--state=%s: the model has no such output", pair);
    }
    return ac_fail(AC_ERROR_INVALID, "--state=%s: the model has no such input", pair);
}

static cli_source source_of(const void *user, const ac_graph *graph, int index)
{
    const cli_state *state = user;
    const ac_tensor *input = ac_graph_input(graph, index);
    for (int i = 0; i < state->pairs.count; i++)
        if (cli_after_input_name(graph, index, state->pairs.items[i]))
            return CLI_FILE_OR_STATE;
    bool is_filled = state->is_decoder && ac_decoder_fills(graph, input);
    return is_filled && input != ac_decoder_ids(graph) ? CLI_DECODER : CLI_FILE;
}

static ac_status read_ids(cli_state *state, ac_tensor *input)
{
    ac_list shape = ac_tensor_info_shape(ac_tensor_get_info(input));
    if (shape.count > 1 && shape.values[0] != 1)
        return ac_fail(AC_ERROR_UNSUPPORTED, "--state=auto takes one row of tokens, and not %s",
                       ac_list_as_text(shape).text);
    ac_values values;
    AC_TRY(ac_values_read(input, &values));
    state->ids = calloc(values.count + 1, sizeof *state->ids);
    state->id_count = (int64_t)values.count;
    for (size_t i = 0; state->ids && i < values.count; i++)
        ac_scalar_store(AC_TYPE_S64, &state->ids[i], ac_values_real(&values, i));
    free(values.data);
    if (!state->ids)
        return ac_fail(AC_ERROR_OUT_OF_MEMORY, "there is no memory for the tokens");
    return state->id_count ? AC_OK : ac_fail(AC_ERROR_INVALID, "there are no tokens");
}

ac_status cli_state_start(cli_state *state, ac_graph *graph, cli_feed *feed)
{
    if (state->is_decoder && !ac_decoder_ids(graph))
        return ac_fail(AC_ERROR_INVALID, "--state=auto is for decoders, which have an input "
                                         "'input_ids'; give --state=INPUT=OUTPUT for each pair");
    for (int i = 0; i < state->pairs.count; i++)
        AC_TRY(add_pair(graph, state->pairs.items[i]));
    feed->source_of = source_of;
    feed->source_user = state;
    AC_TRY(cli_model_feed(graph, feed));
    return state->is_decoder ? read_ids(state, ac_decoder_ids(graph)) : AC_OK;
}

ac_status cli_state_add_caches(const cli_state *state, ac_graph *graph, int64_t tokens)
{
    if (!state->is_decoder)
        return AC_OK;
    return ac_decoder_add_caches(graph, state->capacity ? state->capacity : tokens);
}
