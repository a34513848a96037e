/* W1 as a bare loop that copies bytes: the least that rewriting can cost. Prints the count of modules. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    static const char branch[] = "F-[[X]+X]+F[+FX]-X";
    char *word = malloc(1 << 23), *next = malloc(1 << 23);
    size_t length = 1;
    word[0] = 'X';
    for (int iteration = 0; iteration < 10; iteration++) {
        char *out = next;
        for (size_t at = 0; at < length; at++) {
            if (word[at] == 'X') {
                memcpy(out, branch, sizeof branch - 1);
                out += sizeof branch - 1;
            } else {
                *out++ = word[at];
                if (word[at] == 'F') *out++ = 'F';
            }
        }
        length = out - next;
        out = word, word = next, next = out;
    }
    printf("%zu\n", length);
    return word[length - 1] != 'X';
}
