/* The kernels of activation and of batch normalisation, which networks use together. */
#include "elementwise.cl"

ELEMENTWISE(activate_only, activate(x, activation))
#ifdef HAS_FMA
ELEMENTWISE(scale_and_shift, activate(fma(x, y, z), activation))
#else
ELEMENTWISE(scale_and_shift, activate(mad(x, y, z), activation))
#endif
