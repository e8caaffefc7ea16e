/* Numbers and strings as Julia writes them. The result does not depend on the locale. */
#ifndef IO_SHOW_H
#define IO_SHOW_H

#include "core/text.h"

/* As `print` does, or as `repr` does if `as_code`. */
void stc_show(stc_text *text, const stc_item *item, bool as_code);

#endif
