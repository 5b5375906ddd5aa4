/* Activations, for the references of the functions that fuse them. */
#pragma once

#include "harness/sweep.h"

/* Any kind with any parameters; none, half of the time. */
ac_activation sweep_activation(sweep *s);

double activate(ac_activation activation, double x);
