/* The type in which a kernel multiplies values of T, as ac_cl_define_real() chose it: half with
 * cl_khr_fp16, and else float. Half sums end after RUN products, and their totals are floats. */
#define RUN 256

#ifdef HALF_ARITHMETIC
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define IS_HALF 1
#define REAL half
#define LOAD_REALS(n, address) PASTE(v, load, n, )(0, (const global half *)(address))
#else
#define IS_HALF 0
#define REAL float
#define LOAD_REALS(n, address) LOAD_N(T, n, address)
#endif

#define REALS(n) PASTE(REAL, n, , )

/* Moves a vector of `n` sums into their totals. */
#define END_RUN(n, totals, sums) ((totals) += CONVERT(float, n, sums), (sums) = 0)
#define TOTAL_OF(n, totals, sums)                                                                  \
    (IS_HALF ? (totals) + CONVERT(float, n, sums) : CONVERT(float, n, sums))
