/* Decides when host code lets go of each array and string: as soon as it has no further use. */
#ifndef TRANSFORM_RELEASE_H
#define TRANSFORM_RELEASE_H

#include "ir/ir.h"

/* The last pass before emission. */
void insert_releases(IrModule *module);

#endif
