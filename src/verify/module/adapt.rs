//! What it takes to reflect a module and adapt it to a device.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use spirv::{Capability, Decoration, ExecutionMode, Op, StorageClass};

use super::{Entry, Inst, Module};
use crate::verify::cells::{Number, Scalar};
use crate::verify::shader::Group;

impl Inst {
    pub fn plain(op: Op, operands: &[u32]) -> Self {
        Self { op, ty: 0, id: 0, operands: operands.to_vec() }
    }
}

impl Module {
    pub fn parse(words: &[u32]) -> Result<Self> {
        Self::parse_until(words, |_| false)
    }

    pub fn assemble(&self) -> Vec<u32> {
        let mut words = self.header.words().to_vec();
        for inst in [&self.preamble, &self.annotations, &self.globals, &self.code].into_iter().flatten() {
            let results = [inst.ty, inst.id].into_iter().filter(|&id| id != 0);
            words.push(((1 + results.clone().count() + inst.operands.len()) as u32) << 16 | inst.op as u32);
            words.extend(results.chain(inst.operands.iter().copied()));
        }
        words
    }

    /// Removes the other entry points, and the functions that this one does not reach.
    pub fn keep_only(&mut self, entry: &Entry) {
        let mut has_entry = false;
        self.preamble.retain(|inst| match inst.op {
            Op::EntryPoint => {
                inst.operands[..2] == [entry.stage as u32, entry.function]
                    && !std::mem::replace(&mut has_entry, true)
            }
            Op::ExecutionMode | Op::ExecutionModeId => inst.operands[0] == entry.function,
            _ => true,
        });
        let id_of = |function: &[Inst]| {
            function.iter().find(|inst| inst.op == Op::Function).map_or(0, |inst| inst.id)
        };
        let functions = || self.code.split_inclusive(|inst| inst.op == Op::FunctionEnd);
        let bodies: HashMap<u32, &[Inst]> = functions().map(|function| (id_of(function), function)).collect();
        let (mut reached, mut pending) = (HashSet::new(), vec![entry.function]);
        while let Some(function) = pending.pop() {
            if reached.insert(function) {
                pending.extend(
                    bodies[&function]
                        .iter()
                        .filter(|inst| inst.op == Op::FunctionCall)
                        .map(|call| call.operands[0]),
                );
            }
        }
        let (kept, dropped): (Vec<&[Inst]>, Vec<_>) =
            functions().partition(|function| reached.contains(&id_of(function)));
        let gone: HashSet<u32> =
            dropped.iter().flat_map(|function| function.iter().map(|inst| inst.id)).collect();
        self.code = kept.concat();
        self.preamble.retain(|inst| inst.op != Op::Name || !gone.contains(&inst.operands[0]));
        self.annotations.retain(|inst| inst.operands.first().is_none_or(|target| !gone.contains(target)));
    }

    pub fn type_of(&self, value: u32) -> &Inst {
        self.get(self.get(value).ty)
    }

    pub fn capabilities(&self) -> impl Iterator<Item = Capability> {
        self.preamble
            .iter()
            .filter(|inst| inst.op == Op::Capability)
            .filter_map(|inst| Capability::from_u32(inst.operands[0]))
    }

    pub fn mode(&self, mode: ExecutionMode) -> Option<&[u32]> {
        let is_wanted = |inst: &&Inst| {
            matches!(inst.op, Op::ExecutionMode | Op::ExecutionModeId) && inst.operands[1] == mode as u32
        };
        self.preamble.iter().find(is_wanted).map(|inst| &inst.operands[2..])
    }

    pub fn variables(&self) -> impl Iterator<Item = &Inst> {
        self.globals.iter().filter(|inst| inst.op == Op::Variable)
    }

    pub fn class(&self, variable: u32) -> Option<StorageClass> {
        StorageClass::from_u32(self.get(variable).operands[0])
    }

    pub fn pointee(&self, pointer: u32) -> u32 {
        self.type_of(pointer).operands[1]
    }

    /// The types of a composite's members, if their number is fixed.
    pub fn members(&self, ty: u32) -> Option<Vec<u32>> {
        match (self.get(ty).op, &self.get(ty).operands[..]) {
            (Op::TypeVector | Op::TypeMatrix, &[member, count]) => Some(vec![member; count as usize]),
            (Op::TypeArray, &[member, length]) => {
                Some(vec![member; self.integer(length).filter(|&it| it <= 1 << 22)? as usize])
            }
            (Op::TypeStruct, members) => Some(members.to_vec()),
            _ => None,
        }
    }

    pub fn scalar(&self, ty: u32) -> Option<Scalar> {
        match (self.get(ty).op, &self.get(ty).operands[..]) {
            (Op::TypeInt, &[bits, 0]) => Some(Scalar { number: Number::Unsigned, bits }),
            (Op::TypeInt, &[bits, _]) => Some(Scalar { number: Number::Signed, bits }),
            (Op::TypeFloat, &[bits]) => Some(Scalar { number: Number::Float, bits }),
            _ => None,
        }
    }

    pub fn fresh_id(&mut self) -> u32 {
        self.header.bound += 1;
        self.header.bound - 1
    }

    pub fn declare(&mut self, op: Op, ty: u32, operands: &[u32]) -> u32 {
        let inst = Inst { op, ty, id: self.fresh_id(), operands: operands.to_vec() };
        self.definitions.insert(inst.id, inst.clone());
        self.globals.push(inst);
        self.header.bound - 1
    }

    /// The type or constant of this form, declared if it is new.
    pub fn intern(&mut self, op: Op, ty: u32, operands: &[u32]) -> u32 {
        let found =
            self.globals.iter().find(|inst| (inst.op, inst.ty, &inst.operands[..]) == (op, ty, operands));
        found.map(|inst| inst.id).unwrap_or_else(|| self.declare(op, ty, operands))
    }

    /// Gives an image type a new form. Such types must be unique, so a twin gives way to the earlier one.
    pub fn redefine_type(&mut self, new: Inst) {
        let is_twin = |inst: &Inst| inst.id == new.id || (inst.op, &inst.operands) == (new.op, &new.operands);
        let twins: Vec<u32> = self.globals.iter().filter(|inst| is_twin(inst)).map(|inst| inst.id).collect();
        self.globals.retain(|inst| !twins[1..].contains(&inst.id));
        self.preamble.retain(|inst| inst.op != Op::Name || !twins[1..].contains(&inst.operands[0]));
        for inst in self.globals.iter_mut().chain(&mut self.code) {
            if inst.id == twins[0] {
                inst.operands.clone_from(&new.operands);
            }
            let types = match inst.op {
                Op::TypePointer => &mut inst.operands[1..],
                Op::TypeArray | Op::TypeRuntimeArray | Op::TypeFunction => &mut inst.operands,
                _ => std::slice::from_mut(&mut inst.ty),
            };
            types.iter_mut().filter(|ty| twins.contains(ty)).for_each(|ty| *ty = twins[0]);
        }
    }

    pub fn scalar_type(&mut self, scalar: Scalar) -> u32 {
        match scalar.number {
            Number::Float => self.intern(Op::TypeFloat, 0, &[scalar.bits]),
            number => self.intern(Op::TypeInt, 0, &[scalar.bits, (number == Number::Signed).into()]),
        }
    }

    pub fn constant(&mut self, scalar: Scalar, value: f64) -> u32 {
        let (ty, bits) = (self.scalar_type(scalar), scalar.encode(value));
        self.intern(
            Op::Constant,
            ty,
            &[bits as u32, (bits >> 32) as u32][..scalar.bits.div_ceil(32) as usize],
        )
    }

    pub fn pointer_type(&mut self, class: StorageClass, pointee: u32) -> u32 {
        self.intern(Op::TypePointer, 0, &[class as u32, pointee])
    }

    /// Adds a global variable, and lists it in the entry point where SPIR-V wants that.
    pub fn add_variable(&mut self, class: StorageClass, pointee: u32) -> u32 {
        let ty = self.pointer_type(class, pointee);
        let variable = self.declare(Op::Variable, ty, &[class as u32]);
        if self.header.at_least(1, 4) || matches!(class, StorageClass::Input | StorageClass::Output) {
            self.preamble
                .iter_mut()
                .filter(|inst| inst.op == Op::EntryPoint)
                .for_each(|entry| entry.operands.push(variable));
        }
        variable
    }

    pub fn decorate(&mut self, target: u32, decoration: Decoration, parameters: &[u32]) {
        self.annotations
            .push(Inst::plain(Op::Decorate, &[&[target, decoration as u32], parameters].concat()));
    }

    pub fn bind(&mut self, variable: u32, group: Group, binding: u32) {
        self.decorate(variable, Decoration::DescriptorSet, &[group as u32]);
        self.decorate(variable, Decoration::Binding, &[binding]);
    }

    /// Appends an instruction that has a result to the code.
    pub fn emit(&mut self, op: Op, ty: u32, operands: &[u32]) -> u32 {
        let id = self.fresh_id();
        self.code.push(Inst { op, ty, id, operands: operands.to_vec() });
        id
    }

    pub fn emit_plain(&mut self, op: Op, operands: &[u32]) {
        self.code.push(Inst::plain(op, operands));
    }
}
