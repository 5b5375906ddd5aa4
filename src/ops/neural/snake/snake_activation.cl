#include "elementwise.cl"

INLINE float4 squared_sine(float4 angle)
{
    float4 sine = sin(angle);
    return sine * sine;
}

ELEMENTWISE(snake, mad(z, squared_sine(x *y), x))
