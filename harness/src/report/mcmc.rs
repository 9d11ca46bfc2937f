//! Whether the chains agree: traces and rank plots.

use maud::{Markup, html};

use super::columns::{Column, thinned};
use crate::plot::{Axis, Figure, Size, Sorted};

/// One colour each.
const MOST_CHAINS: usize = 8;
/// Shared by all the traces of a page, so that its size is bounded.
const TRACE_POINTS: usize = 100_000;
const MOST_POINTS_PER_TRACE: usize = 400;
const RANK_BINS: usize = 12;

pub(super) fn chains(columns: &[Column], chains: usize) -> Markup {
    let shown = chains.min(MOST_CHAINS);
    let length = columns
        .first()
        .map_or(0, |column| column.draws.len() / chains.max(1));
    let points = (TRACE_POINTS / (columns.len() * shown).max(1)).min(MOST_POINTS_PER_TRACE);
    html! {
        section #chains {
            h2 { "Chains" }
            p {
                "One colour for each chain. The traces should overlap, without drifting or sticking. "
                "A rank plot shows where each chain's draws fall among those of all chains: every "
                "line should stay near the dashed level."
                @if length > points { " Traces show " (points) " of each chain's " (length) " draws; ranks use them all." }
                @if chains > shown { " These are the first " (shown) " of " (chains) " chains." }
            }
            div.figures.twin {
                @for column in columns.iter().filter(|_| length > 0) {
                    @let chains = || column.draws.chunks_exact(length).take(shown);
                    div { (trace(column, chains(), points)) (ranks(column, chains())) }
                }
            }
        }
    }
}

fn trace<'a>(column: &Column, chains: impl Iterator<Item = &'a [f64]>, points: usize) -> Figure {
    let figure = Figure::new(column.name, Axis::linear("draw"), column.axis(""));
    chains.enumerate().fold(
        figure.size(Size::Small).without_legend(),
        |figure, (chain, draws)| {
            let points = thinned(draws.len(), points).map(|i| (i as f64, draws[i]));
            figure.hairline(&chain.to_string(), points)
        },
    )
}

fn ranks<'a>(column: &Column, chains: impl Iterator<Item = &'a [f64]>) -> Figure {
    let edges = |bin: usize| [bin, bin + 1].map(|edge| edge as f64 / RANK_BINS as f64);
    let heights: Vec<[f64; RANK_BINS]> = chains
        .map(|draws| rank_density(&column.posterior, draws))
        .collect();
    // A fixed scale keeps the noise of well-mixed chains from looking like disagreement.
    let top = heights.iter().flatten().copied().fold(2.0, f64::max);
    let figure = Figure::new(
        format!("{} ranks", column.name),
        Axis::linear("rank"),
        Axis::linear("").range(0.0, top),
    );
    let figure = heights
        .iter()
        .enumerate()
        .fold(figure, |figure, (chain, heights)| {
            let steps = (0..RANK_BINS).flat_map(|bin| edges(bin).map(|edge| (edge, heights[bin])));
            figure.line(&chain.to_string(), steps)
        });
    figure
        .horizontal("", 1.0)
        .size(Size::Small)
        .without_legend()
}

/// The density of one chain's ranks among all draws: 1 throughout if the chains agree.
///
/// Tied draws share their whole range of ranks evenly, so integer parameters look level too.
fn rank_density(pooled: &Sorted, draws: &[f64]) -> [f64; RANK_BINS] {
    let share_before = |edge: usize| {
        let position = (edge * pooled.values().len()) as f64 / RANK_BINS as f64;
        let Some(&value) = pooled.values().get(position as usize) else {
            return 1.0;
        };
        let (below, up_to) = (pooled.count_below(value), pooled.count_up_to(value));
        let through_tie = (position - below as f64) / (up_to - below) as f64;
        // A pass for each edge costs less than sorting the chain.
        let (less, tied) = draws.iter().fold((0, 0), |(less, tied), &draw| {
            (
                less + u64::from(draw < value),
                tied + u64::from(draw == value),
            )
        });
        (less as f64 + through_tie * tied as f64) / draws.len() as f64
    };
    let shares: [f64; RANK_BINS + 1] = std::array::from_fn(share_before);
    std::array::from_fn(|bin| (shares[bin + 1] - shares[bin]) * RANK_BINS as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pooled(chains: &[&[f64]]) -> Sorted {
        chains.concat().into_iter().collect()
    }

    #[test]
    fn a_chain_above_the_other_fills_the_upper_ranks() {
        let values: Vec<f64> = (0..240).map(f64::from).collect();
        let density = rank_density(&pooled(&[&values]), &values[120..]);
        for (bin, height) in density.into_iter().enumerate() {
            assert!((height - if bin < RANK_BINS / 2 { 0.0 } else { 2.0 }).abs() < 1e-12);
        }
    }

    #[test]
    fn chains_that_agree_are_level_despite_ties() {
        let chain = [0.0, 0.0, 0.0, 1.0, 5.0];
        let density = rank_density(&pooled(&[&chain, &chain]), &chain);
        assert!(
            density.iter().all(|height| (height - 1.0).abs() < 1e-12),
            "{density:?}"
        );
    }
}
