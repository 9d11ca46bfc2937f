//! How close draws are to a reference.
