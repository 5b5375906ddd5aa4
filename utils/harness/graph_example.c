#include "utils/harness/graph_example.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

bool graph_example_has_weights(const graph_example *self)
{
    return self->flags.data || self->embedded;
}

bool graph_example_has_image(const graph_example *self)
{
    return self->flags.image || self->embedded;
}

bool graph_example_can_predict(const graph_example *self)
{
    if (graph_example_has_weights(self) && graph_example_has_image(self))
        return true;
    puts("This ran on random values, so there are no predictions; give --data and --image.");
    return false;
}

static ac_status join(char *path, const char *folder, const char *name)
{
    if (snprintf(path, PATH_MAX, "%s/%s.npy", folder, name) >= PATH_MAX)
        return ac_fail(AC_ERROR_FILE, "%s: the path is too long", folder);
    return AC_OK;
}

static ac_status load_weights(void *user, const char *name, ac_tensor *weights)
{
    graph_example *self = user;
    char path[PATH_MAX];
    if (self->flags.data) {
        AC_TRY(join(path, self->flags.data, name));
        return ac_npy_load_into(path, NULL, weights);
    }
    if (self->embedded) {
        ac_npy_params embedded = {.memory = embedded_bytes(self->embedded, name)};
        return ac_npy_load_into(name, &embedded, weights);
    }

    /* Values that keep their size from layer to layer, so that no subnormal spoils a timing. */
    const ac_tensor_info *info = ac_tensor_get_info(weights);
    double bound = sqrt(3.0 * (double)info->shape[0] / (double)ac_tensor_info_elements(info));
    return info->rank == 1 ? ac_tensor_fill_random(weights, self->seed++, 0.5, 1)
                           : ac_tensor_fill_random(weights, self->seed++, -bound, bound);
}

/* Photos differ in size, so this is no node of the graph, which would have to plan again. */
static ac_status preprocess(graph_example *self)
{
    ac_function *function;
    AC_TRY(
        ac_preprocess_configure(self->photo, NULL, self->input, &self->preprocessing, &function));
    ac_status status = ac_function_run(function);
    ac_function_destroy(function);
    return status;
}

static ac_status load_photo(graph_example *self, const char *path, ac_bytes memory)
{
    ac_tensor_destroy(self->photo);
    self->photo = NULL;
    bool is_grey = self->preprocessing.order == AC_ORDER_GRAY;
    ac_image_params image = {is_grey ? AC_FORMAT_U8 : AC_FORMAT_RGB888, .memory = memory};
    return ac_image_load(self->context, path, &image, &self->photo);
}

ac_status graph_example_feed(graph_example *self, const char *path)
{
    AC_TRY(load_photo(self, path, (ac_bytes){0}));
    return preprocess(self);
}

static ac_status find_photo(graph_example *self, int size)
{
    if (self->flags.image)
        return load_photo(self, self->flags.image, (ac_bytes){0});
    if (self->embedded)
        return load_photo(self, "embedded", embedded_bytes(self->embedded, "image"));
    ac_tensor_info info = ac_image_info(AC_FORMAT_RGB888, size, size);
    AC_TRY(ac_tensor_create(self->context, &info, &self->photo));
    return ac_tensor_fill_random(self->photo, 0, 0, UINT8_MAX);
}

static ac_status fill_input(graph_example *self, const graph_input *input)
{
    ac_preprocess_params *params = &self->preprocessing;
    *params = (ac_preprocess_params){
        .layout = self->flags.layout,
        .order = input->is_grey ? AC_ORDER_GRAY : AC_ORDER_RGB,
        .fit = input->crop > 0 ? AC_FIT_CENTER_CROP : AC_FIT_STRETCH,
        .fraction = input->crop,
        .antialias = true,
        .pixel_range = 1,
    };
    for (int i = 0; i < 3; i++) {
        params->mean[i] = input->mean[i];
        params->deviation[i] = input->deviation[i];
    }
    AC_TRY(find_photo(self, input->size));
    const int64_t *own = ac_tensor_get_info(self->photo)->shape;
    params->height = input->keeps_size ? (int)own[0] : input->size;
    params->width = input->keeps_size ? (int)own[1] : input->size;
    AC_TRY(ac_tensor_create(self->context, NULL, &self->input));
    return preprocess(self);
}

ac_tensor *graph_example_add_photo(graph_example *self, const graph_input *input)
{
    AC_LAYER(&self->net, fill_input(self, input));
    return graph_example_add_input(self);
}

ac_tensor *graph_example_add_input(graph_example *self)
{
    ac_layers *net = &self->net;
    ac_tensor *x = NULL;
    AC_LAYER(net, ac_graph_add_input(net->graph, "input", ac_tensor_get_info(self->input), &x));
    AC_LAYER(net, ac_graph_bind(net->graph, x, self->input));
    return x;
}

void graph_example_output(graph_example *self, const char *name, ac_tensor *tensor)
{
    AC_LAYER(&self->net, self->dump_count < MAX_DUMPS
                             ? ac_graph_add_output(self->net.graph, tensor)
                             : ac_fail(AC_ERROR_INVALID, "%s is one output too many", name));
    if (self->net.status == AC_OK) {
        self->dumps[self->dump_count].name = name;
        self->dumps[self->dump_count++].tensor = tensor;
    }
}

void graph_example_dump(graph_example *self, const char *name, ac_tensor *tensor)
{
    if (self->flags.dump)
        graph_example_output(self, name, tensor);
}

static ac_status configure(void *state, ac_options *options)
{
    graph_example *self = state;
    self->options = options;
    AC_TRY(graph_flags_apply(&self->flags, options));
    if (self->flags.type == AC_TYPE_QASYMM8 && !self->calibrate)
        return ac_fail(AC_ERROR_UNSUPPORTED, "--type=QASYMM8 is only for the classifiers");
    return self->check ? self->check(self) : AC_OK;
}

static const char *origin(const graph_example *self, const char *path, const char *otherwise)
{
    return path ? path : self->embedded ? "embedded" : otherwise;
}

static ac_status setup(void *state, ac_context *context)
{
    graph_example *self = state;
    const graph_flags *flags = &self->flags;
    printf("Data type : %s\n", ac_data_type_name(flags->type));
    printf("Data layout : %s\n", ac_layout_name(flags->layout));
    printf("Fast math : %s\n", flags->fast_math ? "on" : "off");
    printf("Weights : %s\n", origin(self, flags->data, "random"));
    printf("Image : %s\n", origin(self, flags->image, "random"));
    printf("Labels : %s\n\n", origin(self, flags->labels, "none"));

    AC_TRY(ac_timings_start(&self->timings, flags->runs));
    ac_labels_params labels = {embedded_bytes(self->embedded, "labels")};
    if (flags->labels || self->embedded)
        AC_TRY(ac_labels_load(origin(self, flags->labels, NULL), flags->labels ? NULL : &labels,
                              &self->labels));

    self->context = context;
    self->net =
        (ac_layers){.load = load_weights, .user = self, .without_transforms = !flags->fast_math};
    AC_TRY(ac_graph_create(context, &self->net.graph));
    AC_TRY(self->build(self));
    if (flags->type == AC_TYPE_QASYMM8)
        AC_TRY(self->calibrate(self));
    AC_TRY(ac_graph_set_precision(self->net.graph, flags->type));
    AC_TRY(ac_graph_prepare(self->net.graph));
    return ac_context_wait(context);
}

static ac_status run_graph(void *graph)
{
    return ac_graph_run(graph);
}

static ac_status save_dump(const graph_example *self, const char *name, ac_tensor *tensor)
{
    char path[PATH_MAX];
    AC_TRY(join(path, self->flags.dump, name));
    return ac_npy_save(path, tensor);
}

static ac_status run(void *state)
{
    graph_example *self = state;
    double setup_ms = ac_timings_elapsed_ms(&self->timings);
    ac_profile_clear(self->options->profile);
    while (self->timings.runs < self->flags.runs)
        AC_TRY(ac_time_run(&self->timings, self->context, run_graph, self->net.graph));
    printf("set-up %.2f ms, ", setup_ms);
    ac_timings_print(&self->timings, false);
    putchar('\n');

    if (self->flags.dump) {
        mkdir(self->flags.dump, 0777); /* if it is needed and fails, saving says so */
        AC_TRY(save_dump(self, "input", self->input));
        for (int i = 0; i < self->dump_count; i++)
            AC_TRY(save_dump(self, self->dumps[i].name, self->dumps[i].tensor));
    }
    return self->report(self);
}

static void teardown(void *state)
{
    graph_example *self = state;
    free(self->timings.run_ms);
    ac_labels_destroy(self->labels);
    ac_tensor_destroy(self->photo);
    ac_tensor_destroy(self->input);
    ac_graph_destroy(self->net.graph);
}

int graph_example_main(int argc, char **argv, graph_example *self, const ac_option *own)
{
    const ac_option *options = graph_flags_table(&self->flags, own);
    example program = {self->summary, options, self, configure, setup, run, teardown, PREFERS_CPU};
    return example_main(argc, argv, &program);
}
