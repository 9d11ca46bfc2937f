//! Users' files and users' programs.

mod model;
mod program;
mod table;
