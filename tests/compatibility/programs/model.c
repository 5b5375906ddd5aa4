/* A user's program of release 0.1: runs a model on an array, and saves its first output.
 *
 *     model MODEL IN.npy OUT.npy
 */
#include <arm_compute/arm_compute.h>
#include <arm_compute/utils/utils.h>

static ac_status run(ac_context *context, ac_graph *graph, char **paths)
{
    ac_tensor *array;
    AC_TRY(ac_graph_import(graph, paths[0], NULL));
    AC_TRY(ac_npy_load(context, paths[1], &(ac_npy_params){.type = AC_TYPE_F32}, &array));
    ac_status status = ac_graph_bind(graph, ac_graph_input(graph, 0), array);
    ac_tensor_destroy(array);
    AC_TRY(status);
    AC_TRY(ac_graph_run(graph));
    return ac_npy_save(paths[2], ac_graph_output(graph, 0));
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    ac_context *context = NULL;
    ac_graph *graph = NULL;
    ac_status status = ac_context_create_cpu(NULL, &context);
    if (status == AC_OK)
        status = ac_graph_create(context, &graph);
    if (status == AC_OK)
        status = run(context, graph, argv + 1);
    if (status != AC_OK)
        puts(ac_error_message());
    ac_context_destroy(context);
    ac_graph_destroy(graph);
    return status;
}
