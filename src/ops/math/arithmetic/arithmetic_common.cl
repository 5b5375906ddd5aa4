/* ac_arithmetic */
enum {
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    MINIMUM,
    MAXIMUM,
    POWER,
    SQUARED_DIFF,
    MOD,
    FMOD,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    PRELU,
    EQUAL,
    NOT_EQUAL,
    GREATER,
    GREATER_EQUAL,
    AND,
    OR,
    XOR,
    NOT,
};

/* A device's pow() may be 16 units off, but users expect 3^6 to be 729. */
static float4 raised(float4 x, float4 y)
{
    int4 is_small = y == rint(y) && y >= 0 && y < 16;
    int4 bits = convert_int4(is_small ? y : 0);
    float4 product = 1, base = x;
    UNROLL
    for (int bit = 1; bit < 16; bit *= 2, base *= base)
        product = (bits & bit) != 0 ? product * base : product;
    if (all(is_small))
        return product;
    return is_small ? product : pow(x, y);
}
