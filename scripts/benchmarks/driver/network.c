/* Runs a model. A workload's name is its file, and its params are "F16" or empty. Its operands are
 * the inputs, and then some outputs from the first on. */
#include "driver.h"

#include <arm_compute/arm_compute.h>

#include <err.h>
#include <string.h>

static ac_context *context;
static ac_graph *graph;

static void check(ac_status status)
{
    if (status != AC_OK)
        errx(1, "%s", ac_error_message());
}

void driver_prepare(const workload *work)
{
    check(ac_context_create_cpu(&(ac_context_options){.threads = 1}, &context));
    check(ac_graph_create(context, &graph));
    check(ac_graph_import(graph, work->name, NULL));
    const operand *inputs = work->operands;
    for (int i = 0; i < ac_graph_input_count(graph); i++) {
        ac_list shape = {.count = inputs[i].rank};
        memcpy(shape.values, inputs[i].shape, sizeof inputs[i].shape);
        check(ac_graph_resize_input(graph, ac_graph_input(graph, i), shape));
    }
    if (!strcmp(work->params, "F16"))
        check(ac_graph_set_precision(graph, AC_TYPE_F16));
    check(ac_graph_prepare(graph));
    for (int i = 0; i < ac_graph_input_count(graph); i++)
        check(ac_tensor_write(ac_graph_input(graph, i), inputs[i].data, inputs[i].bytes));
}

void driver_run(void)
{
    check(ac_graph_run(graph));
}

void driver_finish(workload *work)
{
    const operand *outputs = work->operands + ac_graph_input_count(graph);
    for (int i = 0; outputs + i < work->operands + work->count; i++)
        check(ac_tensor_read(ac_graph_output(graph, i), outputs[i].data, outputs[i].bytes));
    ac_graph_destroy(graph);
    ac_context_destroy(context);
}
