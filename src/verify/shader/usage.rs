//! What a shader does with its inputs, as far as that says how to fill and bind them.
//!
//! Each use leaves a hint, which flows back through copies, variables and calls to where the value came from.

use std::collections::{HashMap, HashSet};

use spirv::{GlslStd450Op, Op};

use crate::verify::cells::Number;
use crate::verify::module::{Inst, Module};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Hint {
    /// The bits of an integer that are tested one by one.
    pub flag_bits: u32,
    /// An integer holds a float, or several packed ones.
    pub holds_float: bool,
    pub holds_packed: bool,
    /// An image or sampler is used for depth comparison.
    pub is_compared: bool,
    /// A sampler is used with an integer image.
    pub samples_integers: bool,
    /// How many of four channels some write to an image leaves out.
    pub missing_channels: u32,
    pub is_atomic: bool,
}

impl Hint {
    fn and(self, other: Self) -> Self {
        Self {
            flag_bits: self.flag_bits | other.flag_bits,
            holds_float: self.holds_float | other.holds_float,
            holds_packed: self.holds_packed | other.holds_packed,
            is_compared: self.is_compared | other.is_compared,
            samples_integers: self.samples_integers | other.samples_integers,
            missing_channels: self.missing_channels.max(other.missing_channels),
            is_atomic: self.is_atomic | other.is_atomic,
        }
    }
}

#[derive(Default)]
pub struct Usage {
    hints: HashMap<u32, Hint>,
    /// By struct and member.
    member_hints: HashMap<(u32, u32), Hint>,
    /// The pointers that the code starts from.
    mentioned: HashSet<u32>,
    /// Where each value comes from, and how far it was shifted right on the way.
    sources: HashMap<u32, Vec<(u32, u32)>>,
}

#[rustfmt::skip]
pub fn is_depth_comparison(op: Op) -> bool {
    use Op::*;
    matches!(op, ImageSampleDrefImplicitLod | ImageSampleDrefExplicitLod | ImageSampleProjDrefImplicitLod
        | ImageSampleProjDrefExplicitLod | ImageDrefGather)
}

impl Usage {
    pub fn new(module: &Module) -> Self {
        let mut usage = Self::default();
        let mut pending = Vec::new();
        let mut params = HashMap::<u32, Vec<u32>>::new();
        let mut function = 0;
        for inst in module.globals.iter().chain(&module.code) {
            match (inst.op, &inst.operands[..]) {
                (Op::Function, _) => function = inst.id,
                (Op::FunctionParameter, _) => params.entry(function).or_default().push(inst.id),
                (Op::ReturnValue, &[value]) => usage.link(function, value, 0),
                (Op::SpecConstantOp, [op, operands @ ..]) => {
                    let inner = Inst {
                        op: Op::from_u32(*op).unwrap_or(Op::Nop),
                        operands: operands.to_vec(),
                        ..*inst
                    };
                    pending.extend(usage.read(module, &inner));
                }
                _ => pending.extend(usage.read(module, inst)),
            }
        }
        for call in module.code.iter().filter(|inst| inst.op == Op::FunctionCall) {
            usage.link(call.id, call.operands[0], 0);
            params
                .get(&call.operands[0])
                .into_iter()
                .flatten()
                .zip(&call.operands[1..])
                .for_each(|(&param, &it)| usage.link(param, it, 0));
        }
        usage.spread(pending);
        for chain in
            module.code.iter().filter(|inst| matches!(inst.op, Op::AccessChain | Op::InBoundsAccessChain))
        {
            if let Some(member) = last_member(module, chain) {
                let hint = usage.hint(chain.id).and(usage.member_hint(member));
                usage.member_hints.insert(member, hint);
            }
        }
        usage.mentioned = module.code.iter().flat_map(pointer_operands).copied().collect();
        usage
    }

    pub fn hint(&self, id: u32) -> Hint {
        self.hints.get(&id).copied().unwrap_or_default()
    }

    pub fn member_hint(&self, member: (u32, u32)) -> Hint {
        self.member_hints.get(&member).copied().unwrap_or_default()
    }

    pub fn is_mentioned(&self, variable: u32) -> bool {
        self.mentioned.contains(&variable)
    }

    fn link(&mut self, value: u32, source: u32, shift: u32) {
        self.sources.entry(value).or_default().push((source, shift));
    }

    /// Links the instruction to its sources, and returns the hint that it gives about an operand.
    fn read(&mut self, module: &Module, inst: &Inst) -> Option<(u32, Hint)> {
        use Op::*;
        let none = Hint::default();
        let scalar = |ty: u32| module.scalar(ty).or_else(|| module.scalar(*module.members(ty)?.first()?));
        match (inst.op, &inst.operands[..]) {
            (Bitcast, &[value]) if scalar(inst.ty)?.number == Number::Float => {
                return Some((value, Hint { holds_float: true, ..none }));
            }
            (
                Load | CopyObject | Bitcast | CompositeExtract | AccessChain | InBoundsAccessChain | Image,
                &[source, ..],
            ) => self.link(inst.id, source, 0),
            (CompositeConstruct, parts) => parts.iter().for_each(|&part| self.link(inst.id, part, 0)),
            (Store, &[pointer, value, ..]) => self.link(pointer, value, 0),
            (ShiftRightLogical, &[value, distance]) => self.link(inst.id, value, module.integer(distance)?),
            (SampledImage, &[image, sampler]) => {
                [image, sampler].into_iter().for_each(|part| self.link(inst.id, part, 0));
                return Some((
                    sampler,
                    Hint {
                        samples_integers: module.scalar(module.type_of(image).operands[0])?.is_integer(),
                        ..none
                    },
                ));
            }
            (BitwiseAnd, &[value, mask]) => {
                return Some((
                    value,
                    Hint { flag_bits: module.integer(mask).filter(|mask| mask.count_ones() <= 2)?, ..none },
                ));
            }
            (ExtInst, &[_, number, value])
                if (GlslStd450Op::UnpackSnorm2x16 as u32..=GlslStd450Op::UnpackUnorm4x8 as u32)
                    .contains(&number) =>
            {
                return Some((value, Hint { holds_packed: true, ..none }));
            }
            (ImageWrite, &[image, _, texel, ..]) => {
                let channels = module.members(module.get(texel).ty).map_or(1, |members| members.len() as u32);
                return Some((image, Hint { missing_channels: 4u32.saturating_sub(channels), ..none }));
            }
            (ImageTexelPointer, &[image, ..]) => return Some((image, Hint { is_atomic: true, ..none })),
            (op, &[handle, ..]) if is_depth_comparison(op) => {
                return Some((handle, Hint { is_compared: true, ..none }));
            }
            _ => {}
        }
        None
    }

    fn spread(&mut self, mut pending: Vec<(u32, Hint)>) {
        while let Some((id, hint)) = pending.pop() {
            let joined = self.hint(id).and(hint);
            if self.hints.insert(id, joined) != Some(joined) {
                let shifted = |&(source, shift): &(u32, u32)| {
                    (source, Hint { flag_bits: joined.flag_bits.unbounded_shl(shift), ..joined })
                };
                pending.extend(self.sources.get(&id).into_iter().flatten().map(shifted));
            }
        }
    }
}

/// The operands that may be a global variable, and no literals.
fn pointer_operands(inst: &Inst) -> &[u32] {
    use Op::*;
    let count = match inst.op {
        FunctionCall | Phi | Select => inst.operands.len(),
        CopyMemory | Store => 2,
        Load | AccessChain | InBoundsAccessChain | PtrAccessChain | CopyObject | ArrayLength
        | ImageTexelPointer | ReturnValue => 1,
        _ => 0,
    };
    &inst.operands[..count]
}

/// The innermost struct member on an access chain's path.
fn last_member(module: &Module, chain: &Inst) -> Option<(u32, u32)> {
    let (mut ty, mut last) = (*module.type_of(chain.operands[0]).operands.get(1)?, None);
    for &index in &chain.operands[1..] {
        let position = if module.get(ty).op == Op::TypeStruct { module.integer(index)? } else { 0 };
        last = (module.get(ty).op == Op::TypeStruct).then_some((ty, position)).or(last);
        ty = *module.get(ty).operands.get(position as usize)?;
    }
    last
}
