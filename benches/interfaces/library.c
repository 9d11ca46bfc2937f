/* One run through the C interface, which prints how many times it called the model.
 *
 *     library auto|classic DIM PARTICLES BUDGET
 *     library mcmc DIM DRAWS
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

static NAME(prior) priors[MOST_PARAMETERS];
static real observed[MOST_PARAMETERS], x[MOST_PARAMETERS];
static long calls;

static agnesi_status check(agnesi_status status) {
    if (status < 0) {
        fprintf(stderr, "%s\n", agnesi_status_text(status));
        exit(1);
    }
    return status;
}

static void abc(agnesi_abc_settings settings) {
    size_t dim = settings.parameters, size = NAME(abc_size)(&settings);
    NAME(abc) *run;
    agnesi_stream stream;
    agnesi_status status = check(NAME(abc_init)(&run, &settings, priors, observed, malloc(size), size));
    while (status != AGNESI_DONE) {
        status = check(NAME(abc_ask)(run, x, dim, &stream));
        if (status == AGNESI_EVALUATE) {
            for (size_t i = 0; i < dim; i++)
                x[i] = simulate(x[i], &stream);
            check(NAME(abc_tell)(run, x, dim));
            calls++;
        }
    }
    real weight;
    for (size_t i = 0; NAME(abc_particle)(run, i, &weight, x, dim) == AGNESI_OK; i++) {
    }
}

static void mcmc(agnesi_mcmc_settings settings, long draws) {
    size_t dim = settings.parameters, size = NAME(mcmc_size)(&settings);
    NAME(mcmc) *chain;
    check(NAME(mcmc_init)(&chain, &settings, priors, observed, malloc(size), size));
    while (draws > 0) {
        agnesi_status status = check(NAME(mcmc_ask)(chain, x, dim));
        draws -= status == AGNESI_DRAW;
        if (status == AGNESI_EVALUATE) {
            real sum = 0;
            for (size_t i = 0; i < dim; i++)
                sum += log_likelihood(x[i]);
            check(NAME(mcmc_tell)(chain, sum));
            calls++;
        }
    }
}

int main(int count, char **arguments) {
    if (count < 4)
        return 2;
    size_t dim = atol(arguments[2]), size = atol(arguments[3]);
    for (int i = 0; i < MOST_PARAMETERS; i++) {
        priors[i] = (NAME(prior)){AGNESI_NORMAL, {0, 1}};
        observed[i] = OBSERVED;
    }
    if (strcmp(arguments[1], "mcmc") == 0)
        mcmc((agnesi_mcmc_settings){.parameters = dim}, size);
    else
        abc((agnesi_abc_settings){
            .parameters = dim, .summaries = dim, .particles = size, .budget = atol(arguments[4]),
            .method = strcmp(arguments[1], "classic") == 0 ? AGNESI_ABC_CLASSIC : AGNESI_ABC_AUTO,
        });
    printf("%ld\n", calls);
    return 0;
}
