//! A module as lists of instructions that can be searched and edited.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};
use spirv::{BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};

use crate::binary::{self, Header};
use crate::verify::cells::{Number, Scalar};

/// `ty` and `id` are 0 where the opcode has none.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Inst {
    pub op: Op,
    pub ty: u32,
    pub id: u32,
    pub operands: Vec<u32>,
}

impl Inst {
    pub fn plain(op: Op, operands: &[u32]) -> Self {
        Self { op, ty: 0, id: 0, operands: operands.to_vec() }
    }
}

#[derive(Clone)]
pub struct Entry {
    pub stage: ExecutionModel,
    pub name: String,
    pub function: u32,
    pub interface: Vec<u32>,
}

/// A target, and one of its members.
type Target = (u32, Option<u32>);

#[derive(Clone, Default)]
pub struct Module {
    pub header: Header,
    /// Everything before the decorations.
    pub preamble: Vec<Inst>,
    pub annotations: Vec<Inst>,
    pub globals: Vec<Inst>,
    pub code: Vec<Inst>,
    /// The specialization ids that keep their defaults.
    pub pinned: Vec<u32>,
    /// These three describe the module as it was read, and the globals added since.
    definitions: HashMap<u32, Inst>,
    decorations: HashMap<Target, Vec<Vec<u32>>>,
    names: HashMap<Target, String>,
}

impl Module {
    pub fn parse(words: &[u32]) -> Result<Self> {
        let mut module = Self { header: Header::read(words)?, ..Self::default() };
        for raw in binary::instructions(words) {
            let raw = raw?;
            let syntax =
                binary::syntax(raw.opcode).with_context(|| format!("opcode {} is unknown", raw.opcode))?;
            let mut operands = raw.operands.iter().copied();
            let [ty, id] = [syntax.has_type, syntax.has_result]
                .map(|has| has.then(|| operands.next()).flatten().unwrap_or(0));
            module.add_parsed(Inst { op: syntax.op, ty, id, operands: operands.collect() });
        }
        Ok(module)
    }

    fn add_parsed(&mut self, inst: Inst) {
        match (inst.op, &inst.operands[..]) {
            (Op::Name, [target, name @ ..]) => _ = self.names.insert((*target, None), binary::string(name)),
            (Op::MemberName, [target, member, name @ ..]) => {
                _ = self.names.insert((*target, Some(*member)), binary::string(name))
            }
            (Op::Decorate, [target, rest @ ..]) => {
                self.decorations.entry((*target, None)).or_default().push(rest.to_vec())
            }
            (Op::MemberDecorate, [target, member, rest @ ..]) => {
                self.decorations.entry((*target, Some(*member))).or_default().push(rest.to_vec());
            }
            (Op::GroupDecorate | Op::GroupMemberDecorate, [group, targets @ ..]) => {
                let shared = self.decorations.get(&(*group, None)).cloned().unwrap_or_default();
                for target in targets.chunks(if inst.op == Op::GroupDecorate { 1 } else { 2 }) {
                    self.decorations
                        .entry((target[0], target.get(1).copied()))
                        .or_default()
                        .extend(shared.clone());
                }
            }
            _ => {}
        }
        if inst.id != 0 {
            self.definitions.insert(inst.id, inst.clone());
        }
        match inst.op {
            op if op == Op::Function || !self.code.is_empty() => &mut self.code,
            op if op.is_annotation() => &mut self.annotations,
            op if op.is_type() || op == Op::Line || !self.globals.is_empty() => &mut self.globals,
            _ => &mut self.preamble,
        }
        .push(inst);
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

    pub fn entries(&self) -> Vec<Entry> {
        let entry = |inst: &Inst| {
            let name_length = inst.operands[2..].iter().position(|word| word >> 24 == 0)? + 1;
            let (name, interface) = inst.operands[2..].split_at(name_length);
            let stage = ExecutionModel::from_u32(inst.operands[0])?;
            Some(Entry {
                stage,
                name: binary::string(name),
                function: inst.operands[1],
                interface: interface.to_vec(),
            })
        };
        self.preamble.iter().filter(|inst| inst.op == Op::EntryPoint).filter_map(entry).collect()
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

    pub fn get(&self, id: u32) -> &Inst {
        &self.definitions[&id]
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

    /// The first parameter of a decoration, or 0 if it has none.
    pub fn decoration(&self, target: u32, member: Option<u32>, decoration: Decoration) -> Option<u32> {
        let found =
            self.decorations.get(&(target, member))?.iter().find(|words| words[0] == decoration as u32)?;
        Some(found.get(1).copied().unwrap_or(0))
    }

    pub fn built_in(&self, target: u32, member: Option<u32>) -> Option<BuiltIn> {
        BuiltIn::from_u32(self.decoration(target, member, Decoration::BuiltIn)?)
    }

    pub fn name(&self, target: u32, member: Option<u32>) -> Option<&str> {
        self.names.get(&(target, member)).map(String::as_str).filter(|name| !name.is_empty())
    }

    pub fn scalar(&self, ty: u32) -> Option<Scalar> {
        match (self.get(ty).op, &self.get(ty).operands[..]) {
            (Op::TypeInt, &[bits, 0]) => Some(Scalar { number: Number::Unsigned, bits }),
            (Op::TypeInt, &[bits, _]) => Some(Scalar { number: Number::Signed, bits }),
            (Op::TypeFloat, &[bits]) => Some(Scalar { number: Number::Float, bits }),
            _ => None,
        }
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

    pub fn redefine(&mut self, new: Inst) {
        self.globals.iter_mut().filter(|inst| inst.id == new.id).for_each(|inst| *inst = new.clone());
        self.definitions.insert(new.id, new);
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

    pub fn bind(&mut self, variable: u32, group: super::Group, binding: u32) {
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
