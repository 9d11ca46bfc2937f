/* The model as an external program: `program simulator|likelihood DIM`. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

int main(int count, char **arguments) {
    if (count < 3)
        return 2;
    int simulates = strcmp(arguments[1], "simulator") == 0, dim = atoi(arguments[2]);
    agnesi_stream stream;
    for (long seed; scanf("%ld", &seed) == 1; fflush(stdout)) {
        double theta, sum = 0;
        agnesi_stream_init(&stream, seed, 0);
        for (int i = 0; i < dim && scanf("%lf", &theta) == 1; i++) {
            if (simulates)
                printf("%g ", simulate(theta, &stream));
            else
                sum += log_likelihood(theta);
        }
        simulates ? printf("\n") : printf("%.17g\n", sum);
    }
    return 0;
}
