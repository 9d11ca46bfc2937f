//! The frame and the look that every page shares.

use maud::{DOCTYPE, Markup, PreEscaped, html};

/// A whole document around `body`. Its policy forbids scripts and every request to a network.
pub fn page(title: &str, body: Markup) -> String {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy"
                    content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title) " · agnesi" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body { main { h1 { (title) } (body) } }
        }
    }
    .into_string()
}

/// A table whose first column names its rows. It scrolls by itself on a narrow screen.
pub fn table(header: &[impl AsRef<str>], rows: &[Vec<String>]) -> Markup {
    html! {
        div.scroll tabindex="0" {
            table {
                thead { tr { @for heading in header { th scope="col" { (heading.as_ref()) } } } }
                tbody {
                    @for (name, cells) in rows.iter().filter_map(|row| row.split_first()) {
                        tr { th scope="row" { (name) } @for cell in cells { td { (cell) } } }
                    }
                }
            }
        }
    }
}
