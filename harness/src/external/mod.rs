//! Models in other languages.
