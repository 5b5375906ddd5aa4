/* Nothing but independent multiply-adds, in vectors of BYTES: the most that a core can do. */
#ifndef BYTES
#define BYTES 16
#endif

#if defined(__x86_64__)
#define REGISTER "v"
#else
#define REGISTER "w"
#endif

enum { SUMS = BYTES == 32 ? 12 : 24 }; /* they fit in the registers, and hide the latency */

typedef float vector __attribute__((vector_size(BYTES)));

double multiply_add(long steps, float factor);

/* Returns the number of floating-point operations. */
double multiply_add(long steps, float factor)
{
    vector sums[SUMS], left = factor - (vector){0}, right = left;
#pragma GCC unroll 24
    for (int i = 0; i < SUMS; i++)
        sums[i] = left + (float)i;
    for (long step = 0; step < steps; step++) {
#pragma GCC unroll 24
        for (int i = 0; i < SUMS; i++) {
            __asm__("" : "+" REGISTER(left)); /* or the product would be computed only once */
            sums[i] += left * right;
        }
    }
#pragma GCC unroll 24
    for (int i = 0; i < SUMS; i++)
        __asm__ volatile("" : : REGISTER(sums[i]));
    return 2.0 * SUMS * BYTES / sizeof(float) * (double)steps;
}
