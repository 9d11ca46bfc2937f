/* The cheapest simulator that follows the protocol: it adds noise to two parameters. */

#include <stdio.h>

int main(void) {
    long seed;
    double x, y;
    while (scanf("%ld %lf %lf", &seed, &x, &y) == 3) {
        printf("%g %g\n", x + (seed & 0x7fff) / 32768.0, y + (seed >> 16) / 32768.0);
        fflush(stdout);
    }
    return 0;
}
