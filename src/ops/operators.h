/* The descriptor of every operator. Naming one links only that one. */
#pragma once

#include "runtime/operator.h"

#define OPERATOR(name) extern const ac_operator ac_op_##name;
#include "ops/operator_list.h"
#undef OPERATOR
