//! The first walk: where each id is defined, what its type is like, and where the blocks lie.

use std::cell::Cell;

use rspirv::grammar::{ExtInstOp, InstructionTable, ext_inst_table};
use rustc_hash::FxHashMap;
use spirv::{Op, StorageClass};

use super::definition::{Definition, Kind, Marks, Shape};
use super::features::Features;
use super::notes;
use super::rule::{Faults, Rule};
use crate::binary::{self, Class, HEADER_WORDS, Header, RawInst, Syntax};

/// The block of whatever lies outside the functions. It dominates every other.
pub const MODULE: u32 = 0;

#[derive(Clone, Copy, Default)]
pub struct Block {
    /// The first block of its function, which stands for the function.
    pub function: u32,
    /// The offset of its label or, for a first block, of the `OpFunction`.
    start: u32,
    /// The offsets of its merge instruction and its terminator, or 0.
    pub merge: u32,
    pub end: u32,
}

pub enum Set {
    Glsl,
    NonSemantic,
    /// NonSemantic.Shader.DebugInfo, in any version.
    ShaderDebug,
    /// The two debug sets that are older than non-semantic instructions.
    Debug(&'static InstructionTable<ExtInstOp>),
    Tabled(&'static InstructionTable<ExtInstOp>),
    Unknown,
}

pub struct Index<'a> {
    pub words: &'a [u32],
    pub header: Header,
    pub features: Features,
    pub blocks: Vec<Block>,
    /// By id. It is never longer than the module, so that a large bound costs nothing.
    dense: Vec<Definition>,
    /// The ids beyond that.
    sparse: FxHashMap<u32, Definition>,
    missing: Definition,
    sets: Vec<(u32, Set)>,
}

/// An opcode that is newer than the enum gets no rule that was written for another.
#[inline(always)]
pub fn op_of(syntax: &Syntax) -> Op {
    if syntax.op == binary::NEWER { Op::Nop } else { syntax.op }
}

impl<'a> Index<'a> {
    /// `None` if the words cannot be followed. That is a fault, unless an opcode is unknown.
    pub fn new(words: &'a [u32], header: Header, faults: &Faults) -> Option<Self> {
        let mut index = Self {
            words,
            header,
            features: Features::of_version(header),
            blocks: vec![Block::default()],
            dense: vec![Definition::missing(); words.len().min(header.bound as usize)],
            sparse: FxHashMap::default(),
            missing: Definition::missing(),
            sets: Vec::new(),
        };
        let (mut offset, mut block, mut awaits_label) = (HEADER_WORDS, MODULE, false);
        while offset < words.len() {
            let Ok(raw) = RawInst::at(words, offset) else {
                faults.add(Rule::Encoding, offset, None);
                return None;
            };
            offset += 1 + raw.operands.len();
            if notes::is_plain(raw.opcode) {
                continue;
            }
            let syntax = binary::syntax(raw.opcode)?;
            let op = op_of(syntax);
            match op {
                Op::Capability | Op::Extension | Op::ExtInstImport => index.note_feature(op, raw),
                Op::Function => (block, awaits_label) = (index.add_block(MODULE, raw.offset), true),
                Op::Label if awaits_label => awaits_label = false,
                Op::Label => block = index.add_block(index.blocks[block as usize].function, raw.offset),
                Op::FunctionEnd => (block, awaits_label) = (MODULE, false),
                Op::SelectionMerge | Op::LoopMerge => index.blocks[block as usize].merge = raw.offset as u32,
                _ if syntax.class == Class::Terminator => {
                    index.blocks[block as usize].end = raw.offset as u32
                }
                _ => {}
            }
            if syntax.has_result {
                index.define(raw, syntax, if op == Op::Function { MODULE } else { block }, faults);
            }
        }
        Some(index)
    }

    /// `function` is `MODULE` for the block that starts one.
    fn add_block(&mut self, function: u32, start: usize) -> u32 {
        let block = self.blocks.len() as u32;
        let function = if function == MODULE { block } else { function };
        self.blocks.push(Block { function, start: start as u32, merge: 0, end: 0 });
        block
    }

    fn note_feature(&mut self, op: Op, raw: RawInst) {
        match (op, raw.operands) {
            (Op::Capability, &[capability]) => self.features.add(capability),
            (Op::Extension, name) if spells(name, "SPV_KHR_physical_storage_buffer\0") => {
                self.features.casts_vectors_to_pointers = true
            }
            (Op::ExtInstImport, [id, name @ ..]) => self.sets.push((*id, Set::named(name))),
            _ => {}
        }
    }

    #[inline(always)]
    fn define(&mut self, raw: RawInst, syntax: &Syntax, block: u32, faults: &Faults) {
        let op = op_of(syntax);
        let (ty, id, shape, marks) = match (syntax.has_type, raw.operands) {
            (true, &[ty, id, ..]) => {
                let of_type = self.get(ty);
                let mut marks = of_type.marks.get() & Marks::INHERITED;
                marks.set(Marks::CONSTANT, block == MODULE && syntax.class == Class::Constant);
                (ty, id, of_type.shape, marks)
            }
            (false, [id, operands @ ..]) if syntax.class == Class::Type => {
                let (shape, marks) = self.describe_type(op, operands);
                (0, *id, shape, marks | Marks::TYPE)
            }
            (false, &[id, ..]) => (0, id, Shape::default(), Marks::empty()),
            _ => return faults.require(false, Rule::Encoding, raw),
        };
        let head = match raw.operands[1 + usize::from(syntax.has_type)..] {
            _ if block != MODULE => [0; 2],
            [first, second, ..] => [first, second],
            [first] => [first, 0],
            [] => [0; 2],
        };
        let place = match self.dense.get_mut(id as usize) {
            Some(place) => place,
            None => self.sparse.entry(id).or_insert_with(Definition::missing),
        };
        if place.is_missing() && id != 0 && id < self.header.bound {
            *place =
                Definition { op, offset: raw.offset as u32, ty, block, shape, marks: Cell::new(marks), head };
        } else {
            faults.require(false, Rule::Bound, raw);
        }
    }

    fn describe_type(&self, op: Op, operands: &[u32]) -> (Shape, Marks) {
        let number = |kind, width: u32| match (kind, width) {
            (Kind::Int, 8) if !self.features.int8 => (Shape::scalar(kind, 8), Marks::STORAGE_ONLY),
            (Kind::Int, 16) if !self.features.int16 => (Shape::scalar(kind, 16), Marks::STORAGE_ONLY),
            (Kind::Float, 16) if !self.features.float16 => (Shape::scalar(kind, 16), Marks::STORAGE_ONLY),
            (_, 8 | 16 | 32 | 64) => (Shape::scalar(kind, width as u8), Marks::empty()),
            _ => (Shape::of(Kind::Exotic), Marks::empty()),
        };
        let of_parts = |parts: &[u32]| {
            let marks = parts.iter().map(|&part| match self.get(part) {
                // Only a device address can be announced ahead.
                part if part.is_missing() => Marks::NOT_NULLABLE,
                part => part.marks.get() & (Marks::STORAGE_ONLY | Marks::NOT_NULLABLE | Marks::HANDLE),
            });
            (Shape::of(Kind::Other), marks.collect())
        };
        match (op, operands) {
            (Op::TypeBool, _) => (Shape::BOOL, Marks::empty()),
            (Op::TypeInt, &[width, is_signed]) => {
                let (shape, marks) = number(Kind::Int, width);
                (shape, if is_signed == 0 { marks } else { marks | Marks::SIGNED })
            }
            (Op::TypeFloat, &[width]) => number(Kind::Float, width),
            (Op::TypeVector, &[component, count @ 2..=0xffff]) if self.get(component).shape.count == 1 => {
                let component = self.get(component);
                (Shape { count: count as u16, ..component.shape }, component.marks.get())
            }
            (Op::TypeMatrix | Op::TypeArray, &[element, _]) => of_parts(&[element]),
            (Op::TypeStruct, members) => of_parts(members),
            (Op::TypePointer | Op::TypeUntypedPointerKHR, &[class, ..]) => {
                let is_address = class == StorageClass::PhysicalStorageBuffer as u32;
                (Shape::of(Kind::Pointer), if is_address { Marks::NOT_NULLABLE } else { Marks::empty() })
            }
            (
                Op::TypeVoid
                | Op::TypeFunction
                | Op::TypeRuntimeArray
                | Op::TypeRayQueryKHR
                | Op::TypeHitObjectNV
                | Op::TypeHitObjectEXT,
                _,
            ) => (Shape::of(Kind::Other), Marks::NOT_NULLABLE),
            (
                Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage | Op::TypeAccelerationStructureKHR,
                _,
            ) => (Shape::of(Kind::Other), Marks::NOT_NULLABLE | Marks::HANDLE),
            (
                Op::TypeFloat
                | Op::TypeVector
                | Op::TypeVectorIdEXT
                | Op::TypeCooperativeMatrixKHR
                | Op::TypeCooperativeMatrixNV
                | Op::Nop,
                _,
            )
            | (Op::TypeTensorARM, [_, _, _]) => (Shape::of(Kind::Exotic), Marks::empty()),
            _ => (Shape::of(Kind::Exotic), Marks::NOT_NULLABLE),
        }
    }

    #[inline(always)]
    pub fn get(&self, id: u32) -> &Definition {
        self.dense.get(id as usize).unwrap_or_else(|| self.get_sparse(id))
    }

    #[cold]
    #[inline(never)]
    fn get_sparse(&self, id: u32) -> &Definition {
        self.sparse.get(&id).unwrap_or(&self.missing)
    }

    /// The block that the `OpFunction` at this offset starts.
    pub fn first_block(&self, function: usize) -> u32 {
        self.blocks.partition_point(|block| (block.start as usize) < function) as u32
    }

    pub fn set(&self, import: u32) -> &Set {
        // No module imports more sets than this, and looking further would take quadratic time.
        self.sets.iter().take(64).find(|(id, _)| *id == import).map_or(&Set::Unknown, |(_, set)| set)
    }

    /// The instruction at an offset that the first walk has passed.
    #[inline(always)]
    pub fn at(&self, offset: u32) -> RawInst<'a> {
        let (offset, first) = (offset as usize, self.words[offset as usize]);
        RawInst {
            offset,
            opcode: first & 0xffff,
            operands: &self.words[offset + 1..offset + (first >> 16) as usize],
        }
    }

    /// The operands after the result.
    #[inline]
    pub fn operands(&self, definition: &Definition) -> &'a [u32] {
        if definition.is_missing() {
            return &[];
        }
        &self.at(definition.offset).operands[1 + usize::from(definition.ty != 0)..]
    }

    /// The storage class of a pointer type, and the pointee unless it is untyped.
    #[inline(always)]
    pub fn pointer(&self, ty: u32) -> Option<(u32, Option<u32>)> {
        let ty = self.get(ty);
        match (ty.op, ty.head) {
            (Op::TypePointer, [class, pointee]) => Some((class, Some(pointee))),
            (Op::TypeUntypedPointerKHR, [class, _]) => Some((class, None)),
            _ => None,
        }
    }

    /// The value of an integer constant that cannot be specialized.
    #[inline]
    pub fn integer(&self, constant: &Definition) -> Option<i128> {
        let bits = match constant.op {
            _ if !constant.shape.is_scalar(Kind::Int) => return None,
            Op::ConstantNull => return Some(0),
            Op::Constant => u64::from(constant.head[1]) << 32 | u64::from(constant.head[0]),
            _ => return None,
        };
        let spare = 64 - u32::from(constant.shape.width);
        Some(if constant.is(Marks::SIGNED) { ((bits << spare) as i64 >> spare).into() } else { bits.into() })
    }
}

impl Set {
    fn named(name: &[u32]) -> Self {
        if spells(name, "GLSL.std.450\0") {
            return Self::Glsl;
        }
        let name = binary::string(name);
        match ext_inst_table(&name) {
            _ if name.starts_with("NonSemantic.Shader.DebugInfo.") => Self::ShaderDebug,
            _ if name.starts_with("NonSemantic.") => Self::NonSemantic,
            Some(table) if name.contains("DebugInfo") => Self::Debug(table),
            Some(table) => Self::Tabled(table),
            None => Self::Unknown,
        }
    }
}

/// Whether a literal string starts with these bytes.
fn spells(words: &[u32], text: &str) -> bool {
    words.iter().flat_map(|word| word.to_le_bytes()).take(text.len()).eq(text.bytes())
}
