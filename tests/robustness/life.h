/* The whole life of a graph, in steps that may each fail and be taken again. Nothing here ends a
 * test, so any thread may use it. */
#pragma once

#include <arm_compute/arm_compute.h>

typedef struct workload {
    const char *model; /* NULL for a network of layers */
    ac_data_type precision;
    int height; /* of the input, which is 8 wide */
} workload;

/* Every importer, precision and pass. The first is a small network of layers. */
extern const workload workloads[];
extern const int workload_count;

typedef struct life {
    const workload *work;
    ac_context_options options;
    const ac_opencl_options *opencl; /* NULL for the CPU */
    bool borrows_context;

    ac_context *context;
    ac_graph *graph, *clone;
    int step;
    uint64_t results; /* a hash of all outputs so far */
} life;

bool life_is_over(const life *of);
const char *life_step_name(const life *of);

/* A step that fails remains the next one. */
ac_status life_step(life *of);

/* Steps until the end, or until one fails. */
ac_status life_continue(life *of);

/* Destroys the objects. */
void life_end(life *of);

/* Two of the steps, for any graph of the workload. */
ac_status life_feed(const workload *work, ac_graph *graph);
ac_status life_hash_outputs(ac_graph *graph, uint64_t *hash);
