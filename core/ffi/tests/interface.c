/* Misuse of every function gives its error code, and what is passed through arrives intact. */

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "agnesi.h"

static int failures;
#define CHECK(claim) ((claim) ? (void)0 : (void)(failures++, printf("line %d: %s\n", __LINE__, #claim)))

static _Alignas(8) unsigned char memory[200000];
static const agnesi_prior_f32 priors[2] = {{AGNESI_UNIFORM, {-4, 4}}, {AGNESI_NORMAL, {0, 2}}};
static const float point[2] = {1, -1};

static agnesi_status init_abc(agnesi_abc_f32 **abc, agnesi_abc_settings settings) {
    return agnesi_abc_init_f32(abc, &settings, priors, point, memory, sizeof memory);
}

static agnesi_status init_mcmc(agnesi_mcmc_f32 **chain, agnesi_mcmc_settings settings) {
    return agnesi_mcmc_init_f32(chain, &settings, priors, point, memory, sizeof memory);
}

#define ABC(...) ((agnesi_abc_settings){.parameters = 2, .summaries = 2, .particles = 100, __VA_ARGS__})
#define MCMC(...) ((agnesi_mcmc_settings){.parameters = 2, __VA_ARGS__})

/* Runs to the end. The summaries are the parameters plus noise. */
static agnesi_status finish(agnesi_abc_f32 *abc, float noise) {
    agnesi_status status;
    agnesi_stream stream;
    float x[2];
    while ((status = agnesi_abc_ask_f32(abc, x, 2, &stream)) >= 0 && status != AGNESI_DONE) {
        if (status == AGNESI_EVALUATE) {
            for (int i = 0; i < 2; i++)
                x[i] = agnesi_normal_f32(&stream, x[i], noise);
            CHECK(agnesi_abc_tell_f32(abc, x, 2) == AGNESI_OK);
        }
    }
    return status;
}

static void abc_refuses_a_bad_set_up(void) {
    const agnesi_abc_settings good = ABC(.seed = 1);
    const agnesi_prior_f32 unknown[2] = {{99, {0}}}, reversed[2] = {{AGNESI_UNIFORM, {1, 0}}, priors[1]};
    size_t size = agnesi_abc_size_f32(&good);
    agnesi_abc_f32 *abc;
    CHECK(size > 0 && agnesi_abc_size_f32(NULL) == 0 && agnesi_abc_size_f32(&ABC(.method = 9)) == 0);
    CHECK(agnesi_abc_init_f32(NULL, &good, priors, point, memory, size) == AGNESI_NULL_POINTER);
    CHECK(agnesi_abc_init_f32(&abc, NULL, priors, point, memory, size) == AGNESI_NULL_POINTER);
    CHECK(agnesi_abc_init_f32(&abc, &good, NULL, point, memory, size) == AGNESI_NULL_POINTER);
    CHECK(agnesi_abc_init_f32(&abc, &good, priors, NULL, memory, size) == AGNESI_NULL_POINTER);
    CHECK(agnesi_abc_init_f32(&abc, &good, priors, point, NULL, size) == AGNESI_NULL_POINTER);
    CHECK(agnesi_abc_init_f32(&abc, &good, priors, point, memory, size - 1) == AGNESI_SHORT_MEMORY);
    CHECK(agnesi_abc_init_f32(&abc, &good, unknown, point, memory, size) == AGNESI_BAD_PRIOR);
    CHECK(agnesi_abc_init_f32(&abc, &good, reversed, point, memory, size) == AGNESI_BAD_PRIOR);
    CHECK(init_abc(&abc, ABC(.budget = 1)) == AGNESI_BAD_ARGUMENT);
    CHECK(init_abc(&abc, ABC(.tolerance = NAN)) == AGNESI_BAD_ARGUMENT);
    CHECK(init_abc(&abc, ABC(.distance = AGNESI_DISTANCE_LEARNT)) == AGNESI_BAD_ARGUMENT);
    CHECK(init_abc(&abc, ABC(.table_rows = SIZE_MAX)) == AGNESI_SHORT_MEMORY);
    CHECK(init_abc(&abc, (agnesi_abc_settings){.summaries = agnesi_capacity() + 1}) == AGNESI_OVER_CAPACITY);
    CHECK(abc == NULL);
}

static void abc_refuses_bad_calls_and_goes_on(void) {
    agnesi_abc_f32 *abc;
    agnesi_abc_report report;
    agnesi_stream stream;
    float x[2], y[2];
    CHECK(init_abc(&abc, ABC(.budget = 1000)) == AGNESI_OK);
    CHECK(agnesi_abc_tell_f32(abc, point, 2) == AGNESI_OUT_OF_ORDER);
    CHECK(agnesi_abc_moments_f32(abc, x, y, 2) == AGNESI_OUT_OF_ORDER);
    CHECK(agnesi_abc_particle_f32(abc, 0, x, y, 2) == AGNESI_OUT_OF_ORDER);
    CHECK(agnesi_abc_ask_f32(NULL, x, 2, &stream) == AGNESI_NULL_POINTER);
    CHECK(agnesi_abc_ask_f32(abc, NULL, 2, &stream) == AGNESI_NULL_POINTER);
    CHECK(agnesi_abc_ask_f32(abc, x, 2, NULL) == AGNESI_NULL_POINTER);
    CHECK(agnesi_abc_ask_f32(abc, x, 1, &stream) == AGNESI_SHORT_BUFFER);
    CHECK(agnesi_mcmc_ask_f32((agnesi_mcmc_f32 *)abc, x, 2) == AGNESI_BAD_HANDLE);
    CHECK(agnesi_abc_ask_f32(abc, x, 2, &stream) == AGNESI_EVALUATE);
    CHECK(agnesi_abc_ask_f32(abc, x, 2, &stream) == AGNESI_OUT_OF_ORDER);
    CHECK(agnesi_abc_tell_f32(NULL, x, 2) == AGNESI_NULL_POINTER);
    CHECK(agnesi_abc_tell_f32(abc, NULL, 2) == AGNESI_NULL_POINTER);
    CHECK(agnesi_abc_tell_f32(abc, x, 1) == AGNESI_SHORT_BUFFER);
    CHECK(agnesi_abc_tell_f32(abc, (float[]){NAN, 0}, 2) == AGNESI_OK);
    CHECK(finish(abc, 0.5) == AGNESI_DONE && finish(abc, 0.5) == AGNESI_DONE);
    CHECK(agnesi_abc_report_f32(NULL, &report) == AGNESI_NULL_POINTER);
    CHECK(agnesi_abc_report_f32(abc, NULL) == AGNESI_NULL_POINTER);
    CHECK(agnesi_abc_report_f32(abc, &report) == AGNESI_OK);
    CHECK(report.stop == AGNESI_STOP_BUDGET && report.simulations == 1000 && report.failed == 1);
    CHECK(agnesi_abc_moments_f32(NULL, x, y, 2) == AGNESI_NULL_POINTER);
    CHECK(agnesi_abc_moments_f32(abc, NULL, y, 2) == AGNESI_NULL_POINTER);
    CHECK(agnesi_abc_moments_f32(abc, x, NULL, 2) == AGNESI_NULL_POINTER);
    CHECK(agnesi_abc_moments_f32(abc, x, y, 1) == AGNESI_SHORT_BUFFER);
    CHECK(agnesi_abc_particle_f32(NULL, 0, x, y, 2) == AGNESI_NULL_POINTER);
    CHECK(agnesi_abc_particle_f32(abc, 0, NULL, y, 2) == AGNESI_NULL_POINTER);
    CHECK(agnesi_abc_particle_f32(abc, 0, x, NULL, 2) == AGNESI_NULL_POINTER);
    CHECK(agnesi_abc_particle_f32(abc, 0, x, y, 1) == AGNESI_SHORT_BUFFER);
    CHECK(agnesi_abc_particle_f32(abc, report.particles, x, y, 2) == AGNESI_BAD_ARGUMENT);
    memset(memory, 0, sizeof memory);
    CHECK(agnesi_abc_report_f32(abc, &report) == AGNESI_BAD_HANDLE);

    CHECK(init_abc(&abc, ABC(.seed = 1)) == AGNESI_OK && finish(abc, NAN) == AGNESI_NO_POPULATION);
}

static void every_abc_method_stays_within_its_memory_and_finds_the_mean(void) {
    const agnesi_abc_settings cases[] = {
        ABC(.table_rows = 200),
        ABC(.method = AGNESI_ABC_CLASSIC, .psis = true),
        ABC(.method = AGNESI_ABC_CLASSIC_NORMAL, .tolerance = 0.25, .budget = 50000),
    };
    for (size_t i = 0; i < 3; i++) {
        size_t size = agnesi_abc_size_f32(&cases[i]);
        agnesi_abc_f32 *abc;
        agnesi_abc_report report;
        float mean[2], sd[2];
        memset(memory, 0x55, sizeof memory);
        CHECK(size + 2 <= sizeof memory);
        CHECK(agnesi_abc_init_f32(&abc, &cases[i], priors, point, memory + 1, size) == AGNESI_OK);
        CHECK(finish(abc, 0.5) == AGNESI_DONE && memory[0] == 0x55 && memory[size + 1] == 0x55);
        CHECK(agnesi_abc_report_f32(abc, &report) == AGNESI_OK && report.ess > 20);
        CHECK(i != 2 || (report.stop == AGNESI_STOP_TOLERANCE && report.tolerance == 0.25));
        CHECK(agnesi_abc_moments_f32(abc, mean, sd, 2) == AGNESI_OK);
        /* The first parameter's posterior is Normal(1, 0.5); allow four standard errors. */
        CHECK(fabs(mean[0] - 1) < 2 / sqrt(report.ess) && fabs(sd[0] - 0.5) < 2 / sqrt(2 * report.ess));
    }
}

static void refinement_draws_from_the_posterior(void) {
    enum { DRAWS = 400, SCRATCH = 100000 };
    static float draws[2 * DRAWS], scratch[SCRATCH];
    const agnesi_abc_settings settings = ABC(.table_rows = 2000, .budget = 2000);
    size_t len = agnesi_abc_scratch_len(&settings);
    agnesi_abc_f32 *abc;
    CHECK(0 < len && len <= SCRATCH && agnesi_abc_scratch_len(NULL) == 0);
    CHECK(init_abc(&abc, settings) == AGNESI_OK);
    CHECK(agnesi_abc_refine_f32(abc, draws, 2, scratch, len) == AGNESI_OUT_OF_ORDER);
    CHECK(finish(abc, 0.5) == AGNESI_DONE);
    CHECK(agnesi_abc_refine_f32(NULL, draws, 2, scratch, len) == AGNESI_NULL_POINTER);
    CHECK(agnesi_abc_refine_f32(abc, NULL, 2, scratch, len) == AGNESI_NULL_POINTER);
    CHECK(agnesi_abc_refine_f32(abc, draws, 2, NULL, len) == AGNESI_NULL_POINTER);
    CHECK(agnesi_abc_refine_f32(abc, draws, 1, scratch, len) == AGNESI_SHORT_BUFFER);
    CHECK(agnesi_abc_refine_f32(abc, draws, 2, scratch, len - 1) == AGNESI_SHORT_BUFFER);
    CHECK(agnesi_abc_refine_f32(abc, draws, 2 * DRAWS, scratch, len) >= 0);
    double mean = 0, square = 0;
    for (int i = 0; i < DRAWS; i++) {
        mean += draws[2 * i] / DRAWS;
        square += (draws[2 * i] - 1) * (draws[2 * i] - 1) / DRAWS;
    }
    /* Four standard errors, with the draws worth half their number. */
    CHECK(fabs(mean - 1) < 2 / sqrt(DRAWS / 2) && fabs(sqrt(square) - 0.5) < 2 / sqrt(DRAWS));

    CHECK(init_abc(&abc, ABC(.budget = 1000)) == AGNESI_OK && finish(abc, 0.5) == AGNESI_DONE);
    CHECK(agnesi_abc_refine_f32(abc, draws, 2, scratch, len) == AGNESI_NO_FIT);
}

static void mcmc_refuses_a_bad_set_up(void) {
    const agnesi_mcmc_settings good = MCMC(.seed = 1);
    size_t size = agnesi_mcmc_size_f32(&good);
    agnesi_mcmc_f32 *chain;
    CHECK(size > 0 && agnesi_mcmc_size_f32(NULL) == 0);
    CHECK(agnesi_mcmc_init_f32(NULL, &good, priors, point, memory, size) == AGNESI_NULL_POINTER);
    CHECK(agnesi_mcmc_init_f32(&chain, NULL, priors, point, memory, size) == AGNESI_NULL_POINTER);
    CHECK(agnesi_mcmc_init_f32(&chain, &good, NULL, point, memory, size) == AGNESI_NULL_POINTER);
    CHECK(agnesi_mcmc_init_f32(&chain, &good, priors, NULL, memory, size) == AGNESI_NULL_POINTER);
    CHECK(agnesi_mcmc_init_f32(&chain, &good, priors, point, NULL, size) == AGNESI_NULL_POINTER);
    CHECK(agnesi_mcmc_init_f32(&chain, &good, priors, point, memory, size - 1) == AGNESI_SHORT_MEMORY);
    CHECK(agnesi_mcmc_init_f32(&chain, &good, priors, (float[]){5, 0}, memory, size) == AGNESI_BAD_START);
    CHECK(init_mcmc(&chain, MCMC(.method = 9)) == AGNESI_BAD_ARGUMENT);
    CHECK(init_mcmc(&chain, MCMC(.method = AGNESI_MCMC_RWM, .tries = 2)) == AGNESI_BAD_ARGUMENT);
    CHECK(init_mcmc(&chain, (agnesi_mcmc_settings){.parameters = agnesi_capacity() + 1}) == AGNESI_OVER_CAPACITY);
}

static void mcmc_refuses_bad_calls_and_goes_on(void) {
    agnesi_mcmc_f32 *chain;
    agnesi_mcmc_report report;
    float x[2];
    CHECK(init_mcmc(&chain, MCMC(.method = AGNESI_MCMC_SMTM, .tries = 3)) == AGNESI_OK);
    CHECK(agnesi_mcmc_tell_f32(chain, 0) == AGNESI_OUT_OF_ORDER);
    CHECK(agnesi_mcmc_ask_f32(NULL, x, 2) == AGNESI_NULL_POINTER);
    CHECK(agnesi_mcmc_ask_f32(chain, NULL, 2) == AGNESI_NULL_POINTER);
    CHECK(agnesi_mcmc_ask_f32(chain, x, 1) == AGNESI_SHORT_BUFFER);
    CHECK(agnesi_mcmc_ask_f32(chain, x, 2) == AGNESI_EVALUATE && x[0] == 1 && x[1] == -1);
    CHECK(agnesi_mcmc_ask_f32(chain, x, 2) == AGNESI_OUT_OF_ORDER);
    CHECK(agnesi_mcmc_tell_f32(NULL, 0) == AGNESI_NULL_POINTER);
    agnesi_status status = agnesi_mcmc_tell_f32(chain, 0);
    while (status >= 0 && status != AGNESI_DRAW)
        if ((status = agnesi_mcmc_ask_f32(chain, x, 2)) == AGNESI_EVALUATE)
            status = agnesi_mcmc_tell_f32(chain, 0);
    CHECK(agnesi_mcmc_report_f32(NULL, &report) == AGNESI_NULL_POINTER);
    CHECK(agnesi_mcmc_report_f32(chain, NULL) == AGNESI_NULL_POINTER);
    CHECK(agnesi_mcmc_report_f32(chain, &report) == AGNESI_OK && report.warm && report.draws == 1);

    CHECK(init_mcmc(&chain, MCMC(.seed = 1)) == AGNESI_OK);
    CHECK(agnesi_mcmc_ask_f32(chain, x, 2) == AGNESI_EVALUATE);
    CHECK(agnesi_mcmc_tell_f32(chain, -INFINITY) == AGNESI_BAD_START);
}

/* Checks the mean of a distribution with this sd to four standard errors. */
#define CHECK_MEAN(draw, mean, sd)                          \
    do {                                                    \
        double sum = 0;                                     \
        for (int i = 0; i < 2500; i++)                      \
            sum += draw;                                    \
        CHECK(fabs(sum / 2500 - (mean)) < 4 * (sd) / 50.0); \
    } while (0)

static void numbers_are_what_their_names_say(void) {
    agnesi_stream s = {0};
    CHECK(isnan(agnesi_normal_f32(NULL, 0, 1)) && isnan(agnesi_gamma_f32(&s, 1, 1)));
    CHECK(agnesi_stream_init(NULL, 1, 0) == AGNESI_NULL_POINTER);
    CHECK(agnesi_stream_init(&s, 1, 0) == AGNESI_OK);
    CHECK_MEAN(agnesi_uniform_f32(&s, 1, 4), 2.5, 0.87);
    CHECK_MEAN(agnesi_normal_f32(&s, 1, 4), 1, 4);
    CHECK_MEAN(agnesi_gamma_f32(&s, 9, 2), 4.5, 1.5);
    CHECK_MEAN(agnesi_beta_f32(&s, 2, 3), 0.4, 0.2);
    CHECK_MEAN(agnesi_binomial_f32(&s, 48, 0.25), 12, 3);
    CHECK_MEAN(agnesi_exponential_f32(&s, 4), 0.25, 0.25);
    CHECK_MEAN(agnesi_chi_square_f32(&s, 8), 8, 4);
    CHECK_MEAN(agnesi_student_t_f32(&s, 4), 0, 1.42);
    CHECK_MEAN(agnesi_poisson_f32(&s, 9), 9, 3);

    const double ours[] = {agnesi_exp_f32(3),    agnesi_expm1_f32(3), agnesi_log_f32(3),   agnesi_log1p_f32(3),
                           agnesi_lgamma_f32(3), agnesi_sqrt_f32(3),  agnesi_pow_f32(3, 2)};
    const double theirs[] = {exp(3), expm1(3), log(3), log1p(3), lgamma(3), sqrt(3), pow(3, 2)};
    for (size_t i = 0; i < sizeof ours / sizeof *ours; i++)
        CHECK(fabs(ours[i] / theirs[i] - 1) < 1e-6);

    for (int status = AGNESI_NO_FIT; status <= AGNESI_DOUBTFUL; status++)
        CHECK(strcmp(agnesi_status_text(status), agnesi_status_text(99)) != 0);
}

int main(void) {
    abc_refuses_a_bad_set_up();
    abc_refuses_bad_calls_and_goes_on();
    every_abc_method_stays_within_its_memory_and_finds_the_mean();
    refinement_draws_from_the_posterior();
    mcmc_refuses_a_bad_set_up();
    mcmc_refuses_bad_calls_and_goes_on();
    numbers_are_what_their_names_say();
    return failures != 0;
}
