/* dividend / divisor, a bit at a time. Mesa unrolls its own 64-bit division into a thousand
 * instructions, which spill. */
INLINE ulong long_quotient(ulong dividend, uint divisor)
{
    uint rest = 0, high = dividend >> 32, low = dividend;
    for (int bit = 0; bit < 64; bit++) {
        uint doubled = WORD_FROM(1, rest, high, 31);
        bool fits = rest >> 31 || doubled >= divisor;
        rest = fits ? doubled - divisor : doubled;
        high = WORD_FROM(1, high, low, 31);
        low = low << 1 | fits;
    }
    return upsample(high, low);
}
