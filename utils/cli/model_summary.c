#include "model.h"

void cli_print_end(const ac_graph *graph, const ac_tensor *end, int index, bool json)
{
    const ac_tensor_info *info = ac_tensor_get_info(end);
    if (json) {
        cli_print_json(index ? ",{\"name\":" : "{\"name\":", ac_graph_tensor_name(graph, end));
        putchar(',');
        cli_print_json_info(info);
        putchar('}');
        return;
    }
    printf("%d: ", index);
    ac_print_text(ac_to_stream(stdout), ac_graph_tensor_name(graph, end));
    if (info->type == AC_TYPE_UNKNOWN) {
        fputs(", whose shape depends on values", stdout);
        return;
    }
    printf(" %s ", ac_data_type_name(info->type));
    ac_print_list(ac_to_stream(stdout), ac_tensor_info_shape(info));
}

static void print_constraint(ac_list allowed)
{
    bool is_free = allowed.count < 0;
    for (int axis = 0; axis < allowed.count; axis++)
        is_free |= allowed.values[axis] < 0;
    if (is_free)
        fputs(allowed.count < 0 ? ", or any shape" : ", or any ", stdout);
    if (is_free && allowed.count > 0)
        ac_print_list(ac_to_stream(stdout), allowed);
}

static void print_ends(const ac_graph *graph, bool json)
{
    fputs(json ? "{\"inputs\":[" : "inputs\n", stdout);
    for (int i = 0; i < ac_graph_input_count(graph); i++) {
        cli_print_end(graph, ac_graph_input(graph, i), i, json);
        if (!json) {
            print_constraint(ac_graph_input_constraint(graph, ac_graph_input(graph, i)));
            putchar('\n');
        }
    }
    fputs(json ? "],\"outputs\":[" : "\noutputs\n", stdout);
    for (int i = 0; i < ac_graph_output_count(graph); i++) {
        cli_print_end(graph, ac_graph_output(graph, i), i, json);
        fputs(json ? "" : "\n", stdout);
    }
    fputs(json ? "]," : "\n", stdout);
}

ac_status cli_model_describe(ac_graph *graph, bool json, bool dot)
{
    ac_graph_summary total;
    ac_status status = ac_graph_summarize(graph, &total);
    if (status != AC_OK && !json && !dot)
        print_ends(graph, false); /* they show which --shape is missing */
    AC_TRY(status);
    if (dot) {
        ac_print_graph_dot(ac_to_stream(stdout), graph);
        return AC_OK;
    }

    size_t peak = total.arena_bytes + total.constant_bytes + total.packed_bytes + total.end_bytes;
    print_ends(graph, json);
    if (json) {
        printf("\"layers\":%d,\"host_layers\":%d,\"flops\":%.0f,\"arena_bytes\":%zu,\"constant_"
               "bytes\":%zu,"
               "\"packed_bytes\":%zu,\"peak_bytes\":%zu,\"complete\":%s}\n",
               total.functions, total.host_functions, total.operations, total.arena_bytes,
               total.constant_bytes, total.packed_bytes, peak,
               total.is_complete ? "true" : "false");
        return AC_OK;
    }
    const double mib = 1 << 20;
    ac_print_graph(ac_to_stream(stdout), graph);
    printf("\n%d layers, %.1f MFLOP%s\n", total.functions, total.operations / 1e6,
           total.is_complete ? "" : ", before the part that is planned as it runs");
    printf("memory %.2f MiB: weights %.2f, packed %.2f, arena %.2f, inputs and outputs %.2f\n",
           (double)peak / mib, (double)total.constant_bytes / mib, (double)total.packed_bytes / mib,
           (double)total.arena_bytes / mib, (double)total.end_bytes / mib);
    return AC_OK;
}
