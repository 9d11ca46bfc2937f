//! Users' files and users' programs.

mod cli;
mod model;
mod program;
mod table;
