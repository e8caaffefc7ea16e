#define _GNU_SOURCE /* memfd_create, pipe2, environ */
#include "driver/process.h"

#include "driver/files.h"
#include "driver/path.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_program(const char *path) {
    return !access(path, X_OK) && !is_folder(path);
}

const char *find_program(Arena *arena, const char *name) {
    if (strchr(name, '/'))
        return is_program(name) ? name : NULL;
    const char *folders = environment_value("PATH");
    for (folders = folders ? folders : "/usr/bin:/bin";; folders++) {
        int length = (int)strcspn(folders, ":");
        const char *path =
            format_text(arena, "%.*s%s/%s", length, folders, length ? "" : ".", name);
        if (is_program(path))
            return path;
        folders += length;
        if (!*folders)
            return NULL;
    }
}

static char *const *argument_vector(Arena *arena, Words words) {
    char **vector = NEW_ARRAY(arena, char *, words.count + 1);
    return memcpy(vector, words.items, (size_t)words.count * sizeof *vector);
}

/* Returns 0 or an error number. The child can be interrupted even while we put that off. */
static int start(pid_t *child, char *const *vector, int output) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int error = posix_spawn(child, vector[0], &actions, &attributes, vector, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

bool run_process(Words words, Text *log) {
    signal(SIGCHLD, SIG_DFL); /* if our parent ignores it, children would leave no status */
    int ends[2], status = 0;
    pid_t child = 0;
    int error = pipe2(ends, O_CLOEXEC) ? errno : 0;
    if (!error) {
        error = start(&child, argument_vector(log->arena, words), ends[1]);
        close(ends[1]);
        char block[4096];
        for (ssize_t count; (count = read(ends[0], block, sizeof block)) > 0;)
            text_append(log, block, (size_t)count);
        close(ends[0]);
    }
    if (!error && waitpid(child, &status, 0) < 0)
        error = errno;
    if (error)
        text_printf(log, "cannot run `%s`: %s\n", words.items[0], strerror(error));
    else if (WIFSIGNALED(status))
        text_printf(log, "`%s` ended: %s\n", words.items[0], strsignal(WTERMSIG(status)));
    return !error && !status;
}

void become_program(const char *path, const Text *image, Words words) {
    char *const *vector = argument_vector(image->arena, words);
    if (path)
        execv(path, vector);
    /* A file in memory needs no folder that may be written and executed, and no clean-up. */
    int descriptor = memfd_create("stencilc", MFD_CLOEXEC);
    if (descriptor >= 0 && write_descriptor(descriptor, image))
        fexecve(descriptor, vector, environ);
}
