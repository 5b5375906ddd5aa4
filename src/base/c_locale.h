/* Between these two calls, this thread's numbers have a decimal point, whatever the application's
 * locale. */
#pragma once

#include <locale.h>

static inline locale_t ac_enter_c_locale(void)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : plain;
}

static inline void ac_leave_c_locale(locale_t previous)
{
    if (previous)
        freelocale(uselocale(previous));
}
