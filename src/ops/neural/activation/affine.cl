/* The kernels of activation and of batch normalisation, which networks use together. */
#include "elementwise.cl"

ELEMENTWISE(activate_only, activate(x, activation))
ELEMENTWISE(scale_and_shift, activate(fma(x, y, z), activation))
