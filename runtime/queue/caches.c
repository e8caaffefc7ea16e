/* Linux describes each cache in a folder. Elsewhere the sizes are those of a modest processor. */
#include "queue/plan.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_CACHES = 8, LONGEST_LINE = 1024 };

#define USUAL_NEAR_BYTES 512e3
#define USUAL_SHARED_BYTES 2e6

static bool read_property(int cache, const char *name, char *line) {
    snprintf(line, LONGEST_LINE, "/sys/devices/system/cpu/cpu0/cache/index%d/%s", cache, name);
    FILE *file = fopen(line, "re");
    if (!file)
        return false;
    bool is_read = fgets(line, LONGEST_LINE, file);
    fclose(file);
    return is_read;
}

/* Of a list such as "0-7,64-71". */
static long count_processors(char *list) {
    long count = 0;
    do {
        long first = strtol(list, &list, 10);
        count += *list == '-' ? strtol(list + 1, &list, 10) - first + 1 : 1;
    } while (*list++ == ',');
    return count > 0 ? count : 1;
}

void stc_measure_caches(stc_machine *machine) {
    machine->near_bytes = USUAL_NEAR_BYTES;
    machine->shared_bytes = USUAL_SHARED_BYTES;
    char line[LONGEST_LINE];
    for (int cache = 0; cache < MOST_CACHES && read_property(cache, "level", line); cache++) {
        long level = strtol(line, NULL, 10);
        double bytes =
            read_property(cache, "size", line) ? 1024.0 * (double)strtol(line, NULL, 10) : 0;
        if (level < 2 || bytes <= 0 || !read_property(cache, "shared_cpu_list", line))
            continue;
        machine->shared_bytes = bytes / (double)count_processors(line);
        if (level == 2)
            machine->near_bytes = machine->shared_bytes;
        else
            machine->shared_bytes += machine->near_bytes;
    }
}
