/* F16 for the sweeps of F32 functions. */
#pragma once

#include "harness/sweep.h"

/* Whether a context multiplies F16 in half, and not in F32. */
bool test_computes_halves(ac_context *context);

/* The same for any of the tests' contexts. */
bool test_any_computes_halves(void);

/* Makes an F16 case of an F32 one that has passed, if its function takes both. The reference is
 * that function in F32 and portable C, on the rounded inputs. */
bool sweep_halve(const sweep *s, sweep_configure *configure, sweep *halved);
