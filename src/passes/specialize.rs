//! Gives specialization constants new defaults, or makes them ordinary constants.
//!
//! Each changes in place, so the arrays and workgroups that it sizes follow.

use std::cmp::Ordering;

use spirv::Decoration;

use super::Context;
use crate::error::{Error, Result};
use crate::ir::{self, Editor, Function, Id, Ids, Marks, Module, Number, Program, Scalar};
use crate::specialization::Specialization;

/// Returns the values that name no constant of this module.
pub fn run(edit: &mut Editor, functions: &[Function], context: &Context) -> Result<Vec<Specialization>> {
    let options = context.options;
    let numbered = |&id: &Id| Some((id, edit.decoration_value(id, Decoration::SpecId)?));
    let open: Vec<(Id, u32)> = edit.globals.iter().filter_map(numbered).collect();
    let had_open_length = has_open_length(edit);
    let (mut unmatched, mut baked) = (Vec::new(), Vec::new());
    let defaults = options.constant_defaults.iter().map(|it| (it, false));
    for (wanted, is_baked) in defaults.chain(options.specializations.iter().map(|it| (it, true))) {
        let named =
            || open.iter().find(|&&(id, _)| edit.name(id).as_ref() == Some(&wanted.constant)).map(|it| it.1);
        let number = wanted.constant.parse().ok().or_else(named);
        let targets: Ids = open.iter().filter(|it| Some(it.1) == number).map(|it| it.0).collect();
        targets.iter().try_for_each(|&id| set_default(edit, id, wanted))?;
        unmatched.extend(targets.is_empty().then(|| wanted.clone()));
        baked.extend(targets.into_iter().filter(|_| is_baked));
    }
    if options.freeze_constants || !baked.is_empty() {
        for id in edit.globals.clone() {
            edit.settle_constant(id, options.freeze_constants || baked.contains(&id));
        }
    }
    let is_empty = |size: Id| {
        let is_positive = |((scalar, _), bits): ((Scalar, _), u64)| {
            bits != 0 && (scalar.number != Number::Signed || scalar.sign_extend(bits) > 0)
        };
        edit.is_number(size) && !edit.numeric_of(size).zip(edit.scalar_bits(size)).is_some_and(is_positive)
    };
    if edit.array_lengths().chain(edit.workgroup_sizes()).any(is_empty) {
        return Err(Error::invalid_option("with these values, an array or the workgroup has a size below 1"));
    }
    if had_open_length {
        functions.iter().try_for_each(|function| check_indices(edit, function))?;
    }
    Ok(unmatched)
}

/// For each function, whether it is the same for every value of the constants.
pub fn final_functions(Program { module, functions }: &Program) -> Vec<bool> {
    let has_open_length = has_open_length(module);
    let uses_constant = |id| module.args(id).iter().any(|&arg| module.is_open_constant(arg));
    functions.iter().map(|function| !has_open_length && !function.body().any_inst(uses_constant)).collect()
}

fn has_open_length(module: &Module) -> bool {
    module.array_lengths().any(|length| module.is_open_constant(length))
}

fn parse(text: &str, scalar: Scalar) -> Option<u64> {
    let whole = || match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16)
            .ok()
            .filter(|&bits| bits <= scalar.mask())
            .map(|bits| (i128::from(bits), true)),
        None => text.parse().ok().map(|value: i128| (value, false)),
    };
    let half = i128::from(scalar.sign_bit());
    match scalar.number {
        Number::Bool => {
            [["false", "0"], ["true", "1"]].iter().position(|words| words.contains(&text)).map(|it| it as u64)
        }
        Number::Float => {
            let value: f64 = text.parse().ok()?;
            Some(nearest_float(text, value, scalar)?)
                .filter(|&bits| scalar.float_value(bits).is_finite() == value.is_finite())
        }
        Number::Unsigned => whole().filter(|(value, _)| (0..2 * half).contains(value)).map(|it| it.0 as u64),
        Number::Signed => {
            whole().filter(|(value, is_bits)| *is_bits || (-half..half).contains(value)).map(|it| it.0 as u64)
        }
    }
}

/// Rounds the decimal `text` once. `value` is the `f64` nearest to it.
fn nearest_float(text: &str, value: f64, scalar: Scalar) -> Option<u64> {
    if scalar.width == 32 {
        return text.parse().ok().map(|single: f32| single.to_bits().into());
    }
    let digits = |text: &str| {
        let mantissa = text.split(['e', 'E']).next().unwrap_or_default();
        mantissa.replace(['+', '-', '.'], "").trim_matches('0').to_owned()
    };
    // If `value` is a tie between two halves, 40 digits hold it exactly, and show which side the text is on.
    let size = match digits(text).cmp(&digits(&format!("{value:.40e}"))) {
        _ if scalar.width != 16 || !value.is_normal() => value.abs(),
        Ordering::Less => value.abs().next_down(),
        Ordering::Equal => value.abs(),
        Ordering::Greater => value.abs().next_up(),
    };
    Some(scalar.float_bits(size.copysign(value)))
}

fn set_default(edit: &mut Editor, id: Id, wanted: &Specialization) -> Result<()> {
    let scalar = edit.numeric_of(id).filter(|it| it.1 == 1).map(|it| it.0);
    let read = |scalar: Scalar| {
        let Some(size) = wanted.size else { return parse(&wanted.value, scalar) };
        let bits = u64::from_str_radix(wanted.value.strip_prefix("0x")?, 16).ok()?;
        match scalar.number {
            Number::Bool => (size == 4).then_some((bits != 0).into()),
            _ => (size * 8 == scalar.width as usize).then_some(bits),
        }
    };
    let bits = scalar.and_then(read).ok_or_else(|| {
        let ty = scalar.map_or("not a number".into(), |Scalar { number, width }| match number {
            Number::Bool => "a boolean".into(),
            _ => format!("a {width}-bit {number:?} number").to_lowercase(),
        });
        Error::invalid_option(format!("{wanted} does not fit: the constant is {ty}"))
    })?;
    edit.set_default(id, bits);
    Ok(())
}

/// Indices into an array could not be checked while its length was open.
fn check_indices(module: &Module, function: &Function) -> Result<()> {
    let mut checked = Ok(());
    function.body().for_each_inst(&mut |id| {
        if module.opcode(id).is(Marks::REARRANGES) {
            checked = checked.and(ir::check_types(module, id));
        }
    });
    checked.map_err(|rule| {
        Error::invalid_option(format!("with these values, an array's length breaks the rule that {rule}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimal_text_is_rounded_once() {
        let bits = |text, width| parse(text, Scalar { number: Number::Float, width });
        // The tie between 1 and the next half is 1.00048828125, and the next tie 1.00146484375.
        assert_eq!(bits("1.00048828125", 16), Some(0x3c00));
        assert_eq!(bits("1.000488281250000000000000001", 16), Some(0x3c01));
        assert_eq!(bits("-100.146484374999999999999999e-2", 16), Some(0xbc01));
        assert_eq!(bits("1.00146484375", 16), Some(0x3c02));
        assert_eq!(bits("0.1", 16), Some(0x2e66));
        assert_eq!(bits("65520", 16), None);
        assert_eq!(bits("1.00000005960464477539062500001", 32), Some(0x3f80_0001));
        assert_eq!(bits("0.1", 64), Some(0.1f64.to_bits()));
    }
}
