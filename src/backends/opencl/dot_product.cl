/* Products of four pairs of bytes, by the device's own instruction where it has one. The host calls
 * ac_cl_define_dot(). A's bytes are signed under IS_A_SIGNED, and dot_product.h tells B's. */

#if defined(QUALCOMM_DOT)
#pragma OPENCL EXTENSION cl_qcom_dot_product8 : enable
#define ADD_SIGNED(a, b, sum) qcom_dot8_acc(a, b, sum)
#define ADD_UNSIGNED(a, b, sum) qcom_dot8_acc(b, a, sum)

#elif defined(ARM_DOT_ACCUMULATE)
#pragma OPENCL EXTENSION cl_arm_integer_dot_product_accumulate_int8 : enable
#define ADD_SIGNED(a, b, sum) arm_dot_acc(as_char4(a), as_char4(b), sum)
#define ADD_UNSIGNED(a, b, sum) as_int(arm_dot_acc(as_uchar4(a), as_uchar4(b), as_uint(sum)))

#elif defined(ARM_DOT)
#pragma OPENCL EXTENSION cl_arm_integer_dot_product_int8 : enable
#define ADD_SIGNED(a, b, sum) (arm_dot(as_char4(a), as_char4(b)) + (sum))
#define ADD_UNSIGNED(a, b, sum) (as_int(arm_dot(as_uchar4(a), as_uchar4(b))) + (sum))

#elif defined(KHRONOS_DOT)
#define ADD_SIGNED(a, b, sum) (dot_4x8packed_ss_int(a, b) + (sum))
#define ADD_UNSIGNED(a, b, sum) (as_int(dot_4x8packed_uu_uint(a, b)) + (sum))

#else
INLINE int add_lanes(int4 a, int4 b, int sum)
{
    return mad24(a.s3, b.s3, mad24(a.s2, b.s2, mad24(a.s1, b.s1, mad24(a.s0, b.s0, sum))));
}
#define ADD_SIGNED(a, b, sum) add_lanes(convert_int4(as_char4(a)), convert_int4(as_char4(b)), sum)
#define ADD_UNSIGNED(a, b, sum)                                                                    \
    add_lanes(convert_int4(as_uchar4(a)), convert_int4(as_char4(b)), sum)
#endif

INLINE int add_dot(uint a, uint b, int sum)
{
    return IS_A_SIGNED ? ADD_SIGNED(a, b, sum) : ADD_UNSIGNED(a, b, sum);
}

INLINE int4 add_dots(uint a, uint4 b, int4 sums)
{
    return (int4)(add_dot(a, b.s0, sums.s0), add_dot(a, b.s1, sums.s1), add_dot(a, b.s2, sums.s2),
                  add_dot(a, b.s3, sums.s3));
}
