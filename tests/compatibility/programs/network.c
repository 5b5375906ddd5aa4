/* A user's program of release 0.1: a network of layers, with a folder of weights and labels.
 *
 *     network FOLDER
 */
#include <arm_compute/arm_compute.h>
#include <arm_compute/utils/utils.h>

static ac_status load(void *folder, const char *name, ac_tensor *weights)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.npy", (const char *)folder, name);
    return ac_npy_load_into(path, NULL, weights);
}

static ac_status build(ac_graph *graph, char *folder)
{
    ac_tensor *photo, *x;
    ac_tensor_info info = ac_image_info(AC_FORMAT_RGB888, 4, 4);
    AC_TRY(ac_graph_add_input(graph, "photo", &info, &photo));
    AC_TRY(ac_graph_add_tensor(graph, "input", NULL, &x));
    ac_preprocess_params scaled = {.height = 4, .width = 4, .deviation = {255, 255, 255}};
    AC_TRY(ac_preprocess_configure(photo, NULL, x, &scaled, ac_graph_node(graph)));

    ac_layers net = {.graph = graph, .load = load, .user = folder};
    x = ac_layer_convolution(&net, x, "conv", (ac_convolution_layer){.filters = 2, .size = 3});
    x = ac_layer_relu(&net, ac_layer_batch_normalization(&net, x, "norm", 0));
    x = ac_layer_softmax(&net, ac_layer_fully_connected(&net, x, "head", 3));
    AC_TRY(net.status);
    return ac_graph_add_output(graph, x);
}

static ac_status classify(ac_graph *graph, char *folder)
{
    AC_TRY(build(graph, folder));
    uint8_t pixels[4 * 4 * 3];
    for (size_t i = 0; i < sizeof pixels; i++)
        pixels[i] = (uint8_t)(i * 37);
    AC_TRY(ac_tensor_write(ac_graph_input(graph, 0), pixels, sizeof pixels));
    AC_TRY(ac_graph_run(graph));

    const char names[] = "ant\nbee\ncat\n";
    ac_labels *labels;
    AC_TRY(ac_labels_load(NULL, &(ac_labels_params){.memory = {names, sizeof names - 1}}, &labels));
    ac_status status = ac_top_predictions_print(ac_graph_output(graph, 0), labels, 3, stdout);
    ac_labels_destroy(labels);
    return status;
}

int main(int argc, char **argv)
{
    ac_options options;
    ac_graph *graph = NULL;
    if (ac_options_parse(argc, argv, NULL, &options) != AC_OK || options.argument_count != 1)
        return 2;
    ac_status status = ac_options_start(&options);
    if (status == AC_OK)
        status = ac_graph_create(options.context, &graph);
    if (status == AC_OK)
        status = classify(graph, options.arguments[0]);
    ac_graph_destroy(graph);
    if ((status = ac_options_finish(&options, status, stdout)) != AC_OK)
        puts(ac_error_message());
    return status;
}
