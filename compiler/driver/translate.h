/* The compiler proper: the list of passes from a source file to text. */
#ifndef DRIVER_TRANSLATE_H
#define DRIVER_TRANSLATE_H

#include "driver/options.h"
#include "emit/emit.h"

/* For --emit, the dump takes the place of the source. Returns false after reporting errors. */
bool translate(Workspace *workspace, const Options *options, Emitted *emitted);

#endif
