//! Writes a module's words, and declares each type and constant once.

use std::collections::HashMap;

use spirv::{Decoration, Op, StorageClass};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Bool,
    Unsigned,
    Signed,
    Float,
}

/// A scalar, or a vector of `length` of them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Numeric {
    pub kind: Kind,
    pub bits: u32,
    pub length: u32,
}

impl Numeric {
    pub const BOOL: Self = Self { kind: Kind::Bool, bits: 32, length: 1 };
    pub const UINT: Self = Self { kind: Kind::Unsigned, ..Self::BOOL };
    pub const FLOAT: Self = Self { kind: Kind::Float, ..Self::BOOL };

    pub fn times(self, length: u32) -> Self {
        Self { length, ..self }
    }
}

#[derive(Default)]
pub struct Builder {
    pub preamble: Vec<u32>,
    pub annotations: Vec<u32>,
    pub globals: Vec<u32>,
    pub code: Vec<u32>,
    known: HashMap<(Op, Vec<u32>), u32>,
    last_id: u32,
}

pub fn push(section: &mut Vec<u32>, op: Op, operands: &[u32]) {
    section.push((operands.len() as u32 + 1) << 16 | op as u32);
    section.extend(operands);
}

pub fn text(text: &str) -> Vec<u32> {
    let bytes: Vec<u8> = text.bytes().chain([0; 4]).collect();
    bytes.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)).collect()
}

impl Builder {
    pub fn id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    /// A new declaration. `ty` is 0 for a type.
    pub fn declare(&mut self, op: Op, ty: u32, operands: &[u32]) -> u32 {
        let id = self.id();
        push(&mut self.globals, op, &[&[ty, id][usize::from(ty == 0)..], operands].concat());
        id
    }

    pub fn intern(&mut self, op: Op, ty: u32, operands: &[u32]) -> u32 {
        let key = (op, [&[ty], operands].concat());
        let id = self.known.get(&key).copied().unwrap_or_else(|| self.declare(op, ty, operands));
        self.known.insert(key, id);
        id
    }

    pub fn ty(&mut self, numeric: Numeric) -> u32 {
        let scalar = match numeric.kind {
            Kind::Bool => self.intern(Op::TypeBool, 0, &[]),
            Kind::Float => self.intern(Op::TypeFloat, 0, &[numeric.bits]),
            kind => self.intern(Op::TypeInt, 0, &[numeric.bits, (kind == Kind::Signed).into()]),
        };
        if numeric.length == 1 { scalar } else { self.intern(Op::TypeVector, 0, &[scalar, numeric.length]) }
    }

    pub fn pointer(&mut self, class: StorageClass, pointee: u32) -> u32 {
        self.intern(Op::TypePointer, 0, &[class as u32, pointee])
    }

    pub fn uint(&mut self, value: u32) -> u32 {
        let ty = self.ty(Numeric::UINT);
        self.intern(Op::Constant, ty, &[value])
    }

    pub fn decorate(&mut self, target: u32, decoration: Decoration, parameters: &[u32]) {
        push(&mut self.annotations, Op::Decorate, &[&[target, decoration as u32], parameters].concat());
    }

    pub fn decorate_member(&mut self, target: u32, member: u32, decoration: Decoration, parameters: &[u32]) {
        push(
            &mut self.annotations,
            Op::MemberDecorate,
            &[&[target, member, decoration as u32], parameters].concat(),
        );
    }

    pub fn emit(&mut self, op: Op, ty: u32, operands: &[u32]) -> u32 {
        let id = self.id();
        push(&mut self.code, op, &[&[ty, id], operands].concat());
        id
    }

    pub fn effect(&mut self, op: Op, operands: &[u32]) {
        push(&mut self.code, op, operands);
    }

    pub fn finish(self) -> Vec<u32> {
        let header = vec![spirv::MAGIC_NUMBER, 0x1_0600, 0, self.last_id + 1, 0];
        [header, self.preamble, self.annotations, self.globals, self.code].concat()
    }
}
