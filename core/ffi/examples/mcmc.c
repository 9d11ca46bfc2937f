/* MCMC: the height and rate of a decay, from four noisy readings. */

#include <inttypes.h>
#include <stdio.h>

#include "agnesi.h"
#include "digest.h"

enum { PARAMETERS = 2, READINGS = 4, DRAWS = 2000 };

static const agnesi_prior_f32 priors[PARAMETERS] = {
    {AGNESI_UNIFORM, {0, 20}},
    {AGNESI_LOG_UNIFORM, {0.0625, 4}},
};
static const float observed[READINGS] = {8, 4.875, 3, 1.75};
static float memory[2048]; /* At least agnesi_mcmc_size_f32(&settings) bytes. */

static float log_likelihood(const float *theta) {
    float sum = 0;
    for (int t = 0; t < READINGS; t++) {
        float error = observed[t] - theta[0] * agnesi_exp_f32(-theta[1] * (float)t);
        sum -= 8 * error * error;
    }
    return sum;
}

int main(void) {
    const agnesi_mcmc_settings settings = {.parameters = PARAMETERS, .seed = 7};
    agnesi_mcmc_f32 *chain;
    float theta[PARAMETERS] = {10, 1}, mean[PARAMETERS] = {0};
    uint32_t digest = DIGEST_START;

    agnesi_status status = agnesi_mcmc_init_f32(&chain, &settings, priors, theta, memory, sizeof memory);
    for (int draws = 0; status >= 0 && draws < DRAWS;) {
        status = agnesi_mcmc_ask_f32(chain, theta, PARAMETERS);
        if (status == AGNESI_EVALUATE) {
            status = agnesi_mcmc_tell_f32(chain, log_likelihood(theta));
        } else if (status == AGNESI_DRAW) {
            for (int i = 0; i < PARAMETERS; i++)
                mean[i] += theta[i] / DRAWS;
            digest = digest_bytes(digest, theta, sizeof theta);
            draws++;
        }
    }
    if (status < 0) {
        fprintf(stderr, "%s\n", agnesi_status_text(status));
        return 1;
    }
    printf("height %.3f, rate %.3f\n", mean[0], mean[1]);
    printf("digest %08" PRIx32 "\n", digest);
    return 0;
}
