/* Mozilla's DeepSpeech 0.4.1: the network of "Deep Speech: Scaling up end-to-end speech
 * recognition" (Hannun and others, 2014), with one forward LSTM as its recurrent layer. */
#include "blocks/basic.h"
#include "utils/harness/graph_example.h"

static const char alphabet[] = " abcdefghijklmnopqrstuvwxyz'";

enum { COEFFICIENTS = 26, CONTEXT = 9, UNITS = 2048, RANDOM_FRAMES = 16 };
enum { BLANK = sizeof alphabet - 1, CLASSES };

static ac_tensor *dense(ac_layers *net, ac_tensor *x, const char *name)
{
    x = ac_layer_fully_connected(net, x, name, UNITS);
    return ac_layer_activation(net, x, (ac_activation){AC_ACTIVATION_CLAMP, 0, 20});
}

/* Each frame with those before and after it: [frames,1,values]. */
static ac_tensor *with_context(ac_layers *net, ac_tensor *x)
{
    ac_im2col_params window = {.size = {2 * CONTEXT + 1, COEFFICIENTS},
                               .padding = {.top = CONTEXT, .bottom = CONTEXT}};
    ac_tensor *image = ac_layer_reshape(net, x, AC_LIST(1, -1, COEFFICIENTS, 1));
    ac_tensor *rows = ac_layer_output(net, "context");
    AC_LAYER(net, ac_im2col_configure(image, rows, &window, ac_graph_node(net->graph)));
    return ac_layer_reshape(net, rows, AC_LIST(-1, 1, window.size[0] * window.size[1]));
}

static ac_tensor *deepspeech(ac_layers *net, ac_tensor *x)
{
    x = dense(net, with_context(net, x), "fc1");
    x = dense(net, x, "fc2");
    x = dense(net, x, "fc3");
    x = ac_layer_lstm(net, x, "lstm", UNITS);
    x = dense(net, x, "fc5");
    return ac_layer_fully_connected(net, x, "fc6", CLASSES);
}

static ac_status load_frames(graph_example *self)
{
    const char *path = self->flags.image;
    if (!path) {
        ac_tensor_info info = ac_array_info(AC_TYPE_F32, AC_LIST(RANDOM_FRAMES, COEFFICIENTS));
        AC_TRY(ac_tensor_create(self->context, &info, &self->input));
        return ac_tensor_fill_random(self->input, 0, -1, 1);
    }
    AC_TRY(ac_npy_load(self->context, path, &(ac_npy_params){.type = AC_TYPE_F32}, &self->input));
    const ac_tensor_info *info = ac_tensor_get_info(self->input);
    if (info->rank != 2 || info->shape[0] == 0 || info->shape[1] != COEFFICIENTS)
        return ac_fail(AC_ERROR_INVALID, "%s is not [frames,%d]", path, COEFFICIENTS);
    return AC_OK;
}

static ac_status build(graph_example *self)
{
    ac_layers *net = &self->net;
    AC_TRY(load_frames(self));
    ac_tensor *logits = deepspeech(net, graph_example_add_input(self));
    ac_tensor *letters = ac_layer_output(net, "letters");
    AC_LAYER(net, ac_arg_min_max_configure(logits, letters, NULL, ac_graph_node(net->graph)));
    graph_example_output(self, "letters", letters);
    graph_example_dump(self, "logits", logits);
    return net->status;
}

/* Greedy CTC decoding: each frame's best letter, without repeats and blanks. */
static ac_status transcribe(graph_example *self)
{
    if (!graph_example_can_predict(self))
        return AC_OK;
    ac_tensor *letters = ac_graph_output(self->net.graph, 0);
    const ac_tensor_info *info = ac_tensor_get_info(letters);
    void *first;
    AC_TRY(ac_tensor_map(letters, AC_ACCESS_READ, &first));
    printf("Transcript : ");
    for (int64_t frame = 0, previous = BLANK; frame < info->shape[0]; frame++) {
        int32_t letter = *(int32_t *)((char *)first + frame * info->strides[0]);
        if (letter != BLANK && letter != previous)
            putchar(alphabet[letter]);
        previous = letter;
    }
    putchar('\n');
    return ac_tensor_unmap(letters);
}

int main(int argc, char **argv)
{
    graph_example self = {"Transcribes speech with DeepSpeech 0.4.1.", build, .report = transcribe};
    const ac_option own[] = {
        {"image", "FILE", "the speech's MFCCs, as an NPY of [frames,26]; 16 random ones by default",
         .text = &self.flags.image},
        {0},
    };
    return graph_example_main(argc, argv, &self, own);
}
