/* A simulator that sleeps for 1 to 50 ms, and logs when it began and how long it was to sleep. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(void) {
    FILE *log = fopen("slept.log", "a");
    long seed;
    double a, b;
    while (log && scanf("%ld %lf %lf", &seed, &a, &b) == 3) {
        srand48(seed);
        double seconds = 0.001 + 0.049 * drand48();
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * seconds)}, NULL);
        fprintf(log, "%f %f\n", now.tv_sec + 1e-9 * now.tv_nsec, seconds);
        fflush(log);
        a += drand48() - drand48();
        b += drand48() - drand48();
        printf("%.17g %.17g\n", a, b);
        fflush(stdout);
    }
    return 0;
}
