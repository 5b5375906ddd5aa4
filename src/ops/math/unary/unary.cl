/* MODE is an ac_unary_kind. Rare functions have a kernel of their own, which is slow to build. */
#include "elementwise.cl"

enum {
    ABS,
    NEG,
    SIGN,
    FLOOR,
    CEIL,
    ROUND,
    RECIPROCAL,
    SQRT,
    RSQRT,
    EXP,
    LOG,
    ERF,
    SIN,
    COS,
    TAN,
    ASIN,
    ACOS,
    ATAN,
    SINH,
    COSH,
    ASINH,
    ACOSH,
    ATANH,
    IS_NAN,
    IS_INF,
    IS_POSITIVE_INF,
    IS_NEGATIVE_INF
};

#if IS_FLOAT(DST_TYPE)
INLINE float4 common_result(float4 x, int operation)
{
    switch (operation) {
    case ABS: return fabs(x);
    case NEG: return -x;
    case SIGN: return isnan(x) ? x : sign(x);
    case FLOOR: return floor(x);
    case CEIL: return ceil(x);
    case ROUND: return rint(x);
    case RECIPROCAL: return 1 / x;
    case SQRT: return sqrt(x);
    case RSQRT: return rsqrt(x);
    case EXP: return exp(x);
    case LOG: return log(x);
    default: return erf(x);
    }
}

/* One value at a time: PoCL's sine of a vector is wrong in the lanes beside a huge angle. */
__attribute__((noinline)) static float trigonometric_result(float x, int operation)
{
    switch (operation) {
    case SIN: return sin(x);
    case COS: return cos(x);
    case TAN: return tan(x);
    case ASIN: return asin(x);
    case ACOS: return acos(x);
    case ATAN: return atan(x);
    case SINH: return sinh(x);
    case COSH: return cosh(x);
    case ASINH: return asinh(x);
    case ACOSH: return acosh(x);
    default: return atanh(x);
    }
}

ELEMENTWISE(common, common_result(x, MODE))
ELEMENTWISE(trigonometric,
            ((float4)(trigonometric_result(x.s0, MODE), trigonometric_result(x.s1, MODE),
                      trigonometric_result(x.s2, MODE), trigonometric_result(x.s3, MODE))))

#else
INLINE int4 is_of_class(float4 x, int operation)
{
    switch (operation) {
    case IS_NAN: return isnan(x);
    case IS_INF: return isinf(x);
    case IS_POSITIVE_INF: return x == INFINITY;
    default: return x == -INFINITY;
    }
}

ELEMENTWISE(classify, select((int4)0, (int4)1, is_of_class(x, MODE)))
#endif
