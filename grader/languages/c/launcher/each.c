/* Runs the command in its arguments once for each input, all in one launch of the sandbox.
 * It reads: a length, then that many bytes. It writes: the wait status, two lengths, then the two outputs.
 * It stops at a run that is slow or leaves anything behind. The grader then runs that one by itself. */
#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROOM = 1 << 16 }; /* of a pipe. A program that prints more waits, until its timer ends it. */
static const struct itimerval CPU = {{0, 0}, {0, 50000}}, WALL = {{0, 0}, {0, 500000}};

static int left_anything(void) {
    int entries = 0;
    DIR *folder = opendir(".");
    if (!folder) return 1;
    while (readdir(folder)) entries++;
    closedir(folder);
    return entries > 2 || waitpid(-1, 0, WNOHANG) != -1;
}

int main(int count, char **command) {
    static char input[ROOM], printed[2][ROOM];
    int size, streams[3][2], report[3];
    prctl(PR_SET_DUMPABLE, 0); /* or the program could read the other inputs through /proc */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    while (fread(&size, sizeof size, 1, stdin) == 1 && size <= ROOM && (int)fread(input, 1, size, stdin) == size) {
        for (int i = 0; i < 3; i++)
            if (pipe2(streams[i], O_CLOEXEC)) return 0;
        if (fcntl(streams[0][1], F_GETPIPE_SZ) < size || write(streams[0][1], input, size) != size) return 0;
        close(streams[0][1]);
        pid_t child = fork();
        if (!child) {
            for (int i = 0; i < 3; i++) dup2(streams[i][i > 0], i);
            setitimer(ITIMER_PROF, &CPU, 0), setitimer(ITIMER_REAL, &WALL, 0);
            execv(command[1], command + 1);
            raise(SIGALRM);
        }
        if (child < 0 || waitpid(child, &report[0], 0) < 0 || left_anything()) return 0;
        if (WIFSIGNALED(report[0]) && (WTERMSIG(report[0]) == SIGPROF || WTERMSIG(report[0]) == SIGALRM)) return 0;
        for (int i = 0; i < 3; i++) {
            if (i) close(streams[i][1]);
            if (i && (report[i] = read(streams[i][0], printed[i - 1], ROOM)) < 0) return 0;
            if (i && read(streams[i][0], input, 1)) return 0; /* a pipe can be larger than usual */
            close(streams[i][0]);
        }
        fwrite(report, sizeof report, 1, stdout);
        for (int i = 0; i < 2; i++) fwrite(printed[i], 1, report[i + 1], stdout);
        fflush(stdout);
    }
    return 0;
}
