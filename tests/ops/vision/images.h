/* What the tests of vision functions share. */
#pragma once

#include "harness/sweep.h"

/* A random U8 image of up to `channels`, with every size from 1x1 among the cases. */
array *sweep_image(sweep *s, int channels);

/* An array of tests/data/reference/vision, where the Arm Compute Library's answers are. */
ac_tensor *reference_tensor(ac_context *context, const char *name);
void check_reference(ac_tensor *actual, const char *name, double tolerance);

/* The number after "key=" in the parameters of a row of cases.tsv, or 0. */
double case_number(const char *parameters, const char *key);
ac_border case_border(const char *parameters);
