//! Files that users write.
