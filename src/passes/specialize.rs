//! Gives specialization constants new defaults, or makes them ordinary constants.
//!
//! Each changes in place, so the arrays and workgroups that it sizes follow.

use std::cmp::Ordering;

use spirv::{BuiltIn, Decoration, ExecutionMode, Op};

use super::fold::{self, Constant, Precision};
use crate::binary::{self, Class, newer};
use crate::error::{Error, Result};
use crate::ir::{self, Flags, Function, Id, Ids, Inst, Literals, Module, Number, Program, Scalar};
use crate::options::Options;
use crate::specialization::Specialization;

/// Returns the values that name no constant of this module.
pub fn run(program: &mut Program, options: &Options) -> Result<Vec<Specialization>> {
    if !options.freeze_constants && options.constant_defaults.is_empty() && options.specializations.is_empty()
    {
        return Ok(Vec::new());
    }
    let module = &mut program.module;
    let open: Vec<(Id, u32)> =
        module.globals.iter().filter_map(|&id| Some((id, spec_id(module, id)?))).collect();
    let had_open_length = has_open_length(module);
    let (mut unmatched, mut baked) = (Vec::new(), Vec::new());
    let defaults = options.constant_defaults.iter().map(|it| (it, false));
    for (wanted, is_baked) in defaults.chain(options.specializations.iter().map(|it| (it, true))) {
        let named = || {
            open.iter().find(|&&(id, _)| module.name(id).as_ref() == Some(&wanted.constant)).map(|it| it.1)
        };
        let number = wanted.constant.parse().ok().or_else(named);
        let targets: Ids = open.iter().filter(|it| Some(it.1) == number).map(|it| it.0).collect();
        targets.iter().try_for_each(|&id| set_default(module, id, wanted))?;
        unmatched.extend(targets.is_empty().then(|| wanted.clone()));
        baked.extend(targets.into_iter().filter(|_| is_baked));
    }
    if options.freeze_constants || !baked.is_empty() {
        for id in module.globals.clone() {
            settle(module, id, options.freeze_constants || baked.contains(&id));
        }
        program.functions.iter().for_each(|function| program.module.resolve_all(&function.body));
    }
    check_sizes(&program.module)?;
    if had_open_length {
        check_indices(program)?;
    }
    Ok(unmatched)
}

/// For each function, whether it is the same for every value of the constants.
pub fn final_functions(program: &Program) -> Vec<bool> {
    let module = &program.module;
    let has_open_length = has_open_length(module);
    let is_final = |function: &Function| {
        let mut uses_constant = has_open_length;
        function.body.for_each_inst(&mut |id| {
            uses_constant |= module.args(id).iter().any(|&arg| is_open(module, arg))
        });
        !uses_constant
    };
    program.functions.iter().map(is_final).collect()
}

fn is_open(module: &Module, id: Id) -> bool {
    module[id].syntax().class == Class::Constant && !module.is_constant(id)
}

fn has_open_length(module: &Module) -> bool {
    module.globals.iter().any(|&id| module[id].op == Op::TypeArray && is_open(module, module.arg(id, 1)))
}

fn spec_id(module: &Module, id: Id) -> Option<u32> {
    module.annotations(id).find_map(|note| note.parameters_of(Decoration::SpecId)?.first().copied())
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

fn set_default(module: &mut Module, id: Id, wanted: &Specialization) -> Result<()> {
    let scalar = module.numeric_of(id).filter(|it| it.1 == 1).map(|it| it.0);
    let bits = scalar.and_then(|scalar| parse(&wanted.value, scalar)).ok_or_else(|| {
        let ty = scalar.map_or("not a number".into(), |Scalar { number, width }| match number {
            Number::Bool => "a boolean".into(),
            _ => format!("a {width}-bit {number:?} number").to_lowercase(),
        });
        Error::invalid_option(format!("{wanted} does not fit: the constant is {ty}"))
    })?;
    let constant = module.splat(module[id].ty, bits);
    module[id].op = match module[constant].op {
        Op::ConstantTrue => Op::SpecConstantTrue,
        Op::ConstantFalse => Op::SpecConstantFalse,
        _ => Op::SpecConstant,
    };
    module.set_operands(id, &[], &Literals::from_slice(module.literals(constant)));
    Ok(())
}

/// Makes `id` an ordinary constant if its value is now known.
fn settle(module: &mut Module, id: Id, is_baked: bool) {
    let is_derived = || module.args(id).iter().all(|&arg| module.is_constant(arg));
    let opcode = match module[id].op {
        Op::SpecConstantTrue if is_baked => Op::ConstantTrue as u32,
        Op::SpecConstantFalse if is_baked => Op::ConstantFalse as u32,
        Op::SpecConstant if is_baked => Op::Constant as u32,
        Op::SpecConstantStringAMDX if is_baked => Op::ConstantStringAMDX as u32,
        _ if module[id].opcode() == newer::SPEC_CONSTANT_DATA && is_baked => newer::CONSTANT_DATA,
        Op::SpecConstantComposite if is_derived() => Op::ConstantComposite as u32,
        Op::SpecConstantCompositeReplicateEXT if is_derived() => Op::ConstantCompositeReplicateEXT as u32,
        // A decoration such as a rounding mode is about the operation, and changes its result.
        Op::SpecConstantOp if is_derived() && module.is_plain(id) && !module[id].is(Flags::PINNED) => {
            let Some(value) = evaluate(module, id) else { return };
            module.set_operands(id, &module.owned_args(value), &Literals::from_slice(module.literals(value)));
            module[id].interleave = 0;
            module[id].flags -= Flags::ANY_DECORATION;
            module[value].opcode()
        }
        _ => return,
    };
    module[id].set_syntax(binary::syntax(opcode).expect("these opcodes are in the grammar"));
    module.remove_decoration(id, Decoration::SpecId);
    let constancy = module.constant_flags(id);
    if !module[id].is(Flags::UNMODELLED) {
        module[id].flags |= constancy;
    }
    if module.annotations(id).all(|note| note.is_name()) {
        module[id].flags -= Flags::PINNED;
        if module.is_constant(id) && !module[id].is(Flags::ANY_DECORATION) {
            module.offer_for_interning(id).inspect(|&twin| module.replace(id, twin));
        }
    }
}

fn evaluate(module: &mut Module, id: Id) -> Option<Id> {
    let (&opcode, indices) = module.literals(id).split_first()?;
    let (op, ty, indices) = (Op::from_u32(opcode)?, module[id].ty, Literals::from_slice(indices));
    let count = module.numeric(ty)?.1;
    if op == Op::CompositeExtract {
        let member = indices
            .iter()
            .try_fold(*module.args(id).first()?, |whole, &index| module.constant_member(whole, index))?;
        return (module[member].ty == ty && module.is_constant(member)).then_some(member);
    }
    let operands: Vec<Constant> =
        module.args(id).iter().map(|&arg| Constant::of(module, arg)).collect::<Option<_>>()?;
    let all: Vec<u64> = operands.iter().flat_map(|operand| operand.components.clone()).collect();
    let components = if op == Op::VectorShuffle {
        indices.iter().map(|&pick| all.get(pick as usize).copied()).collect::<Option<_>>()?
    } else {
        let plain = module.add(Inst::new(op, ty), &[], &[]);
        fold::evaluate(module, plain, &operands, Precision::Exact)?.components
    };
    (components.len() == count).then(|| module.numeric_constant(ty, &components))
}

fn check_sizes(module: &Module) -> Result<()> {
    let lengths = module.globals.iter().flat_map(|&id| match module[id].op {
        Op::TypeArray => &module.args(id)[1..],
        Op::ConstantComposite | Op::SpecConstantComposite
            if module.built_in(id) == Some(BuiltIn::WorkgroupSize) =>
        {
            module.args(id)
        }
        _ => &[],
    });
    let local_sizes =
        module.modes.iter().filter(|&&mode| module.literals(mode)[0] == ExecutionMode::LocalSizeId as u32);
    let mut sizes = lengths
        .chain(local_sizes.flat_map(|&mode| &module.args(mode)[1..]))
        .filter(|&&size| module[size].op == Op::Constant);
    let is_below_one = |&size: &Id| {
        module.numeric_of(size).zip(module.scalar_bits(size)).is_none_or(|((scalar, _), bits)| {
            bits == 0 || scalar.number == Number::Signed && bits & scalar.sign_bit() != 0
        })
    };
    if sizes.any(is_below_one) {
        return Err(Error::invalid_option("with these values, an array or the workgroup has a size below 1"));
    }
    Ok(())
}

/// Indices into an array could not be checked while its length was open.
fn check_indices(program: &Program) -> Result<()> {
    let (module, mut fault) = (&program.module, None);
    for function in &program.functions {
        function.body.for_each_inst(&mut |id| {
            if matches!(module[id].op, Op::CompositeExtract | Op::CompositeInsert | Op::CompositeConstruct) {
                fault = fault.or(ir::check_types(module, id).err());
            }
        });
    }
    fault.map_or(Ok(()), |rule| {
        Err(Error::invalid_option(format!(
            "with these values, an array's length breaks the rule that {rule}"
        )))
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
