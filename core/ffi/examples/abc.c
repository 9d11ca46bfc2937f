/* ABC: the height and rate of a decay, from four noisy readings. */

#include <inttypes.h>
#include <stdio.h>

#include "agnesi.h"
#include "digest.h"

enum { PARAMETERS = 2, READINGS = 4 };

static const agnesi_prior_f32 priors[PARAMETERS] = {
    {AGNESI_UNIFORM, {0, 20}},
    {AGNESI_LOG_UNIFORM, {0.0625, 4}},
};
static const float observed[READINGS] = {8, 4.875, 3, 1.75};
static float memory[8192]; /* At least agnesi_abc_size_f32(&settings) bytes. */

static void simulate(const float *theta, agnesi_stream *stream, float *readings) {
    for (int t = 0; t < READINGS; t++) {
        float level = theta[0] * agnesi_exp_f32(-theta[1] * (float)t);
        readings[t] = agnesi_normal_f32(stream, level, 0.25);
    }
}

int main(void) {
    const agnesi_abc_settings settings = {
        .parameters = PARAMETERS, .summaries = READINGS, .particles = 128, .seed = 7, .budget = 5000,
    };
    agnesi_abc_f32 *abc;
    agnesi_stream stream;
    float theta[PARAMETERS], readings[READINGS];

    agnesi_status status = agnesi_abc_init_f32(&abc, &settings, priors, observed, memory, sizeof memory);
    while (status >= 0 && status != AGNESI_DONE) {
        status = agnesi_abc_ask_f32(abc, theta, PARAMETERS, &stream);
        if (status == AGNESI_EVALUATE) {
            simulate(theta, &stream, readings);
            status = agnesi_abc_tell_f32(abc, readings, READINGS);
        }
    }
    float mean[PARAMETERS], sd[PARAMETERS];
    if (status < 0 || (status = agnesi_abc_moments_f32(abc, mean, sd, PARAMETERS)) < 0) {
        fprintf(stderr, "%s\n", agnesi_status_text(status));
        return 1;
    }
    printf("height %.3f +- %.3f, rate %.3f +- %.3f\n", mean[0], sd[0], mean[1], sd[1]);

    uint32_t digest = DIGEST_START;
    float weight;
    for (size_t i = 0; agnesi_abc_particle_f32(abc, i, &weight, theta, PARAMETERS) == AGNESI_OK; i++)
        digest = digest_bytes(digest_bytes(digest, &weight, sizeof weight), theta, sizeof theta);
    printf("digest %08" PRIx32 "\n", digest);
    return 0;
}
