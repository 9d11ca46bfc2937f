//! The built-in MCMC targets against their exact answers, and `agnesi mcmc` around them.

mod answers;
mod command_line;
