//! Estimates tokens from characters.

/// For comparing sizes, not for billing.
pub const CHARS_PER_TOKEN: f64 = 2.2;

pub fn tokens(chars: i64) -> i64 {
    (chars as f64 / CHARS_PER_TOKEN).round() as i64
}
