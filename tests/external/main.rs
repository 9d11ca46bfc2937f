//! Users' files and users' programs.

mod table;
