#include "utils/harness/classifier.h"

#include "utils/harness/validation.h"

enum { TOP = 5, MAX_CALIBRATION_IMAGES = 100 };

typedef struct state {
    graph_example base;
    const classifier *network;
    validation list;
    ac_tensor *probabilities;
} state;

static ac_status check(graph_example *base)
{
    const validation *list = &((state *)base)->list;
    if (!list->file && (list->folder || list->has_range))
        return ac_fail(AC_ERROR_INVALID, "--validation-%s needs --validation-file",
                       list->folder ? "path" : "range");
    if (list->file && !graph_example_has_weights(base))
        return ac_fail(AC_ERROR_INVALID, "--validation-file needs the weights of --data");
    return AC_OK;
}

static ac_status build(graph_example *base)
{
    state *self = (state *)base;
    ac_layers *net = &base->net;
    ac_tensor *x = graph_example_add_photo(base, &self->network->input);
    ac_tensor *logits = ac_layer_reshape(net, self->network->build(net, x), AC_LIST(1, -1));
    self->probabilities = ac_layer_softmax(net, logits);
    graph_example_output(base, "probabilities", self->probabilities);
    graph_example_dump(base, "logits", logits);
    AC_TRY(net->status);
    return self->list.file ? validation_open(&self->list, ac_tensor_get_info(logits)->shape[1])
                           : AC_OK;
}

static ac_status feed(state *self, long index)
{
    char path[PATH_MAX];
    AC_TRY(validation_path(&self->list, index, path));
    return graph_example_feed(&self->base, path);
}

/* On --image, and on images from all over the list, which may be sorted by class. */
static ac_status calibrate(graph_example *base)
{
    state *self = (state *)base;
    long listed = self->list.count;
    long count = listed < MAX_CALIBRATION_IMAGES ? listed : MAX_CALIBRATION_IMAGES;
    for (long i = 0; i < count; i++) {
        AC_TRY(feed(self, (long)((long long)i * listed / count)));
        AC_TRY(ac_graph_calibrate(base->net.graph));
        validation_show_progress("Calibrating", i + 1, count);
    }
    if (base->flags.image)
        AC_TRY(graph_example_feed(base, base->flags.image));
    if (base->flags.image || count == 0) {
        AC_TRY(ac_graph_calibrate(base->net.graph));
        count++;
    }
    printf("Calibrated on %ld image%s.\n", count, count == 1 ? "" : "s");
    return AC_OK;
}

static ac_status validate(state *self)
{
    long count = self->list.count, first = 0, among_top = 0;
    for (long i = 0; i < count; i++) {
        ac_prediction best[TOP];
        AC_TRY(feed(self, i));
        AC_TRY(ac_graph_run(self->base.net.graph));
        AC_TRY(ac_top_predictions(self->probabilities, NULL, TOP, best));
        first += best[0].id == self->list.images[i].class_id;
        for (int place = 0; place < TOP; place++)
            among_top += best[place].id == self->list.images[i].class_id;
        validation_show_progress("Validating", i + 1, count);
    }
    double percent = 100 / (double)count;
    printf("Top-1 accuracy : %.2f%% (%ld of %ld)\n", percent * first, first, count);
    printf("Top-5 accuracy : %.2f%% (%ld of %ld)\n", percent * among_top, among_top, count);
    return AC_OK;
}

static ac_status report(graph_example *base)
{
    state *self = (state *)base;
    if ((!self->list.file || base->flags.image) && graph_example_can_predict(base))
        AC_TRY(ac_top_predictions_print(self->probabilities, base->labels, TOP, stdout));
    return self->list.file ? validate(self) : AC_OK;
}

int classifier_main(int argc, char **argv, const classifier *network)
{
    state self = {
        {network->summary, build, report, check, calibrate, .embedded = network->embedded},
        .network = network};
    const ac_option own[] = {
        IMAGE_OPTION(&self.base.flags),
        LABELS_OPTION(&self.base.flags),
        {"validation-file", "FILE", "measure accuracy on lines of an image's name and its class",
         .text = &self.list.file},
        {"validation-path", "DIR", "where those images are; the current folder by default",
         .text = &self.list.folder},
        {"validation-range", "START,END", "only these of them, from 0 and with END; all by default",
         .take = validation_take_range, .user = &self.list},
        {0},
    };
    int status = graph_example_main(argc, argv, &self.base, own);
    validation_close(&self.list);
    return status;
}
