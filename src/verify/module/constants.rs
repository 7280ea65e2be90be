//! Evaluates constants, and gives specialization constants new defaults.

use rustc_hash::FxHashSet;
use spirv::{BuiltIn, Decoration, ExecutionMode, Op};

use super::{Entry, Module, decimal};

impl Module {
    /// Gives constants, named by id or name, new defaults that no seed varies.
    pub fn set_defaults(&mut self, values: &[(String, String)]) {
        for (constant, text) in values {
            let spec_id = |id| self.decoration(id, None, Decoration::SpecId);
            let named = || {
                self.globals
                    .iter()
                    .filter(|inst| self.name(inst.id, None) == Some(constant))
                    .find_map(|inst| spec_id(inst.id))
            };
            let Some(number) = constant.parse().ok().or_else(named) else { continue };
            for mut inst in self
                .globals
                .iter()
                .filter(|inst| spec_id(inst.id) == Some(number))
                .cloned()
                .collect::<Vec<_>>()
            {
                let whole = || {
                    text.strip_prefix("0x")
                        .map_or(text.parse().ok(), |digits| i128::from_str_radix(digits, 16).ok())
                };
                match self.get(inst.ty).operands.first() {
                    Some(&width) => {
                        let bits = if self.get(inst.ty).op == Op::TypeInt {
                            whole().unwrap_or(0) as u64
                        } else {
                            decimal::float_bits(text, width).unwrap_or(0)
                        };
                        inst.operands = [bits as u32, (bits >> 32) as u32][..inst.operands.len()].to_vec();
                    }
                    None => {
                        inst.op = if ["true", "1"].contains(&&text[..]) {
                            Op::SpecConstantTrue
                        } else {
                            Op::SpecConstantFalse
                        }
                    }
                }
                self.pinned.push(number);
                self.redefine(inst);
            }
        }
    }

    /// The value of an integer or boolean constant, or its default.
    pub fn integer(&self, id: u32) -> Option<u32> {
        let inst = self.find(id)?;
        let (op, operands) = match (inst.op, &inst.operands[..]) {
            (Op::Constant | Op::SpecConstant, &[low, ..]) => return Some(low),
            (Op::ConstantTrue | Op::SpecConstantTrue, _) => return Some(1),
            (Op::ConstantNull | Op::ConstantFalse | Op::SpecConstantFalse, _) => return Some(0),
            (Op::SpecConstantOp, [op, operands @ ..]) => (Op::from_u32(*op)?, operands),
            _ => return None,
        };
        match (op, operands) {
            (Op::CompositeExtract, [whole, path @ ..]) => self.integer(self.constituent(*whole, path)?),
            (Op::Select, &[condition, yes, no]) => {
                self.integer(if self.integer(condition)? == 1 { yes } else { no })
            }
            (_, &[a, ref others @ ..]) if others.len() < 2 => {
                let b = others.first().map_or(Some(0), |&b| self.integer(b))?;
                let bits = crate::verify::cpu::evaluate(op, self.integer(a)?, b)?;
                Some(if self.get(inst.ty).op == Op::TypeBool { bits & 1 } else { bits })
            }
            _ => None,
        }
    }

    /// The constant that the indices lead to.
    pub fn constituent(&self, whole: u32, path: &[u32]) -> Option<u32> {
        const INSERT: u32 = Op::CompositeInsert as u32;
        const SHUFFLE: u32 = Op::VectorShuffle as u32;
        let (inst, Some((&index, rest))) = (self.find(whole)?, path.split_first()) else {
            return Some(whole);
        };
        match (inst.op, &inst.operands[..]) {
            (Op::ConstantNull, _) => Some(whole),
            (Op::ConstantComposite | Op::SpecConstantComposite, parts) => {
                self.constituent(*parts.get(index as usize)?, rest)
            }
            (Op::SpecConstantOp, [INSERT, part, others, place @ ..]) => match path.strip_prefix(place) {
                Some(rest) => self.constituent(*part, rest),
                None => self.constituent(*others, path),
            },
            (Op::SpecConstantOp, [SHUFFLE, first, second, picks @ ..]) => {
                let (pick, length) = (*picks.get(index as usize)?, self.get(self.get(*first).ty).operands[1]);
                if pick < length {
                    self.constituent(*first, &[pick])
                } else {
                    self.constituent(*second, &[pick - length])
                }
            }
            _ => None,
        }
    }

    /// The ids that give the workgroup's size, if they are not literals.
    pub fn workgroup_size_ids(&self, entry: &Entry) -> Option<&[u32]> {
        let built_in =
            self.globals.iter().find(|inst| self.built_in(inst.id, None) == Some(BuiltIn::WorkgroupSize));
        let mode = || {
            self.modes(entry).find(|mode| mode[0] == ExecutionMode::LocalSizeId as u32).map(|mode| &mode[1..])
        };
        built_in.filter(|inst| inst.op != Op::Variable).map(|inst| &inst.operands[..]).or_else(mode)
    }

    pub fn workgroup_size(&self, entry: &Entry) -> [u32; 3] {
        let literals = self.modes(entry).find(|mode| mode[0] == ExecutionMode::LocalSize as u32);
        [0, 1, 2].map(|axis| match self.workgroup_size_ids(entry) {
            Some(ids) => ids.get(axis).and_then(|&id| self.integer(id)).unwrap_or(1),
            None => literals.map_or(1, |mode| mode[1 + axis]),
        })
    }

    /// The specialization ids that no seed may vary: those that were given a value, those that size a type
    /// or the workgroup, and all if they are `frozen`.
    pub fn fixed_constants(&self, entry: &Entry, are_frozen: bool) -> Vec<u32> {
        let mut sizing: FxHashSet<u32> =
            self.workgroup_size_ids(entry).unwrap_or_default().iter().copied().collect();
        sizing.extend(
            self.mode_insts().filter(|it| it.op == Op::ExecutionModeId).flat_map(|it| &it.operands[2..]),
        );
        for inst in self.globals.iter().rev() {
            match inst.op {
                Op::TypeArray | Op::TypeVectorIdEXT => _ = sizing.insert(inst.operands[1]),
                Op::SpecConstantOp | Op::SpecConstantComposite if sizing.contains(&inst.id) => {
                    sizing.extend(&inst.operands[usize::from(inst.op == Op::SpecConstantOp)..])
                }
                _ => {}
            }
        }
        let fixed = self.globals.iter().filter(|inst| are_frozen || sizing.contains(&inst.id));
        fixed
            .filter_map(|inst| self.decoration(inst.id, None, Decoration::SpecId))
            .chain(self.pinned.iter().copied())
            .collect()
    }
}
