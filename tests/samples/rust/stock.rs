use std::fmt;

const REORDER_BELOW: u32 = 15;

#[derive(Debug)]
pub struct Part<'a> {
    code: &'a str,
    count: u32,
}

/// Suppliers sell by the crate.
pub fn crates_needed(units: u32) -> u32 {
    units.div_ceil(24)
}

pub fn is_low(part: &Part) -> bool {
    part.count < REORDER_BELOW
}

impl fmt::Display for Part<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:>8} x {}", self.code, self.count)
    }
}
