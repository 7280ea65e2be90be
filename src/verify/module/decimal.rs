//! Turns decimal text into a float with one rounding.
//!
//! By way of a 64-bit float, a number just beside the middle of two narrower ones would land on that
//! middle, and could then go to the wrong one.

use std::cmp::Ordering;

use half::f16;

pub fn float_bits(text: &str, width: u32) -> Option<u64> {
    Some(match width {
        16 => nearest_half(text)?.to_bits().into(),
        32 => text.parse::<f32>().ok()?.to_bits().into(),
        _ => text.parse::<f64>().ok()?.to_bits(),
    })
}

/// `half` rounds twice too, both when it parses and when it narrows.
fn nearest_half(text: &str) -> Option<f16> {
    const EXPONENT: u64 = 0x7ff << 52;
    let value: f64 = text.parse().ok()?;
    let power = f64::from_bits(value.to_bits() & EXPONENT);
    let step = power.clamp(f16::MIN_POSITIVE.into(), 32768.0) * f64::from(f16::EPSILON);
    let steps = value.abs() / step;
    // A middle has fewer than 30 digits and is no power of ten, so the digits alone give the order.
    let side = (steps.fract() == 0.5).then(|| digits(text).cmp(&digits(&format!("{value:.30e}"))));
    let rounded = match side {
        Some(Ordering::Less) => steps.floor(),
        Some(Ordering::Greater) => steps.ceil(),
        _ => steps.round_ties_even(),
    };
    Some(f16::from_f64((rounded * step).copysign(value)))
}

/// The significant ones.
fn digits(text: &str) -> String {
    let mantissa = text.chars().take_while(|it| !matches!(it, 'e' | 'E'));
    mantissa.filter(char::is_ascii_digit).collect::<String>().trim_matches('0').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_beside_a_middle_goes_to_its_own_side() {
        for (text, width, bits) in [
            ("1.00000005960464477539062500001", 32, 0x3f80_0001),
            ("1.000000059604644775390625", 32, 0x3f80_0000),
            ("1.0004882812500000000000001", 16, 0x3c01),
            ("1.000488282", 16, 0x3c01),
            ("1.00048828125", 16, 0x3c00),
            ("-0.10014648437499999999999999E1", 16, 0xbc01),
            ("2.98023223876953125000000001e-8", 16, 0x0001),
            ("65519.99999999999999999999", 16, 0x7bff),
            ("65520", 16, 0x7c00),
            ("-inf", 16, 0xfc00),
            ("-0", 16, 0x8000),
        ] {
            assert_eq!(float_bits(text, width), Some(bits), "{text}");
        }
    }

    #[test]
    fn every_half_and_every_middle_is_read_exactly() {
        for bits in 0..f16::MAX.to_bits() {
            let [low, high] = [bits, bits + 1].map(|it| f16::from_bits(it).to_f64());
            let middle = format!("{:.40}", low.midpoint(high));
            let read = [low.to_string(), middle.clone(), middle + "1"].map(|text| float_bits(&text, 16));
            assert_eq!(read, [bits, bits.next_multiple_of(2), bits + 1].map(|it| Some(it.into())));
        }
    }
}
