/* LeNet-5 without a graph: one function object a layer, and a memory group that lets the tensors
 * between them share one block. graph_lenet is the short way to the same result. */
#include "utils/harness/embedded.h"
#include "utils/harness/example.h"

enum { STEPS = 9 };

typedef struct network {
    const char *image_path;
    ac_context *context;
    ac_memory_group *memory;
    ac_function *steps[STEPS];
    ac_tensor *values[STEPS + 1]; /* step i reads values[i], and writes values[i + 1] */
} network;

/* The file has PyTorch's axis order, which for a convolution is NCHW. */
static ac_status load(ac_context *context, const char *layer, const char *part, ac_tensor **tensor)
{
    char name[32];
    snprintf(name, sizeof name, "%s.%s", layer, part);
    ac_npy_params file = {.memory = embedded_bytes(lenet_files, name)};
    ac_npy_header header;
    AC_TRY(ac_npy_read_header(name, &file, &header));
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, header.shape);
    info.layout = AC_LAYOUT_NCHW;
    AC_TRY(ac_tensor_create(context, &info, tensor));
    AC_TRY(ac_npy_load_into(name, &file, *tensor));
    return ac_tensor_mark_constant(*tensor);
}

/* A convolution or a fully connected layer, as its weights say. */
static ac_status weigh(network *net, int step, const char *name, int padding, bool rectify)
{
    ac_tensor *src = net->values[step], *dst = net->values[step + 1], *weights = NULL, *bias = NULL;
    ac_activation activation = {.kind = rectify ? AC_ACTIVATION_RELU : AC_ACTIVATION_NONE};
    ac_convolution_params convolution = {.padding = {padding, padding, padding, padding},
                                         .activation = activation};
    ac_fully_connected_params product = {.activation = activation};
    ac_function **function = &net->steps[step];

    ac_status status = load(net->context, name, "weight", &weights);
    if (status == AC_OK)
        status = load(net->context, name, "bias", &bias);
    if (status == AC_OK && ac_tensor_get_info(weights)->rank == 4)
        status = ac_convolution_configure(src, weights, bias, NULL, dst, &convolution, function);
    else if (status == AC_OK)
        status = ac_fully_connected_configure(src, weights, bias, NULL, dst, &product, function);
    ac_tensor_destroy(weights); /* the function keeps them */
    ac_tensor_destroy(bias);
    return status;
}

static ac_status configure_steps(network *net)
{
    ac_tensor **values = net->values;
    ac_preprocess_params fit = {28,
                                28,
                                .order = AC_ORDER_GRAY,
                                .fit = AC_FIT_CENTER_CROP,
                                .antialias = true,
                                .pixel_range = 1};
    ac_pooling_params halve = {.size = {2, 2}, .stride = {2, 2}};
    AC_TRY(ac_preprocess_configure(values[0], NULL, values[1], &fit, &net->steps[0]));
    AC_TRY(weigh(net, 1, "conv1", 2, true));
    AC_TRY(ac_pooling_configure(values[2], values[3], &halve, &net->steps[2]));
    AC_TRY(weigh(net, 3, "conv2", 0, true));
    AC_TRY(ac_pooling_configure(values[4], values[5], &halve, &net->steps[4]));
    AC_TRY(weigh(net, 5, "conv3", 0, true));
    AC_TRY(weigh(net, 6, "fc1", 0, true));
    AC_TRY(weigh(net, 7, "fc2", 0, false));
    return ac_softmax_configure(values[8], values[9], NULL, &net->steps[8]);
}

/* The image and the result keep their own memory, because we use them between runs. */
static ac_status share_memory(network *net)
{
    size_t tensor_bytes = 0;
    AC_TRY(ac_memory_group_create(net->context, &net->memory));
    for (int i = 0; i < STEPS; i++)
        AC_TRY(ac_memory_group_add_function(net->memory, net->steps[i]));
    for (int i = 1; i < STEPS; i++) {
        AC_TRY(ac_memory_group_add_tensor(net->memory, net->values[i]));
        tensor_bytes += ac_tensor_info_total_size(ac_tensor_get_info(net->values[i]));
    }
    AC_TRY(ac_memory_group_allocate(net->memory));
    printf("One block of %zu bytes holds %zu bytes of tensors, and all the scratch memory.\n\n",
           ac_memory_group_size(net->memory), tensor_bytes);
    return AC_OK;
}

static ac_status setup(void *state, ac_context *context)
{
    network *net = state;
    const char *path = net->image_path ? net->image_path : "embedded";
    ac_image_params grey = {.format = AC_FORMAT_U8};
    if (!net->image_path)
        grey.memory = embedded_bytes(lenet_files, "image");
    printf("Image : %s\n\n", path);

    net->context = context;
    AC_TRY(ac_image_load(context, path, &grey, &net->values[0]));
    for (int i = 1; i <= STEPS; i++)
        AC_TRY(ac_tensor_create(context, NULL, &net->values[i]));
    AC_TRY(configure_steps(net));
    return share_memory(net);
}

static ac_status run(void *state)
{
    network *net = state;
    for (int i = 0; i < STEPS; i++)
        AC_TRY(ac_function_run(net->steps[i]));
    return ac_top_predictions_print(net->values[STEPS], NULL, 5, stdout);
}

static void teardown(void *state)
{
    network *net = state;
    for (int i = 0; i < STEPS; i++)
        ac_function_destroy(net->steps[i]);
    for (int i = 0; i <= STEPS; i++)
        ac_tensor_destroy(net->values[i]);
    ac_memory_group_destroy(net->memory);
}

int main(int argc, char **argv)
{
    network net = {0};
    const ac_option options[] = {
        {"image", "FILE", "a digit, white on black; a 7 by default", .text = &net.image_path},
        {0},
    };
    example program = {"Reads a handwritten digit with function objects and a memory group.",
                       options,
                       &net,
                       .setup = setup,
                       .run = run,
                       .teardown = teardown};
    return example_main(argc, argv, &program);
}
