//! Reduces what a module shows to its application to a list of hashes that do not depend on ids or order.
//!
//! Names and decorations precede their targets, and types their users. So one walk can add each note's
//! hash to its target's, and then fold in the declaration, with the hashes of its parts for their ids.

use rspirv::grammar::OperandKind;
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{BuiltIn, Decoration, Op, StorageClass};

use super::index::op_of;
use super::notes;
use crate::binary::{self, Class, RawInst};
use crate::options::InterfacePart::Members;
use crate::options::Options;

const SPEC_ID: u32 = Decoration::SpecId as u32;
const BUILT_IN: u32 = Decoration::BuiltIn as u32;
const OFFSET: u32 = Decoration::Offset as u32;
const WORKGROUP_SIZE: u32 = BuiltIn::WorkgroupSize as u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Version,
    MemoryModel,
    Capability(u32),
    EntryPoint,
    ExecutionMode,
    WorkgroupSize,
    SpecId(u32),
    /// With its storage class.
    Variable(u32),
    /// That an entry point lists a variable of this storage class.
    Listing(u32),
    /// A member with an offset. It is an item of its own only where members may be trimmed.
    Member,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item {
    pub part: Part,
    pub hash: u32,
}

/// The items, in the order of the module.
///
/// Few modules repeat a note or have decoration groups. Without `is_thorough` those are not
/// understood, and such a module differs from every form of it that has none.
pub fn fingerprint(words: &[u32], options: &Options, is_thorough: bool) -> Vec<Item> {
    let bound = words[3] as usize;
    let mut reader = Reader {
        options,
        hashes: vec![0; bound],
        outlines: vec![0; if options.trims(Members) { bound } else { 0 }],
        thorough: is_thorough.then(Thorough::default),
        members: FxHashMap::default(),
        id_notes: FxHashMap::default(),
        tagged: FxHashMap::default(),
        varyings: FxHashMap::default(),
        postponed: Vec::new(),
        items: Vec::with_capacity(64),
    };
    reader.add(Part::Version, words[1]);
    let takes_short_cut = !is_thorough && !options.trims(Members) && !options.strip_non_semantic;
    for raw in binary::instructions(words).map_while(Result::ok) {
        if takes_short_cut && reader.add_plain_note(raw) {
            continue;
        }
        match binary::syntax(raw.opcode).map(|syntax| (op_of(syntax), syntax)) {
            Some((Op::Function, _)) => break,
            Some((op, syntax)) => reader.read(op, syntax, raw),
            None => {}
        }
    }
    reader.read_entry_points();
    reader.items
}

#[derive(Default)]
struct Thorough<'a> {
    seen: FxHashSet<(u32, Option<u32>, u32)>,
    /// The decorations of each id, which may turn out to be a group.
    decorations: FxHashMap<u32, FxHashSet<&'a [u32]>>,
}

#[derive(Default)]
struct Member {
    notes: u32,
    has_offset: bool,
}

struct Reader<'a> {
    options: &'a Options,
    hashes: Vec<u32>,
    /// The same without the members of structs, for buffers whose members may be trimmed.
    outlines: Vec<u32>,
    thorough: Option<Thorough<'a>>,
    members: FxHashMap<(u32, u32), Member>,
    /// Decorations with ids, which have no hashes until their target is declared.
    id_notes: FxHashMap<u32, Vec<RawInst<'a>>>,
    /// The constants that the application can see.
    tagged: FxHashMap<u32, Part>,
    /// The storage classes of the inputs and outputs.
    varyings: FxHashMap<u32, u32>,
    postponed: Vec<RawInst<'a>>,
    items: Vec<Item>,
}

#[inline(always)]
fn mix(hash: u32, word: u32) -> u32 {
    let product = u64::from(hash ^ word ^ 0x5bd1_e995).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (product >> 32) as u32
}

#[inline(always)]
fn mix_all(hash: u32, words: &[u32]) -> u32 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let wide = words
        .iter()
        .fold(u64::from(hash) << 32 | 1, |wide, &word| (wide ^ u64::from(word)).wrapping_mul(ODD));
    ((wide ^ wide >> 32).wrapping_mul(ODD) >> 32) as u32
}

fn look_up(table: &[u32], id: u32) -> u32 {
    table.get(id as usize).copied().unwrap_or(0)
}

impl<'a> Reader<'a> {
    fn add(&mut self, part: Part, hash: u32) {
        self.items.push(Item { part, hash });
    }

    /// A short cut for a name or a decoration that only has to be the same. Returns whether it is one.
    #[inline(always)]
    fn add_plain_note(&mut self, raw: RawInst) -> bool {
        let (target, rest) = match (raw.opcode, raw.operands) {
            (notes::DECORATE, [_, SPEC_ID, ..] | [_, BUILT_IN, WORKGROUP_SIZE]) => return false,
            (notes::NAME | notes::MEMBER_NAME, _) if self.options.strip_debug => return true,
            (opcode, [target, rest @ ..]) if notes::is_plain(opcode) => (*target, rest),
            _ => return false,
        };
        if let Some(sum) = self.hashes.get_mut(target as usize) {
            *sum = sum.wrapping_add(mix_all(raw.opcode, rest));
        }
        true
    }

    #[inline(never)]
    fn read(&mut self, op: Op, syntax: &binary::Syntax, raw: RawInst<'a>) {
        use notes::NAME;
        match (op, raw.operands) {
            (Op::Name | Op::MemberName, _) if self.options.strip_debug => {}
            (Op::Name, [target, name @ ..]) => self.note(*target, None, mix_all(NAME, name)),
            (Op::MemberName, [target, member, name @ ..]) => {
                self.note(*target, Some(*member), mix_all(NAME, name))
            }
            (Op::Decorate | Op::DecorateString, [target, decoration @ ..]) => {
                self.decorate(*target, None, decoration)
            }
            (Op::MemberDecorate | Op::MemberDecorateString, [target, member, decoration @ ..]) => {
                self.decorate(*target, Some(*member), decoration)
            }
            (Op::DecorateId | Op::MemberDecorateIdEXT, &[target, ..]) => {
                self.id_notes.entry(target).or_default().push(raw)
            }
            (Op::GroupDecorate, [group, targets @ ..]) => {
                targets.iter().for_each(|&it| self.apply(*group, it, None))
            }
            (Op::GroupMemberDecorate, [group, pairs @ ..]) => pairs
                .as_chunks()
                .0
                .iter()
                .for_each(|&[target, member]| self.apply(*group, target, Some(member))),
            (Op::Capability, &[capability]) => self.add(Part::Capability(capability), 0),
            (Op::MemoryModel, models) => self.add(Part::MemoryModel, mix_all(0, models)),
            (Op::EntryPoint | Op::ExecutionMode | Op::ExecutionModeId, _) => self.postponed.push(raw),
            (Op::Variable | Op::UntypedVariableKHR, [ty, id, class, rest @ ..]) => {
                let content = rest.first().filter(|_| op == Op::UntypedVariableKHR);
                self.variable(*id, *class, [*ty, content.copied().unwrap_or(0)])
            }
            (Op::ExtInst | Op::ExtInstWithForwardRefsKHR, _) => {}
            (_, [ty, id, operands @ ..]) if syntax.has_type => self.constant(op, *ty, *id, operands),
            (_, [id, operands @ ..]) if syntax.class == Class::Type && syntax.has_result => {
                let ids = match op {
                    Op::TypeImage => 1,
                    _ if syntax.operands.iter().all(|it| it.kind == OperandKind::IdRef) => operands.len(),
                    _ => syntax.outline.count_ids(operands).unwrap_or(0),
                };
                self.ty(raw.opcode, *id, operands.split_at(ids.min(operands.len())))
            }
            _ => {}
        }
    }

    #[inline(always)]
    fn note(&mut self, target: u32, member: Option<u32>, hash: u32) {
        if self.thorough.as_mut().is_some_and(|thorough| !thorough.seen.insert((target, member, hash))) {
            return;
        }
        if let Some(sum) = self.hashes.get_mut(target as usize) {
            *sum = sum.wrapping_add(member.map_or(hash, |member| mix(hash, member)));
        }
        if self.options.trims(Members) {
            let sum = match member {
                Some(member) => Some(&mut self.members.entry((target, member)).or_default().notes),
                None => self.outlines.get_mut(target as usize),
            };
            sum.into_iter().for_each(|sum| *sum = sum.wrapping_add(hash));
        }
    }

    fn is_stripped(&self, decoration: u32) -> bool {
        use Decoration::*;
        self.options.strip_non_semantic
            && [UserSemantic, UserTypeGOOGLE, CounterBuffer].map(|it| it as u32).contains(&decoration)
    }

    #[inline(always)]
    fn decorate(&mut self, target: u32, member: Option<u32>, decoration: &'a [u32]) {
        match (decoration, member) {
            (&[kind, ..], _) if self.is_stripped(kind) => return,
            (&[SPEC_ID, number], None) => drop(self.tagged.insert(target, Part::SpecId(number))),
            (&[BUILT_IN, WORKGROUP_SIZE], None) => drop(self.tagged.insert(target, Part::WorkgroupSize)),
            (&[OFFSET, _], Some(member)) if self.options.trims(Members) => {
                self.members.entry((target, member)).or_default().has_offset = true
            }
            _ => {}
        }
        if let (Some(thorough), None) = (&mut self.thorough, member) {
            thorough.decorations.entry(target).or_default().insert(decoration);
        }
        self.note(target, member, mix_all(Op::Decorate as u32, decoration));
    }

    fn apply(&mut self, group: u32, target: u32, member: Option<u32>) {
        match &self.thorough {
            Some(thorough) => {
                let decorations = thorough.decorations.get(&group).cloned().unwrap_or_default();
                decorations.into_iter().for_each(|decoration| self.decorate(target, member, decoration));
            }
            None => self.note(target, None, 1),
        }
    }

    /// Adds the decorations with ids to those of `target`, which is being declared.
    #[inline]
    fn finish_notes(&mut self, target: u32) {
        if self.id_notes.is_empty() {
            return;
        }
        for raw in self.id_notes.remove(&target).unwrap_or_default() {
            let (member, decoration, ids) = match raw.operands {
                [_, decoration, ids @ ..] if raw.opcode == Op::DecorateId as u32 => (None, *decoration, ids),
                [_, member, decoration, ids @ ..] => (Some(*member), *decoration, ids),
                _ => continue,
            };
            // A counter is a variable, which is compared on its own.
            let ids = if decoration == Decoration::CounterBuffer as u32 { &[] } else { ids };
            if !self.is_stripped(decoration) {
                let hash =
                    ids.iter().fold(mix(0, decoration), |hash, &id| mix(hash, look_up(&self.hashes, id)));
                self.note(target, member, hash);
            }
        }
    }

    fn declare(&mut self, id: u32, hash: u32, outline: u32) {
        self.hashes.get_mut(id as usize).into_iter().for_each(|it| *it = hash);
        self.outlines.get_mut(id as usize).into_iter().for_each(|it| *it = outline);
    }

    fn ty(&mut self, opcode: u32, id: u32, (ids, literals): (&[u32], &[u32])) {
        const POINTER: u32 = Op::TypePointer as u32;
        const ADDRESS: u32 = StorageClass::PhysicalStorageBuffer as u32;
        self.finish_notes(id);
        let is_struct = opcode == Op::TypeStruct as u32;
        // Equal types of other kinds may be merged, whatever their names.
        let has_notes = is_struct || opcode == Op::TypeArray as u32 || opcode == Op::TypeRuntimeArray as u32;
        let (ids, literals) = match (opcode, literals) {
            // An address may be used before it is declared, so all count as the same: 0.
            (POINTER, [ADDRESS, _]) => return self.declare(id, 0, 0),
            (POINTER, [_, _]) => (&literals[1..], &literals[..1]),
            _ => (ids, literals),
        };
        let digest = |table: &[u32], ids: &[u32]| {
            let own = mix(mix_all(opcode, literals), if has_notes { look_up(table, id) } else { 0 });
            ids.iter().fold(own, |hash, &part| mix(hash, look_up(table, part)))
        };
        let hash = digest(&self.hashes, ids);
        if !self.options.trims(Members) {
            return self.declare(id, hash, 0);
        }
        let outline = digest(&self.outlines, if is_struct { &[] } else { ids });
        self.declare(id, hash, outline);
        for (member, &ty) in (0..).zip(ids).filter(|_| is_struct) {
            if let Some(&Member { notes, has_offset: true }) = self.members.get(&(id, member)) {
                self.add(Part::Member, mix_all(outline, &[notes, look_up(&self.outlines, ty)]));
            }
        }
    }

    fn constant(&mut self, op: Op, ty: u32, id: u32, operands: &[u32]) {
        let notes = look_up(&self.hashes, id);
        let ty = look_up(if self.options.trims(Members) { &self.outlines } else { &self.hashes }, ty);
        let value = match op {
            // What depends on a changed constant is an ordinary one in the output, and like any other.
            _ if self.options.changes_constants() => 0,
            Op::Constant | Op::SpecConstant if operands.iter().any(|&word| word != 0) => mix_all(0, operands),
            Op::ConstantTrue | Op::SpecConstantTrue => 1,
            Op::ConstantComposite | Op::SpecConstantComposite => {
                operands.iter().fold(0, |hash, &part| mix(hash, look_up(&self.hashes, part)))
            }
            _ => 0,
        };
        let mut hash = mix_all(ty, &[value]);
        match self.tagged.get(&id) {
            Some(&part @ Part::SpecId(number)) => {
                self.add(part, mix(hash, notes));
                hash = if self.options.changes_constants() { hash } else { mix(hash, !number) };
            }
            Some(&part) => self.add(part, hash),
            None => {}
        }
        self.declare(id, hash, hash);
    }

    fn variable(&mut self, id: u32, class: u32, types: [u32; 2]) {
        use StorageClass::*;
        self.finish_notes(id);
        let table = match StorageClass::from_u32(class) {
            Some(Private | Workgroup) => return,
            // Without a binding or a name, no application can know of it.
            Some(StorageBuffer) if look_up(&self.hashes, id) == 0 => return,
            Some(Input | Output) => {
                self.varyings.insert(id, class);
                &self.hashes
            }
            // A trimmed struct may be shared with a variable of any other class.
            _ if self.options.trims(Members) => &self.outlines,
            _ => &self.hashes,
        };
        let hash = mix_all(look_up(table, id), &types.map(|ty| look_up(table, ty)));
        self.declare(id, hash, hash);
        self.add(Part::Variable(class), hash);
    }

    fn read_entry_points(&mut self) {
        let mut functions: FxHashMap<u32, u32> = FxHashMap::default();
        for raw in std::mem::take(&mut self.postponed) {
            let [first, second, rest @ ..] = raw.operands else { continue };
            if raw.opcode == Op::EntryPoint as u32 {
                let name_length = rest.iter().position(|word| word >> 24 == 0).map_or(0, |last| last + 1);
                let hash = mix_all(*first, &rest[..name_length]);
                let sum = functions.entry(*second).or_default();
                *sum = sum.wrapping_add(hash);
                self.add(Part::EntryPoint, hash);
                for id in &rest[name_length..] {
                    if let Some(&class) = self.varyings.get(id) {
                        self.add(Part::Listing(class), mix(hash, look_up(&self.hashes, *id)));
                    }
                }
            } else {
                let has_ids = raw.opcode == Op::ExecutionModeId as u32;
                let operands =
                    rest.iter().map(|&word| if has_ids { look_up(&self.hashes, word) } else { word });
                let mode = mix_all(functions.get(first).copied().unwrap_or(0), &[*second]);
                self.add(Part::ExecutionMode, operands.fold(mode, mix));
            }
        }
    }
}
