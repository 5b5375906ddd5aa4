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

static bool has_photo(const state *self)
{
    return self->flags.image || self->network->embedded;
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

static ac_status add_preprocessing(state *self)
{
    const classifier *network = self->network;
    ac_preprocess_params params = {
        .height = network->size,
        .width = network->size,
        .layout = self->flags.layout,
        .order = network->channels == 1 ? AC_ORDER_GRAY : AC_ORDER_RGB,
        .fit = AC_FIT_CENTER_CROP,
        .fraction = network->crop,
        .antialias = true,
    };
    for (int i = 0; i < network->channels; i++) {
        params.mean[i] = 255 * network->mean[i];
        params.deviation[i] = 255 * network->deviation[i];
    }
    AC_TRY(ac_graph_add_tensor(self->graph, "input", NULL, &self->input));
    return ac_preprocess_configure(self->photo, NULL, self->input, &params,
                                   ac_graph_node(self->graph));
}

static ac_status build_graph(state *self, ac_context *context)
{
    AC_TRY(ac_graph_create(context, &self->graph));
    AC_TRY(add_preprocessing(self));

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

static ac_status configure(void *argument, ac_options *options)
{
    return graph_flags_apply(&((state *)argument)->flags, options);
}

static const char *origin(const char *path, bool is_embedded, const char *otherwise)
{
    return path ? path : is_embedded ? "embedded" : otherwise;
}

static ac_status load_photo(state *self, ac_context *context)
{
    const classifier *network = self->network;
    ac_image_params image = {.format = network->channels == 1 ? AC_FORMAT_U8 : AC_FORMAT_RGB888};
    if (!self->flags.image)
        image.memory = embedded(self, "image");
    if (has_photo(self))
        return ac_image_load(context, origin(self->flags.image, true, NULL), &image, &self->photo);
    ac_tensor_info info = ac_image_info(image.format, network->size, network->size);
    AC_TRY(ac_tensor_create(context, &info, &self->photo));
    return ac_tensor_fill_random(self->photo, 0, 0, UINT8_MAX);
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

    AC_TRY(load_photo(self, context));
    ac_bytes labels = embedded(self, "labels");
    if (flags->labels || is_embedded)
        AC_TRY(ac_labels_load(origin(flags->labels, true, NULL), flags->labels ? NULL : &labels,
                              &self->labels));
    return build_graph(self, context);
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
    if (has_weights(self) && has_photo(self))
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
        network->summary, graph_flags_table(&self.flags), &self, configure, setup, run, teardown,
        PREFERS_CPU};
    return example_main(argc, argv, &program);
}
