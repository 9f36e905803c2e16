//! Each fast path against a slow, obvious twin, on seeded random input.

mod play;
mod rules;
pub(crate) mod samples;
mod values;
