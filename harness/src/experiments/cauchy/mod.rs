//! Sturrock and Shahrezaei (2026), bioRxiv 10.64898/2026.06.24.734205, on the Cauchy kernel.

pub(super) mod accuracy;
pub(super) mod overconcentration;
pub(super) mod overinflation;
mod subject;
pub(super) mod weights;
