/* The type in which a kernel multiplies values of T, as ac_cl_define_real() chose it: half with
 * cl_khr_fp16, and else float. Half sums end after RUN products, and their totals are floats. */
#define RUN 256

#ifdef HALF_ARITHMETIC
#define IS_HALF 1
#define REAL half
#define LOAD_REALS(n, address) PASTE(v, load, n, )(0, (const global half *)(address))
#define LOAD_ALIGNED_REALS(n, address) (*(const global REALS(n) *)(address))
#else
#define IS_HALF 0
#define REAL float
#define LOAD_REALS(n, address) LOAD_N(T, n, address)
#define LOAD_ALIGNED_REALS(n, address) LOAD_ALIGNED(T, n, address)
#endif

#define REALS(n) PASTE(REAL, SUFFIX_(n), , )

/* Part 0 or 1 of a vector of `n`, as floats. Fewer than four lanes repeat. */
#define QUAD_OF(n, values, part) convert_float4(PASTE(QUAD_OF_, n, , )(values, part))
#define QUAD_OF_1(values, part) ((REALS(4))(values))
#define QUAD_OF_2(values, part) ((values).s0101)
#define QUAD_OF_4(values, part) (values)
#define QUAD_OF_8(values, part) ((part) ? (values).hi : (values).lo)

/* Moves a vector of `n` sums into their totals. */
#define END_RUN(n, totals, sums) ((totals) += CONVERT(float, n, sums), (sums) = 0)
#define TOTAL_OF(n, totals, sums)                                                                  \
    (IS_HALF ? (totals) + CONVERT(float, n, sums) : CONVERT(float, n, sums))
