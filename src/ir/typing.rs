//! The type rules that passes rely on and must keep. Full validation is spirv-val's job.

use rustc_hash::FxHashSet;
use spirv::{Capability, Op};

use super::{Flags, Id, Inst, Module, Number, Shape, Traits, Type};

pub type Rule = Result<(), &'static str>;

pub fn require(holds: bool, rule: &'static str) -> Rule {
    if holds { Ok(()) } else { Err(rule) }
}

#[inline]
pub fn check_operand(user: &Inst, operand: &Inst) -> Rule {
    if operand.op == Op::Function {
        require(user.may_name_function(), "a function cannot be an operand of this instruction")
    } else if operand.is(Flags::STRIPPABLE) {
        let may_use =
            user.is(Flags::NON_SEMANTIC) || user.is(Flags::DEBUG) && !operand.is(Flags::NON_SEMANTIC);
        require(may_use, "debug or non-semantic information cannot be an operand of code")
    } else {
        Ok(())
    }
}

pub fn check_types(module: &Module, id: Id) -> Rule {
    let inst = &module[id];
    let type_of = |value: Id| module[value].ty;
    let have_types =
        |values: &[Id], types: &[Type]| values.iter().map(|&it| type_of(it)).eq(types.iter().copied());
    // An untyped pointer may point to anything.
    let points_to =
        |pointer, ty| module.is_pointer(pointer) && [ty, Type::NONE].contains(&module.pointee(pointer));
    match (inst.op, module.args(id)) {
        (Op::Load, &[pointer, ..]) => {
            require(points_to(pointer, inst.ty), "a load must match its pointer's type")
        }
        (Op::Store, &[pointer, value, ..]) => {
            require(points_to(pointer, type_of(value)), "a store must match its pointer's type")
        }
        (Op::Variable, initializer) => require(
            module.is_pointer(id)
                && initializer
                    .iter()
                    .all(|&value| points_to(id, type_of(value)) && module[value].is(Flags::GLOBAL)),
            "a variable must be a pointer to the type of its initializer, which is global",
        ),
        (Op::AccessChain | Op::InBoundsAccessChain, &[base, ref indices @ ..]) => require(
            indices.iter().all(|&index| module[type_of(index)].op == Op::TypeInt)
                && access_chain_fits(module, id, base, indices),
            "an access chain must match the types it indexes",
        ),
        (Op::CompositeExtract, &[composite]) => require(
            path_leads_to(module, type_of(composite), id, inst.ty),
            "an extract must name a member of its type",
        ),
        (Op::CompositeInsert, &[member, composite]) => require(
            type_of(composite) == inst.ty && path_leads_to(module, inst.ty, id, type_of(member)),
            "an insert must name a member of its type",
        ),
        (Op::CompositeConstruct | Op::ConstantComposite | Op::SpecConstantComposite, parts) => {
            require(parts_fill(module, inst.ty, parts), "a composite's parts must match its type")
        }
        (Op::VectorShuffle, &[a, b]) => {
            require(shuffle_fits(module, id, a, b), "a shuffle must match its vectors")
        }
        (Op::VectorExtractDynamic, &[vector, _]) => require(
            has_component(module, type_of(vector), inst.ty),
            "an extract must name a member of its type",
        ),
        (Op::VectorInsertDynamic, &[vector, value, _]) => require(
            type_of(vector) == inst.ty && has_component(module, inst.ty, type_of(value)),
            "an insert must name a member of its type",
        ),
        (Op::CopyLogical, &[value]) => {
            require(match_logically(module, inst.ty, type_of(value)), "a logical copy must keep its shape")
        }
        (Op::Any | Op::All, &[vector]) => {
            require(has_component(module, type_of(vector), inst.ty), "a vote must be of a vector of booleans")
        }
        (Op::CopyObject, &[value]) if module.is_unlegalized && module.is_pointer(value) => Ok(()),
        (Op::CopyObject, values) => require(have_types(values, &[inst.ty]), "a copy must keep its type"),
        (Op::Select, &[_, a, b]) if !have_types(&[a, b], &[inst.ty; 2]) => {
            Err("a select must keep its operands' type")
        }
        (Op::FunctionCall, &[callee, ref values @ ..]) => {
            let signature = if module[callee].op == Op::Function { module.signature(callee) } else { &[] };
            let may_stand_for = |(&value, &ty): (&Id, &Type)| {
                let are_pointers = || module.is_pointer(value) && module[ty].op == Op::TypePointer;
                type_of(value) == ty || module.is_unlegalized && are_pointers()
            };
            let fits = signature.split_first().is_some_and(|(&ty, params)| {
                ty == inst.ty && values.len() == params.len() && values.iter().zip(params).all(may_stand_for)
            });
            require(fits, "a call must match its function's type")
        }
        (Op::Branch, &[label, ref values @ ..]) => require(
            values.iter().map(|&it| type_of(it)).eq(module.args(label).iter().map(|&it| type_of(it))),
            "a phi must have values of its own type",
        ),
        (Op::BranchConditional, &[condition]) => {
            require(module[type_of(condition)].op == Op::TypeBool, "a branch condition must be a boolean")
        }
        (_, operands) if inst.effects().has(Traits::COMPONENTWISE) => {
            require(components_agree(module, id, operands), "operands must have the result's components")
        }
        _ => Ok(()),
    }
}

fn has_component(module: &Module, vector: Type, component: Type) -> bool {
    matches!(module.shape(vector), Shape::Vector { component: own, .. } if own == component)
        || is_unmodelled_composite(module, vector)
}

fn match_logically(module: &Module, a: Type, b: Type) -> bool {
    let (mut pending, mut seen) = (vec![(a, b)], FxHashSet::default());
    while let Some((a, b)) = pending.pop() {
        match (module.shape(a), module.shape(b)) {
            _ if a == b || !seen.insert((a, b)) => {}
            (Shape::Array { element: a, count }, Shape::Array { element: b, count: other })
                if count == other =>
            {
                pending.push((a, b))
            }
            (Shape::Struct, Shape::Struct) if module.args(a).len() == module.args(b).len() => {
                pending.extend(module.members(a).iter().copied().zip(module.members(b).iter().copied()));
            }
            (Shape::Pointer { .. }, Shape::Pointer { .. }) => {}
            _ => return false,
        }
    }
    true
}

fn access_chain_fits(module: &Module, chain: Id, base: Id, indices: &[Id]) -> bool {
    let (Some((class, mut ty)), Some(result)) = (module.pointer(base), module.pointer(chain)) else {
        return false;
    };
    for &index in indices {
        match module.indexed_type(ty, index) {
            Some(member) => ty = member,
            None => return is_unmodelled_composite(module, ty),
        }
    }
    result == (class, ty)
}

fn path_leads_to(module: &Module, mut ty: Type, inst: Id, expected: Type) -> bool {
    for &index in module.literals(inst) {
        ty = match (module.member_type(ty, index), module.shape(ty)) {
            (Some(member), _) | (None, Shape::Array { element: member, count: None }) => member,
            (None, _) => return is_unmodelled_composite(module, ty),
        };
    }
    ty == expected && !module.literals(inst).is_empty()
}

fn parts_fill(module: &Module, ty: Type, parts: &[Id]) -> bool {
    match (module.shape(ty), module.member_count(ty)) {
        (Shape::Vector { component, count }, _) => {
            let length = |&part: &Id| match module.shape_of(part) {
                Shape::Vector { component: own, count } => (own == component).then_some(count),
                _ => (module[part].ty == component).then_some(1),
            };
            parts.iter().map(length).sum::<Option<u32>>() == Some(count)
                || module.has_capability(Capability::LongVectorEXT)
                    && parts.iter().any(|&part| module.is_unmodelled_vector(module[part].ty))
        }
        (_, Some(count)) => {
            let fits = |(index, &part): (u32, &Id)| module.member_type(ty, index) == Some(module[part].ty);
            parts.len() == count as usize && (0..).zip(parts).all(fits)
        }
        (shape, None) => matches!(shape, Shape::Array { .. }) || is_unmodelled_composite(module, ty),
    }
}

fn shuffle_fits(module: &Module, shuffle: Id, a: Id, b: Id) -> bool {
    let vector = |value| match module.shape_of(value) {
        Shape::Vector { component, count } => Some((component, count)),
        _ => None,
    };
    let (Some(result), Some(first), Some(second)) = (vector(shuffle), vector(a), vector(b)) else {
        return [shuffle, a, b].iter().any(|&value| is_unmodelled_composite(module, module[value].ty))
            && vector(shuffle).is_none_or(|(_, count)| count as usize == module.literals(shuffle).len());
    };
    let picks = module.literals(shuffle);
    result == (first.0, picks.len() as u32)
        && first.0 == second.0
        && picks.iter().all(|&pick| pick < first.1 + second.1 || pick == u32::MAX)
}

fn components_agree(module: &Module, id: Id, operands: &[Id]) -> bool {
    // Such as a cooperative matrix.
    let is_unmodelled_number = |value: Id| {
        module[module[value].ty].is(Flags::TYPE) && !module.is_plain(value) && !module.is_pointer(value)
    };
    let Some((_, count)) = module.numeric_of(id) else {
        let is_number = |value: Id| module.numeric_of(value).is_some() || is_unmodelled_number(value);
        return match module[id].op {
            // It may choose between values of any type.
            Op::Select => is_number(operands[0]),
            _ => is_unmodelled_number(id) && operands.iter().copied().all(is_number),
        };
    };
    let may_be_scalar = |position: usize| match module[id].op {
        Op::Select => {
            position == 0 && module.numeric_of(operands[0]).is_some_and(|it| it.0.number == Number::Bool)
        }
        Op::VectorTimesScalar | Op::BitFieldSExtract | Op::BitFieldUExtract => position >= 1,
        Op::BitFieldInsert => position >= 2,
        _ => false,
    };
    operands.iter().enumerate().all(|(position, &operand)| match module.numeric_of(operand) {
        Some((_, own)) => own == count || own == 1 && may_be_scalar(position),
        None => is_unmodelled_number(operand),
    })
}

fn is_unmodelled_composite(module: &Module, ty: Type) -> bool {
    module[ty].is(Flags::TYPE) && module.shape(ty) == Shape::Other
}
