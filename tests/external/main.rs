//! Users' files and users' programs.

mod cli;
mod model;
mod observed;
mod program;
mod table;
