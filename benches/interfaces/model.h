/* The model of benches/sizes.rs: a standard normal prior, seen through asinh with normal noise. */

#include <tgmath.h>

#include "agnesi.h"

/* Compile with -DSINGLE for float. */
#ifdef SINGLE
typedef float real;
#define NAME(stem) agnesi_##stem##_f32
#else
typedef double real;
#define NAME(stem) agnesi_##stem##_f64
#endif

enum { MOST_PARAMETERS = 50 };
static const real OBSERVED = 0.5, NOISE_SD = 0.3;

static inline real simulate(real theta, agnesi_stream *stream) {
    return NAME(normal)(stream, asinh(theta), NOISE_SD);
}

static inline real log_likelihood(real theta) {
    real error = (OBSERVED - asinh(theta)) / NOISE_SD;
    return -error * error / 2;
}
