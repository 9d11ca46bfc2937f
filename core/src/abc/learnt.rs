//! Learning a distance from stored simulations.
//!
//! Among the simulations nearest the data, the parameters and their squares and products are
//! regressed on the summaries. The distance is then how far apart two predictions are, in units of
//! what the regression cannot explain. Units cancel, and a summary that is only noise gets no say.
//! Regression summaries are from Fearnhead and Prangle (2012); the rest is this project's own.

use super::metric::{Metric, soft_clip};
use super::pool::{Layout, Row};
use super::settings::MAX_DIMENSION;
use super::table::Table;
use crate::linalg::{self, triangle_len};
use crate::numbers::memory::{collect, copy, head_mut, rows_mut, take};
use crate::sort::select_by;
use crate::{Real, simd};

/// How many values a median or a quantile is taken from.
const SAMPLE: usize = 512;

/// How many numbers [`Abc::with_table`](super::Abc::with_table) must be lent to keep `rows`
/// simulations and learn from them. Refinement gains little beyond 50,000 rows.
pub const fn table_len(rows: usize, parameters: usize, summaries: usize) -> usize {
    if parameters > MAX_DIMENSION || summaries > MAX_DIMENSION {
        return usize::MAX;
    }
    let layout = Layout {
        free: parameters,
        summaries,
    };
    let coefficients = most_features(summaries) * most_targets(parameters);
    rows.saturating_mul(layout.width())
        .saturating_add(coefficients + workspace_len(layout))
}

/// The summaries and all their products, or if they are many only their squares. Without these the
/// distance is blind to the spread of raw data.
const fn most_features(summaries: usize) -> usize {
    if summaries <= 10 {
        summaries + triangle_len(summaries)
    } else {
        2 * summaries
    }
}

/// The parameters and all their products, or if they are many only their squares. Without these the
/// distance is blind to spreads and to mirrored modes.
const fn targets(parameters: usize) -> usize {
    if parameters <= 5 {
        parameters + triangle_len(parameters)
    } else {
        2 * parameters
    }
}

/// The most targets with up to this many parameters, since some of them may be fixed.
const fn most_targets(parameters: usize) -> usize {
    if parameters > 5 && parameters < 10 {
        targets(5)
    } else {
        targets(parameters)
    }
}

const fn workspace_len(Layout { free, summaries }: Layout) -> usize {
    let columns = 1 + most_features(summaries) + most_targets(free);
    SAMPLE + free + triangle_len(free) + columns + triangle_len(columns)
}

type Learn<T> = fn(&mut Metric<'_, T>, &Table<'_, T>, &[T], &mut [T]) -> Option<()>;

pub(super) struct Learner<'m, T> {
    workspace: &'m mut [T],
    /// A pointer, so that a program which lends no table links none of this.
    learn: Learn<T>,
}

impl<'m, T: Real> Learner<'m, T> {
    /// Also gives `metric` room for what is learnt.
    pub fn new(layout: Layout, metric: &mut Metric<'m, T>, memory: &mut &'m mut [T]) -> Self {
        let coefficients = take(
            memory,
            most_features(layout.summaries) * targets(layout.free),
        );
        metric.make_learnable(coefficients);
        Self {
            workspace: take(memory, workspace_len(layout)),
            learn,
        }
    }

    /// Refits the metric to a table that it has just measured. With too few rows, it stays as it is.
    pub fn learn(&mut self, metric: &mut Metric<'_, T>, table: &Table<'_, T>, observed: &[T]) {
        (self.learn)(metric, table, observed, self.workspace);
    }
}

fn learn<T: Real>(
    metric: &mut Metric<'_, T>,
    table: &Table<'_, T>,
    observed: &[T],
    mut memory: &mut [T],
) -> Option<()> {
    let Layout { free, summaries } = table.layout;
    let targets = targets(free);
    let wanted = (20 * most_features(summaries)).max(1000).max(table.len / 5);
    let scratch = take(&mut memory, SAMPLE);
    let distances = collect(
        table
            .rows()
            .step_by(table.len.div_ceil(SAMPLE).max(1))
            .map(|row| row.distance),
        scratch,
    );
    let rank = distances.len() as u64 * wanted as u64 / table.len.max(1) as u64;
    let reach = select_by(distances, rank as usize, T::lt).unwrap_or(T::MAX);
    let nearest = table.rows().filter(|row| row.distance <= reach);
    let count = nearest.clone().count();
    let features = if count >= 10 * most_features(summaries) {
        most_features(summaries)
    } else {
        summaries
    };
    if count < 3 * (features + targets) {
        return None;
    }

    let (mean, factor) = (
        take(&mut memory, free),
        take(&mut memory, triangle_len(free)),
    );
    let columns = take(&mut memory, 1 + features + targets);
    linalg::moments(
        nearest.clone().map(|row| (T::ONE, row.position)),
        mean,
        factor,
        head_mut(columns, free),
    );
    linalg::cholesky(factor).then_some(())?;
    metric.scale_to(
        nearest.clone().step_by(count.div_ceil(SAMPLE).max(1)),
        scratch,
    );

    // A discrete summary that all these rows match teaches the regression nothing, and would be
    // forgotten. A vast gain keeps a mismatch far away.
    for (index, (gain, observed)) in metric.gains.iter_mut().zip(observed).enumerate() {
        if nearest
            .clone()
            .all(|row| row.summaries.get(index) == Some(observed))
        {
            *gain = T::of(1e18);
        }
    }

    let design = Design {
        gains: metric.gains,
        observed,
        mean,
        factor,
        features,
    };
    let products = take(&mut memory, triangle_len(columns.len()));
    products.fill(T::ZERO);
    for row in nearest {
        design.fill(row, columns);
        simd::run(
            #[inline(always)]
            || linalg::add_outer(products, T::ONE, columns),
        );
    }
    linalg::scale(products, T::ONE / T::from_usize(count));
    for square in linalg::rows_mut(products)
        .skip(1)
        .filter_map(<[T]>::last_mut)
    {
        *square += *square * T::of(1e-5) + T::of(1e-6);
    }
    linalg::cholesky(products).then_some(())?;
    solve_coefficients(products, features, columns, metric.coefficients);
    (metric.features, metric.targets) = (features, targets);
    Some(())
}

/// Turns a simulation into a row of the regression: 1, the features, then the targets.
struct Design<'a, T> {
    gains: &'a [T],
    observed: &'a [T],
    mean: &'a [T],
    factor: &'a [T],
    features: usize,
}

impl<T: Real> Design<'_, T> {
    fn fill(&self, row: Row<'_, T>, mut columns: &mut [T]) {
        take(&mut columns, 1).fill(T::ONE);
        let clipped = take(&mut columns, self.gains.len());
        linalg::subtract(row.summaries, self.observed, clipped);
        for (difference, &gain) in clipped.iter_mut().zip(self.gains) {
            *difference = soft_clip(*difference * gain);
        }
        let products = take(&mut columns, self.features - clipped.len());
        write_products(clipped, products);

        let white = take(&mut columns, self.mean.len());
        linalg::subtract(row.position, self.mean, white);
        linalg::solve(self.factor, white);
        write_products(white, columns);
        for product in columns {
            *product = soft_clip(*product);
        }
    }
}

/// Writes the squares of `values` if that is all there is room for, and otherwise their products.
fn write_products<T: Real>(values: &[T], products: &mut [T]) {
    if products.len() == values.len() {
        collect(values.iter().map(|&x| x * x), products);
    } else {
        products.fill(T::ZERO);
        linalg::add_outer(products, T::ONE, values);
    }
}

/// Rows of the inverse Cholesky factor hold the whitened residuals' coefficients on all earlier
/// columns, so each target's row, read at the features, is its part of the distance.
fn solve_coefficients<T: Real>(
    factor: &[T],
    features: usize,
    scratch: &mut [T],
    coefficients: &mut [T],
) {
    for (column, coefficients) in
        (1 + features..scratch.len()).zip(rows_mut(coefficients, features))
    {
        let inverse_row = collect(
            (0..=column).map(|index| if index == column { T::ONE } else { T::ZERO }),
            scratch,
        );
        linalg::solve_transposed(factor, inverse_row);
        copy(coefficients, inverse_row.get(1..).unwrap_or_default());
    }
}
