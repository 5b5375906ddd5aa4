#include "utils/harness/restorer.h"

typedef struct state {
    graph_example base;
    const restorer *network;
    int scale;
    ac_tensor *picture;
} state;

/* With the filter of MATLAB and Pillow, on which such networks are trained. */
static ac_tensor *enlarge(ac_layers *net, ac_tensor *x, int scale)
{
    ac_resize_params bicubic = {.scale = {(float)scale, (float)scale},
                                .mode = AC_RESIZE_CUBIC,
                                .cubic_coefficient = -0.5f,
                                .exclude_outside = true};
    ac_tensor *y = ac_layer_output(net, "enlarge");
    AC_LAYER(net, ac_resize_configure(x, y, &bicubic, ac_graph_node(net->graph)));
    return y;
}

/* BT.601's, which runs from 16 to 235 of 255. */
static ac_tensor *luma_of(ac_layers *net, ac_tensor *rgb)
{
    const float shares[] = {65.481f / 255, 128.553f / 255, 24.966f / 255}, black = 16.f / 255;
    ac_tensor *weights = ac_layer_constant(net, AC_LIST(1, 1, 1, 3), shares);
    ac_tensor *bias = ac_layer_constant(net, AC_LIST(1), &black);
    ac_tensor *luma = ac_layer_output(net, "luma");
    AC_LAYER(net, ac_convolution_configure(rgb, weights, bias, NULL, luma, NULL,
                                           ac_graph_node(net->graph)));
    return luma;
}

/* Adding the same to red, green and blue keeps the chroma. */
static ac_tensor *super_resolve(const state *self, ac_layers *net, ac_tensor *x)
{
    ac_tensor *rgb = enlarge(net, x, self->scale), *luma = luma_of(net, rgb);
    ac_tensor *sharp = self->network->build(net, luma), *change = ac_layer_output(net, "change");
    AC_LAYER(net, ac_arithmetic_subtraction_configure(sharp, luma, change, NULL,
                                                      ac_graph_node(net->graph)));
    return ac_layer_add(net, rgb, ac_layer_scale(net, change, 255.f / 219));
}

static ac_status build(graph_example *base)
{
    state *self = (state *)base;
    const restorer *network = self->network;
    ac_layers *net = &base->net;
    ac_tensor *x = graph_example_add_photo(base, &(graph_input){network->size, .keeps_size = true});
    x = network->is_super_resolution ? super_resolve(self, net, x) : network->build(net, x);
    self->picture = ac_layer_scale(net, x, 255);
    graph_example_output(base, "picture", self->picture);
    return net->status;
}

static ac_status report(graph_example *base)
{
    if (!graph_example_has_weights(base) || !graph_example_has_image(base))
        puts("This ran on random values, so the picture means nothing; give --data and --image.");
    return example_save(base->flags.output, ((state *)base)->picture);
}

int restorer_main(int argc, char **argv, const restorer *network)
{
    state self = {{network->summary, build, .report = report}, network, .scale = 2};
    const ac_option scale = {"scale", "N", "how many times larger; 2 by default",
                             .integer = &self.scale, .minimum = 1};
    const ac_option own[] = {
        IMAGE_OPTION(&self.base.flags),
        OUTPUT_OPTION(&self.base.flags),
        network->is_super_resolution ? scale : (ac_option){0},
        {0},
    };
    return graph_example_main(argc, argv, &self.base, own);
}
