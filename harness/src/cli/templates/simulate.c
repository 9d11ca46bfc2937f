/* Answers each line of input, a seed and the parameters, with one line of summaries.
 * After a change, build it again: cc -O2 -o simulate simulate.c -lm */

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { PARTS = 99 };

/* A draw from (0, 1), by the SplitMix64 generator. */
static double uniform(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15u;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 27) * 0x94d049bb133111ebu;
    return ((double)((z ^ z >> 31) >> 12) + 0.5) * 0x1p-52;
}

static int compare(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

int main(void) {
    uint64_t seed;
    double scale, shape, lifetimes[PARTS];
    while (scanf("%" SCNu64 " %lf %lf", &seed, &scale, &shape) == 3) {
        for (int i = 0; i < PARTS; i++)
            lifetimes[i] = scale * pow(-log(uniform(&seed)), 1 / shape);
        qsort(lifetimes, PARTS, sizeof *lifetimes, compare);
        /* Standard output is for replies alone. Print "nan" if a simulation fails. */
        printf("%.17g %.17g %.17g\n", lifetimes[24], lifetimes[49], lifetimes[74]);
        fflush(stdout);
    }
    return 0;
}
