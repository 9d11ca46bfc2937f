//! The verdicts, as a page, as Markdown and as plain text.

use maud::html;

use super::claim::{self, Claim, Verdict};
use super::plan::{Experiment, Plan, Size};
use super::results::{Results, Spread};
use crate::output::text;
use crate::plot::Figure;
use crate::report;

const TITLE: &str = "Reproduction of the published results";
const CLAIM_COLUMNS: [&str; 5] = [
    "Claim",
    "Published",
    "Holds within",
    "Ours: median (range)",
    "Verdict",
];
const RECONSTRUCTED: &str = "Gaussian, Funnel, Banana, Shell and Gene are reconstructions of the paper's problems, \
    on other data, so agreement with its figures can only be loose.";

/// A finished experiment.
pub(super) struct Finding {
    pub experiment: Experiment,
    pub plan: Plan,
    pub results: Results,
}

impl Finding {
    pub fn figures(&self, size: Size) -> impl Iterator<Item = Figure> {
        let note = format!("{} size; median and range of the replicates", size.name());
        self.plan
            .charts
            .iter()
            .map(move |chart| chart.draw(&self.results, &note))
    }

    fn verdict(&self, claim: &Claim) -> Verdict {
        claim.judge(&claim.quantity.values(&self.results))
    }

    fn claims(&self) -> Vec<Vec<String>> {
        let row = |claim: &Claim| {
            let ours = Spread::of(&claim.quantity.values(&self.results));
            let [low, high] = [*claim.range.start(), *claim.range.end()];
            let digits = |end: f64| {
                if high - low < 0.01 * high {
                    text::to_spread(end, 50.0 * (high - low))
                } else {
                    text::figure(end)
                }
            };
            let range = if high.is_finite() {
                format!("{} to {}", digits(low), digits(high))
            } else {
                format!("{} or more", text::figure(low))
            };
            vec![
                claim.statement.clone(),
                claim.published.clone(),
                range,
                ours.to_string(),
                self.verdict(claim).name().into(),
            ]
        };
        self.plan.claims.iter().map(row).collect()
    }

    fn quotes(&self) -> Vec<Vec<String>> {
        let quotes = self.plan.quotes.iter().map(|(quantity, published)| {
            vec![
                quantity.to_string(),
                published.to_string(),
                Spread::of(&quantity.values(&self.results)).to_string(),
            ]
        });
        quotes.collect()
    }
}

fn size_notice(size: Size) -> &'static str {
    size.pick(
        "Full size: the published sizes and replicates.",
        "Reduced size: these runs are too small to test most claims. Use --full for the published sizes.",
    )
}

/// How many claims of each experiment got each verdict, and of all together.
fn tally(findings: &[&Finding]) -> (Vec<&'static str>, Vec<Vec<String>>) {
    let row = |name: &str, findings: &[&Finding]| {
        let verdicts = || {
            findings.iter().flat_map(|finding| {
                finding
                    .plan
                    .claims
                    .iter()
                    .map(|claim| finding.verdict(claim))
            })
        };
        let counts = Verdict::ALL.map(|kind| {
            verdicts()
                .filter(|&verdict| verdict == kind)
                .count()
                .to_string()
        });
        [name.to_owned()].into_iter().chain(counts).collect()
    };
    let rows = findings
        .chunks(1)
        .map(|one| row(one[0].experiment.name, one));
    let header = ["experiment"]
        .into_iter()
        .chain(Verdict::ALL.map(Verdict::name));
    (
        header.collect(),
        rows.chain((findings.len() > 1).then(|| row("all", findings)))
            .collect(),
    )
}

/// Lets only the first column wrap.
fn unbroken(mut rows: Vec<Vec<String>>) -> Vec<Vec<String>> {
    for cell in rows.iter_mut().flat_map(|row| &mut row[1..]) {
        *cell = cell.replace(' ', "\u{a0}");
    }
    rows
}

pub(super) fn html(findings: &[&Finding], size: Size) -> String {
    let (header, counts) = tally(findings);
    let body = html! {
        section.verdict { p { strong { (size_notice(size)) } } p { (RECONSTRUCTED) } p { (claim::RULE) } }
        h2 { "Claims" }
        (report::table(&header, &counts))
        @for finding in findings {
            @let Experiment { name, title, .. } = finding.experiment;
            h2 id=(name) { (title) }
            p { (finding.plan.setup) }
            (report::table(&CLAIM_COLUMNS, &unbroken(finding.claims())))
            div.figures { @for figure in finding.figures(size) { (figure) } }
            @if !finding.plan.quotes.is_empty() {
                (report::table(&["Figure", "Published", CLAIM_COLUMNS[3]], &finding.quotes()))
            }
            pre { "agnesi reproduce " (name) (size.pick(" --full", "")) }
        }
    };
    report::page(TITLE, body)
}

pub(super) fn markdown(findings: &[&Finding], size: Size) -> String {
    let table = |header: &[&str], rows: &[Vec<String>]| {
        let rows: String = rows
            .iter()
            .map(|row| format!("| {} |\n", row.join(" | ")))
            .collect();
        format!(
            "| {} |\n{}|\n{rows}",
            header.join(" | "),
            "|---".repeat(header.len())
        )
    };
    let (header, counts) = tally(findings);
    let sections = findings.iter().map(|finding| {
        let Experiment { name, title, .. } = finding.experiment;
        format!(
            "\n### `{name}`: {title}\n\n{}\n\n{}",
            finding.plan.setup,
            table(&CLAIM_COLUMNS, &finding.claims())
        )
    });
    format!(
        "{}\n\n{}{}",
        size_notice(size),
        table(&header, &counts),
        sections.collect::<String>()
    )
}

/// The claims of a single experiment, or the tally of several.
pub(super) fn plain(findings: &[&Finding], size: Size) -> String {
    let (header, rows) = match findings {
        [finding] => (CLAIM_COLUMNS.to_vec(), finding.claims()),
        _ => tally(findings),
    };
    format!(
        "{}\n\n{}",
        text::table(&header, &rows).trim_end(),
        size_notice(size)
    )
}
