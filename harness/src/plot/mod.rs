//! Figures, as small self-contained SVG.
//!
//! A report may hold several hundred figures and must stay under 2 MB. So a mark is one path in
//! whole-number steps, however many points it has, rather than an element for each point.
//!
//! ```
//! use agnesi_harness::plot::{Axis, Figure};
//!
//! let svg = Figure::new("Tolerance", Axis::linear("generation"), Axis::log("tolerance"))
//!     .line("Cauchy", [(1.0, 20.0), (2.0, 4.0), (3.0, 0.5)])
//!     .horizontal("floor", 0.4)
//!     .svg();
//! assert!(svg.starts_with("<svg"));
//! ```

mod axis;
mod figure;
mod path;
mod sorted;
mod svg;

pub use axis::Axis;
pub use figure::{Figure, Size};
pub use sorted::Sorted;
