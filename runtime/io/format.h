/* Julia's `@printf`. A user's format is taken apart here, and never given to the C library. */
#ifndef IO_FORMAT_H
#define IO_FORMAT_H

#include "core/context.h"

/* Adds to `text`, and frees it on failure. */
stc_status stc_format_text(stc_context *ctx, stc_text *text, stc_string format, stc_items items);

#endif
