/* The functions that the standard library cannot write for itself. Those named with a leading
 * underscore are its private means, and trust it to call them properly. The others are fast paths
 * of Julia's functions, which have their remaining methods in the library. */
#ifndef EVAL_BUILTINS_H
#define EVAL_BUILTINS_H

#include "eval/model.h"

#define ARGUMENT(position) (args->values.items[position])

extern const BuiltinEntry number_builtins[], record_builtins[], runtime_builtins[];

#endif
