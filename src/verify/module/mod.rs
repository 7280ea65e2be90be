//! A module as lists of instructions that can be searched and edited.

#[cfg(feature = "verify")]
mod adapt;
mod constants;
mod decimal;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Decoration, ExecutionModel, Op};

use crate::binary::{self, Header};

/// `ty` and `id` are 0 where the opcode has none.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Inst {
    pub op: Op,
    pub ty: u32,
    pub id: u32,
    pub operands: Vec<u32>,
}

#[derive(Clone)]
pub struct Entry {
    pub stage: ExecutionModel,
    pub name: String,
    pub function: u32,
    #[cfg_attr(not(feature = "verify"), expect(dead_code, reason = "only a device needs it"))]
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
    definitions: FxHashMap<u32, Inst>,
    decorations: FxHashMap<Target, Vec<Vec<u32>>>,
    names: FxHashMap<Target, String>,
}

impl Module {
    /// Leaves out the functions.
    pub fn parse_declarations(words: &[u32]) -> Result<Self> {
        Self::parse_until(words, |op| op == Op::Function)
    }

    fn parse_until(words: &[u32], is_end: impl Fn(Op) -> bool) -> Result<Self> {
        let mut module = Self { header: Header::read(words)?, ..Self::default() };
        for raw in binary::instructions(words) {
            let raw = raw?;
            let syntax =
                binary::syntax(raw.opcode).with_context(|| format!("opcode {} is unknown", raw.opcode))?;
            if is_end(syntax.op) {
                break;
            }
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
            op if is_type(op) || op == Op::Line || !self.globals.is_empty() => &mut self.globals,
            _ => &mut self.preamble,
        }
        .push(inst);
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

    /// An entry point's execution modes: each one's number, and then its parameters.
    pub fn modes(&self, entry: &Entry) -> impl Iterator<Item = &[u32]> + use<'_> {
        let function = entry.function;
        self.mode_insts().filter(move |inst| inst.operands[0] == function).map(|inst| &inst.operands[1..])
    }

    pub fn mode_insts(&self) -> impl Iterator<Item = &Inst> {
        self.preamble.iter().filter(|inst| matches!(inst.op, Op::ExecutionMode | Op::ExecutionModeId))
    }

    pub fn find(&self, id: u32) -> Option<&Inst> {
        self.definitions.get(&id)
    }

    pub fn get(&self, id: u32) -> &Inst {
        &self.definitions[&id]
    }

    pub fn redefine(&mut self, new: Inst) {
        self.globals.iter_mut().filter(|inst| inst.id == new.id).for_each(|inst| *inst = new.clone());
        self.definitions.insert(new.id, new);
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
}

fn is_type(op: Op) -> bool {
    binary::syntax(op as u32).is_some_and(|syntax| syntax.class == binary::Class::Type)
}
