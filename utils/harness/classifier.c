#include "utils/harness/classifier.h"

#include "utils/harness/graph_flags.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct state {
    const classifier *network;
    graph_flags flags;
    uint64_t seed;
    ac_graph *graph;
    ac_tensor *photo, *input, *logits, *probabilities;
    ac_labels *labels;
} state;

static ac_bytes embedded(const state *self, const char *name)
{
    for (const embedded_file *file = self->network->embedded; file && file->name; file++)
        if (strcmp(file->name, name) == 0)
            return (ac_bytes){file->start, (size_t)(file->end - file->start)};
    return (ac_bytes){0};
}

static bool has_weights(const state *self)
{
    return self->flags.data || self->network->embedded;
}

static ac_status join(char *path, const char *folder, const char *name)
{
    if (snprintf(path, PATH_MAX, "%s/%s.npy", folder, name) >= PATH_MAX)
        return ac_fail(AC_ERROR_FILE, "%s: the path is too long", folder);
    return AC_OK;
}

static ac_status load_weights(void *user, const char *name, ac_tensor *weights)
{
    state *self = user;
    char path[PATH_MAX];
    if (self->flags.data) {
        AC_TRY(join(path, self->flags.data, name));
        return ac_npy_load_into(path, NULL, weights);
    }
    if (has_weights(self))
        return ac_npy_load_into(name, &(ac_npy_params){.memory = embedded(self, name)}, weights);

    /* Values that keep their size from layer to layer, so that no subnormal spoils a timing. */
    const ac_tensor_info *info = ac_tensor_get_info(weights);
    double bound = sqrt(3.0 * (double)info->shape[0] / (double)ac_tensor_info_elements(info));
    return info->rank == 1 ? ac_tensor_fill_random(weights, self->seed++, 0.5, 1)
                           : ac_tensor_fill_random(weights, self->seed++, -bound, bound);
}

static ac_status build_graph(state *self, ac_context *context)
{
    int size = self->network->size, channels = self->network->channels;
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, self->flags.layout == AC_LAYOUT_NCHW
                                                         ? AC_LIST(1, channels, size, size)
                                                         : AC_LIST(1, size, size, channels));
    info.layout = self->flags.layout;
    AC_TRY(ac_graph_create(context, &self->graph));
    AC_TRY(ac_graph_add_input(self->graph, "input", &info, &self->input));

    ac_layers net = {.graph = self->graph, .load = load_weights, .user = self};
    self->logits = self->network->build(&net, self->input);
    self->probabilities = ac_layer_softmax(&net, self->logits);
    AC_TRY(net.status);
    AC_TRY(ac_graph_add_output(self->graph, self->probabilities));
    if (self->flags.dump) {
        AC_TRY(ac_graph_add_output(self->graph, self->input));
        AC_TRY(ac_graph_add_output(self->graph, self->logits));
    }
    return ac_graph_prepare(self->graph);
}

static ac_status normalize(const state *self, ac_tensor *scaled)
{
    const classifier *network = self->network;
    int pixels = network->size * network->size, channels = network->channels;
    void *bytes, *floats;
    AC_TRY(ac_tensor_map(scaled, AC_ACCESS_READ, &bytes));
    AC_TRY(ac_tensor_map(self->input, AC_ACCESS_WRITE, &floats));
    for (int i = 0; i < pixels * channels; i++) {
        int channel = i % channels;
        int place = self->flags.layout == AC_LAYOUT_NCHW ? channel * pixels + i / channels : i;
        ((float *)floats)[place] = ((float)((uint8_t *)bytes)[i] / 255 - network->mean[channel]) /
                                   network->deviation[channel];
    }
    AC_TRY(ac_tensor_unmap(self->input));
    return ac_tensor_unmap(scaled);
}

static ac_status feed_photo(const state *self, ac_context *context)
{
    const int64_t *shape = ac_tensor_get_info(self->photo)->shape;
    int64_t side = (int64_t)ceil(self->network->crop * fmin((double)shape[0], (double)shape[1]));
    ac_scale_params params = {.height = self->network->size, .width = self->network->size};
    ac_tensor *centre = NULL, *scaled = NULL;
    ac_function *scale = NULL;
    ac_status status =
        ac_tensor_view(self->photo, AC_LIST((shape[0] - side) / 2, (shape[1] - side) / 2),
                       AC_LIST(side, side), &centre);
    if (status == AC_OK)
        status = ac_tensor_create(context, NULL, &scaled);
    if (status == AC_OK)
        status = ac_scale_configure(centre, scaled, &params, &scale);
    if (status == AC_OK)
        status = ac_function_run(scale);
    if (status == AC_OK)
        status = normalize(self, scaled);
    ac_function_destroy(scale);
    ac_tensor_destroy(scaled);
    ac_tensor_destroy(centre);
    return status;
}

static ac_status configure(void *argument, ac_options *options)
{
    return graph_flags_apply(&((state *)argument)->flags, options);
}

static const char *origin(const char *path, bool is_embedded, const char *otherwise)
{
    return path ? path : is_embedded ? "embedded" : otherwise;
}

static ac_status setup(void *argument, ac_context *context)
{
    state *self = argument;
    const graph_flags *flags = &self->flags;
    bool is_embedded = self->network->embedded != NULL;
    printf("Data type : F32\nData layout : %s\n", ac_layout_name(flags->layout));
    printf("Weights : %s\n", origin(flags->data, is_embedded, "random"));
    printf("Image : %s\n", origin(flags->image, is_embedded, "random"));
    printf("Labels : %s\n\n", origin(flags->labels, is_embedded, "none"));

    ac_image_params image = {.format =
                                 self->network->channels == 1 ? AC_FORMAT_U8 : AC_FORMAT_RGB888};
    ac_bytes labels = embedded(self, "labels");
    if (!flags->image)
        image.memory = embedded(self, "image");
    if (flags->image || is_embedded)
        AC_TRY(ac_image_load(context, origin(flags->image, true, NULL), &image, &self->photo));
    if (flags->labels || is_embedded)
        AC_TRY(ac_labels_load(origin(flags->labels, true, NULL), flags->labels ? NULL : &labels,
                              &self->labels));

    AC_TRY(build_graph(self, context));
    return self->photo ? feed_photo(self, context) : ac_tensor_fill_random(self->input, 0, 0, 0);
}

static ac_status dump(const state *self, const char *name, ac_tensor *tensor)
{
    char path[PATH_MAX];
    AC_TRY(join(path, self->flags.dump, name));
    return ac_npy_save(path, tensor);
}

static ac_status run(void *argument)
{
    state *self = argument;
    for (int i = 0; i < self->flags.runs; i++)
        AC_TRY(ac_graph_run(self->graph));
    if (self->flags.dump) {
        AC_TRY(dump(self, "input", self->input));
        AC_TRY(dump(self, "logits", self->logits));
    }
    if (has_weights(self) && self->photo)
        return ac_print_top_predictions(stdout, self->probabilities, self->labels, 5);
    puts("This ran on random values, so there are no predictions; give --data and --image.");
    return AC_OK;
}

static void teardown(void *argument)
{
    state *self = argument;
    ac_labels_destroy(self->labels);
    ac_tensor_destroy(self->photo);
    ac_graph_destroy(self->graph);
}

int classifier_main(int argc, char **argv, const classifier *network)
{
    state self = {.network = network};
    example program = {
        network->summary, graph_flags_table(&self.flags), &self, configure, setup, run, teardown};
    return example_main(argc, argv, &program);
}
