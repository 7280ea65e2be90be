//! The instructions that each lane runs on its own.

use anyhow::{Result, bail, ensure};
use spirv::{GlslStd450Op, Op};

use super::{Inst, Machine, Mask, UNDEFINED, lanes_of};

const NAN: u32 = 0x7fc0_0000;

impl Machine<'_> {
    pub(super) fn copy(&mut self, to: usize, from: usize, mask: Mask) {
        self.fill(to, mask, |this, component, lane| this.get(from, component, lane));
    }

    pub(super) fn fill(&mut self, id: usize, mask: Mask, value: impl Fn(&Self, usize, usize) -> u64) {
        for component in 0..self.widths[id] {
            lanes_of(mask).for_each(|lane| self.set(id, component, lane, value(self, component, lane)));
        }
    }

    /// Reads components from `parts` laid end to end.
    fn gather(&mut self, id: usize, mask: Mask, parts: &[usize], pick: impl Fn(usize) -> usize) {
        let sources: Vec<_> = parts
            .iter()
            .flat_map(|&part| (0..self.widths[part]).map(move |component| (part, component)))
            .collect();
        self.fill(id, mask, |this, component, lane| {
            sources.get(pick(component)).map_or(UNDEFINED, |&(part, own)| this.get(part, own, lane))
        });
    }

    fn offset(&self, value: usize, path: &[usize]) -> Result<usize> {
        let step = |(ty, before), &index| {
            self.code.member(ty, index).map(|(member, offset)| (member, before + offset))
        };
        Ok(path.iter().try_fold((self.code.definitions[value].ty, 0), step)?.1)
    }

    fn pointee(&self, pointer: usize) -> usize {
        self.code.definitions[self.code.definitions[pointer].ty].args[1]
    }

    fn store(&mut self, pointer: usize, mask: Mask, value: impl Fn(&Self, usize, usize) -> u64) {
        for component in 0..self.code.width(self.pointee(pointer)) {
            for lane in lanes_of(mask) {
                let address = self.get(pointer, 0, lane) as usize + component;
                if address >= self.device_end || self.helpers >> lane & 1 == 0 {
                    self.memory[address] = value(self, component, lane);
                }
            }
        }
    }

    fn load(&self, pointer: usize, component: usize, lane: usize) -> u64 {
        self.memory[self.get(pointer, 0, lane) as usize + component]
    }

    pub(super) fn execute(&mut self, inst: &Inst, mask: Mask) -> Result<()> {
        use Op::*;
        let (Some(op), id, args) = (inst.op, inst.id, &inst.args[..]) else { return Ok(()) };
        match (op, args) {
            (SelectionMerge | LoopMerge | Undef, _) => {}
            (Variable, &[_, initial]) => {
                self.store(id, mask, |this, component, lane| this.get(initial, component, lane))
            }
            (Variable, &[class]) if class == spirv::StorageClass::Function as usize => {
                self.store(id, mask, |_, _, _| UNDEFINED)
            }
            (Variable, _) => {}
            (Constant, &[bits]) => self.fill(id, mask, |_, _, _| bits as u64),
            (ConstantTrue | ConstantFalse | ConstantNull, _) => {
                self.fill(id, mask, |_, _, _| (op == ConstantTrue).into())
            }
            (ConstantComposite | CompositeConstruct | CopyObject, parts) => {
                self.gather(id, mask, parts, |component| component)
            }
            (VectorShuffle, _) => self.gather(id, mask, &args[..2], |component| args[2 + component]),
            (CompositeExtract, _) => {
                let offset = self.offset(args[0], &args[1..])?;
                self.gather(id, mask, &args[..1], |component| offset + component);
            }
            (CompositeInsert, _) => {
                let (offset, width) = (self.offset(args[1], &args[2..])?, self.widths[args[0]]);
                self.gather(id, mask, &args[..2], |it| {
                    if (offset..offset + width).contains(&it) { it - offset } else { width + it }
                });
            }
            (VectorExtractDynamic | VectorInsertDynamic, &[vector, .., index]) => {
                ensure!(
                    lanes_of(mask).all(|lane| self.get(index, 0, lane) < self.widths[vector] as u64),
                    "a component is out of bounds"
                );
                self.fill(id, mask, |this, component, lane| match this.get(index, 0, lane) as usize {
                    picked if op == VectorExtractDynamic => this.get(vector, picked, lane),
                    picked => this.get(args[usize::from(picked == component)], component, lane),
                });
            }
            (Select, &[condition, yes, no]) => {
                self.fill(id, mask, |this, component, lane| match this.get(condition, component, lane) {
                    UNDEFINED => UNDEFINED,
                    value => this.get(if value == 1 { yes } else { no }, component, lane),
                })
            }
            (AccessChain, _) => lanes_of(mask).try_for_each(|lane| self.access_chain(inst, lane))?,
            (Load, &[pointer]) => {
                self.fill(id, mask, |this, component, lane| this.load(pointer, component, lane))
            }
            (Store, &[pointer, value]) => {
                self.store(pointer, mask, |this, component, lane| this.get(value, component, lane))
            }
            (CopyMemory, &[to, from]) => {
                self.store(to, mask, |this, component, lane| this.load(from, component, lane))
            }
            (AtomicIAdd, &[pointer, .., value]) => self.store(pointer, mask, |this, _, lane| {
                match [this.load(pointer, 0, lane), this.get(value, 0, lane)] {
                    [UNDEFINED, _] | [_, UNDEFINED] => UNDEFINED,
                    [a, b] => (a + b) & 0xffff_ffff,
                }
            }),
            (FunctionCall, _) => self.call_with(inst, mask)?,
            (ExtInst, &[_, number, from, to, weight]) if number == GlslStd450Op::FMix as usize => {
                self.fill(id, mask, |this, component, lane| {
                    let [from, to, weight] =
                        [from, to, weight].map(|it| f32::from_bits(this.get(it, component, lane) as u32));
                    (from * (1.0 - weight) + to * weight).to_bits().into()
                })
            }
            (ExtInst, [_, number, operands @ ..]) => {
                self.arithmetic(id, mask, operands, |a, b| extended(*number, a, b))?
            }
            _ if self.cross_lane(op, inst, mask)? => {}
            (Bitcast, &[value])
                if self.code.definitions[self.code.definitions[value].ty].op == Some(TypeFloat) =>
            {
                // Which NaN an operation gives is the device's choice.
                self.arithmetic(id, mask, args, |a, _| Ok(if f32::from_bits(a).is_nan() { NAN } else { a }))?;
            }
            (UDiv | UMod, &[_, divisor])
                if (0..self.widths[id]).any(|it| {
                    lanes_of(mask).any(|lane| matches!(self.get(divisor, it, lane), 0 | UNDEFINED))
                }) =>
            {
                bail!("a divisor is zero or undefined")
            }
            _ => self.arithmetic(id, mask, args, |a, b| core(op, a, b))?,
        }
        Ok(())
    }

    fn access_chain(&mut self, chain: &Inst, lane: usize) -> Result<()> {
        let (mut ty, mut address) = (self.pointee(chain.args[0]), self.get(chain.args[0], 0, lane) as usize);
        for &index in &chain.args[1..] {
            let (member, offset) = self.code.member(ty, self.get(index, 0, lane) as usize)?;
            (ty, address) = (member, address + offset);
        }
        ensure!(address < self.memory.len(), "an access is outside its buffer");
        self.set(chain.id, 0, lane, address as u64);
        Ok(())
    }

    fn arithmetic(
        &mut self,
        id: usize,
        mask: Mask,
        operands: &[usize],
        apply: impl Fn(u32, u32) -> Result<u32>,
    ) -> Result<()> {
        for component in 0..self.widths[id] {
            for lane in lanes_of(mask) {
                let [a, b] = [operands[0], operands[operands.len() - 1]]
                    .map(|operand| self.get(operand, component, lane));
                self.set(
                    id,
                    component,
                    lane,
                    if a == UNDEFINED || b == UNDEFINED {
                        UNDEFINED
                    } else {
                        apply(a as u32, b as u32)?.into()
                    },
                );
            }
        }
        Ok(())
    }
}

#[inline]
fn core(op: Op, a: u32, b: u32) -> Result<u32> {
    use Op::*;
    let ([x, y], [s, t]) = ([a, b].map(f32::from_bits), [a as i32, b as i32]);
    Ok(match op {
        Bitcast => a,
        IAdd => a.wrapping_add(b),
        ISub => a.wrapping_sub(b),
        IMul => a.wrapping_mul(b),
        UDiv => a / b,
        UMod => a % b,
        SNegate => a.wrapping_neg(),
        Not => !a,
        BitwiseAnd | LogicalAnd => a & b,
        BitwiseOr | LogicalOr => a | b,
        BitwiseXor | LogicalNotEqual => a ^ b,
        LogicalNot => a ^ 1,
        ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic if b > 31 => bail!("a shift is too far"),
        ShiftLeftLogical => a << b,
        ShiftRightLogical => a >> b,
        ShiftRightArithmetic => (s >> b) as u32,
        FNegate => (-x).to_bits(),
        FAdd => (x + y).to_bits(),
        FSub => (x - y).to_bits(),
        FMul => (x * y).to_bits(),
        FDiv => (x / y).to_bits(),
        ConvertUToF => (a as f32).to_bits(),
        ConvertFToU => x as u32,
        _ => u32::from(compare(op, a.cmp(&b), s.cmp(&t), x.partial_cmp(&y))?),
    })
}

fn compare(
    op: Op,
    unsigned: std::cmp::Ordering,
    signed: std::cmp::Ordering,
    float: Option<std::cmp::Ordering>,
) -> Result<bool> {
    use Op::*;
    let order = match op {
        SLessThan | SLessThanEqual | SGreaterThan | SGreaterThanEqual => signed,
        _ if op < FOrdEqual => unsigned,
        // Each unordered comparison follows its ordered twin.
        _ if float.is_none() => return Ok((op as u32 - FOrdEqual as u32) % 2 == 1),
        _ => float.unwrap_or(unsigned),
    };
    Ok(match op {
        IEqual | LogicalEqual | FOrdEqual | FUnordEqual => order.is_eq(),
        INotEqual | FOrdNotEqual | FUnordNotEqual => order.is_ne(),
        ULessThan | SLessThan | FOrdLessThan | FUnordLessThan => order.is_lt(),
        ULessThanEqual | SLessThanEqual | FOrdLessThanEqual | FUnordLessThanEqual => order.is_le(),
        UGreaterThan | SGreaterThan | FOrdGreaterThan | FUnordGreaterThan => order.is_gt(),
        UGreaterThanEqual | SGreaterThanEqual | FOrdGreaterThanEqual | FUnordGreaterThanEqual => {
            order.is_ge()
        }
        _ => bail!("the executor does not know Op{op:?}"),
    })
}

fn extended(number: usize, a: u32, b: u32) -> Result<u32> {
    let x = f32::from_bits(a);
    Ok(match GlslStd450Op::from_u32(number as u32) {
        Some(GlslStd450Op::UMin) => a.min(b),
        Some(GlslStd450Op::UMax) => a.max(b),
        Some(GlslStd450Op::FAbs) => x.abs().to_bits(),
        Some(GlslStd450Op::Pow) => x.powf(f32::from_bits(b)).to_bits(),
        Some(GlslStd450Op::Floor) => x.floor().to_bits(),
        Some(GlslStd450Op::Ceil) => x.ceil().to_bits(),
        other => bail!("the executor does not know {other:?}"),
    })
}
