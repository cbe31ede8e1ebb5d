#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int by_text(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

static void sort_lines(FILE *in, FILE *out) {
    char line[1024], **lines = NULL;
    size_t count = 0;
    while (fgets(line, sizeof line, in)) {
        line[strcspn(line, "\n")] = '\0';
        lines = realloc(lines, (count + 1) * sizeof *lines);
        lines[count++] = strcpy(malloc(strlen(line) + 1), line);
    }
    if (count > 0) qsort(lines, count, sizeof *lines, by_text);
    for (size_t i = 0; i < count; i++) {
        fprintf(out, "%s\n", lines[i]);
        free(lines[i]);
    }
    free(lines);
}

int main(int argc, char **argv) {
    FILE *in = stdin, *out = stdout;
    if (argc != 1 && argc != 3) {
        fputs("usage: sort_lines [IN OUT]\n", stderr);
        return 2;
    }
    if (argc == 3 && (!(in = fopen(argv[1], "r")) || !(out = fopen(argv[2], "w")))) {
        perror("sort_lines");
        return 2;
    }
    sort_lines(in, out);
    return fclose(out) != 0;
}
