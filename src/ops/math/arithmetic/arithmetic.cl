/* Each kernel has the name of its operator. */
#include "elementwise.cl"

ELEMENTWISE(arithmetic_addition, activate(x + y, activation))
