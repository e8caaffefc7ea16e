/* Runs host IR directly, as the oracle for the clean-up passes and the printer. It knows arrays of
 * I64, and of the runtime only stc_array_new and a stc_print of one I64. */
#ifndef TESTS_EMIT_INTERPRET_H
#define TESTS_EMIT_INTERPRET_H

#include "ir/build.h"

/* Returns what `module->main` prints. */
const char *interpret(IrModule *module);

#endif
