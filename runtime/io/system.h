/* What the routines that call the operating system have in common. */
#ifndef IO_SYSTEM_H
#define IO_SYSTEM_H

#include "core/context.h"

/* Copies a name, for the caller to free. One that holds a zero byte would name something else, and
 * is an error. */
stc_status stc_c_string(stc_context *ctx, char **result, stc_string name);

/* "cannot ACTION `NAME`: " and the reason that `errno` gives. */
stc_status stc_system_error(stc_context *ctx, const char *action, const char *name);

/* Flushes standard output and closes every file. If several fail, the last one is reported. */
stc_status stc_close_streams(stc_context *ctx);

#endif
