//! A module's types, with their layout in registers and in memory.
//!
//! In registers a value is a run of words, one for each scalar. In memory it has the offsets and strides
//! that the module gives, or else none but the natural gaps.

use anyhow::{Context, Result};
use spirv::{Decoration, Dim, Op, StorageClass};

use super::number::{Kind, Scalar};
use super::word::MatrixLayout;
use crate::verify::module::{Inst, Module};

/// How many elements of a cooperative matrix each lane holds.
pub const COOPERATIVE_LENGTH: u32 = 4;

#[derive(Clone)]
pub struct Type {
    pub shape: Shape,
    /// In words.
    pub count: u32,
    pub bytes: u32,
    /// Of its first word.
    pub scalar: Scalar,
    /// Whether a descriptor, or an array of them, may have this type.
    pub is_resource: bool,
}

#[derive(Clone, Default)]
pub enum Shape {
    #[default]
    Scalar,
    List(List),
    Struct(Vec<Member>),
    Pointer {
        class: Option<StorageClass>,
        /// 0 if it is untyped.
        pointee: u32,
        stride: Option<u32>,
    },
    /// With or without a sampler.
    Image {
        coordinates: u32,
        is_attachment: bool,
        is_sampled: bool,
    },
}

#[derive(Clone, Copy)]
pub struct List {
    pub form: Form,
    pub element: u32,
    pub length: Option<u32>,
    stride: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Vector,
    Matrix,
    Array,
    CooperativeMatrix,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub ty: u32,
    pub first_word: u32,
    pub offset: u32,
    pub layout: MatrixLayout,
}

impl Default for Type {
    fn default() -> Self {
        Self::scalar(Scalar::default())
    }
}

impl Type {
    fn scalar(scalar: Scalar) -> Self {
        let is_resource = scalar.kind == Kind::Handle;
        Self { shape: Shape::Scalar, count: 1, bytes: scalar.bytes(), scalar, is_resource }
    }
}

/// By id. The first is for whatever has no type.
pub struct Types {
    positions: Vec<u32>,
    types: Vec<Type>,
}

impl std::ops::Index<u32> for Types {
    type Output = Type;

    #[inline]
    fn index(&self, id: u32) -> &Type {
        &self.types[self.positions[id as usize] as usize]
    }
}

impl Types {
    pub fn new(bound: u32) -> Self {
        Self { positions: vec![0; bound as usize], types: vec![Type { count: 0, ..Type::default() }] }
    }

    /// `length` evaluates a constant.
    pub fn declare(
        &mut self,
        module: &Module,
        inst: &Inst,
        length: impl Fn(u32) -> Option<u32>,
    ) -> Result<()> {
        let decoration = |decoration| module.decoration(inst.id, None, decoration);
        let list = |form, element: u32, length: Option<u32>| {
            let (inner, count) = (&self[element], length.unwrap_or(0));
            let stride = decoration(Decoration::ArrayStride).unwrap_or(inner.bytes);
            Type {
                shape: Shape::List(List { form, element, length, stride }),
                count: inner.count.saturating_mul(count),
                bytes: stride.saturating_mul(count),
                ..*inner
            }
        };
        let pointer = |class, pointee| {
            let (class, stride) = (StorageClass::from_u32(class), decoration(Decoration::ArrayStride));
            Type {
                shape: Shape::Pointer { class, pointee, stride },
                ..Type::scalar(Scalar::new(Kind::Pointer, 64))
            }
        };
        let handle = Type::scalar(Scalar::new(Kind::Handle, 64));
        let ty = match (inst.op, &inst.operands[..]) {
            (Op::TypeVoid, _) => return Ok(()),
            (Op::TypeBool, _) => Type::scalar(Scalar::BOOL),
            (Op::TypeInt, &[bits @ 1..=64, sign]) => {
                Type::scalar(Scalar::new(if sign == 0 { Kind::Unsigned } else { Kind::Signed }, bits as u8))
            }
            (Op::TypeFloat, operands) => Type::scalar(float(operands)),
            (Op::TypeVector, &[element, count]) => list(Form::Vector, element, Some(count)),
            (Op::TypeMatrix, &[column, count]) => list(Form::Matrix, column, Some(count)),
            (Op::TypeArray | Op::TypeVectorIdEXT, &[element, count]) => {
                let form = if inst.op == Op::TypeArray { Form::Array } else { Form::Vector };
                list(form, element, Some(length(count).context("the length of an array is unknown")?))
            }
            (Op::TypeRuntimeArray | Op::TypeNodePayloadArrayAMDX, &[element]) => {
                list(Form::Array, element, None)
            }
            (Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV, &[element, ..]) => {
                list(Form::CooperativeMatrix, element, Some(COOPERATIVE_LENGTH))
            }
            (Op::TypeStruct, members) => self.structure(module, inst.id, members),
            (Op::TypePointer, &[class, pointee]) => pointer(class, pointee),
            (Op::TypeUntypedPointerKHR, &[class]) | (Op::TypeForwardPointer, &[_, class]) => {
                pointer(class, 0)
            }
            (Op::TypeImage, &[_, dimensions, _, layers, _, sampled, ..]) => {
                let dimensions = Dim::from_u32(dimensions);
                let axes = match dimensions {
                    Some(Dim::Dim1D | Dim::DimBuffer) => 1,
                    Some(Dim::Dim3D | Dim::DimCube) => 3,
                    _ => 2,
                };
                let is_attachment =
                    matches!(dimensions, Some(Dim::DimSubpassData | Dim::DimTileImageDataEXT));
                Type {
                    shape: Shape::Image {
                        coordinates: axes + layers,
                        is_attachment,
                        is_sampled: sampled == 1,
                    },
                    ..handle
                }
            }
            (Op::TypeSampledImage, &[image]) => self[image].clone(),
            (
                Op::TypeSampler | Op::TypeAccelerationStructureKHR | Op::TypeBufferEXT | Op::TypeTensorARM,
                _,
            ) => handle,
            _ => Type::default(),
        };
        let id = if inst.op == Op::TypeForwardPointer { inst.operands[0] } else { inst.id };
        self.positions[id as usize] = self.types.len() as u32;
        self.types.push(ty);
        Ok(())
    }

    fn structure(&self, module: &Module, id: u32, member_types: &[u32]) -> Type {
        let (mut members, mut count, mut bytes) = (Vec::new(), 0u32, 0u32);
        for (number, &ty) in (0..).zip(member_types) {
            let decoration = |decoration| module.decoration(id, Some(number), decoration);
            let offset = decoration(Decoration::Offset).unwrap_or(bytes);
            let stride = decoration(Decoration::MatrixStride).unwrap_or(0);
            let layout = MatrixLayout::new(stride, decoration(Decoration::RowMajor).is_some());
            members.push(Member { ty, first_word: count, offset, layout });
            count = count.saturating_add(self[ty].count);
            bytes = bytes.max(offset.saturating_add(self[ty].bytes).saturating_add(7) & !7);
        }
        let is_resource = [Decoration::Block, Decoration::BufferBlock]
            .iter()
            .any(|&it| module.decoration(id, None, it).is_some());
        let scalar = member_types.first().map_or_else(Scalar::default, |&first| self[first].scalar);
        Type { shape: Shape::Struct(members), count, bytes, scalar, is_resource }
    }

    /// The distance between a list's elements in memory, and the layout inside them.
    #[inline]
    pub fn step(&self, list: List, layout: MatrixLayout) -> u32 {
        match (list.form, layout.stride(), layout.is_row_major()) {
            (Form::Matrix, Some(stride), false) | (Form::Vector, Some(stride), true) => stride,
            (Form::Matrix, Some(_), true) => self[list.element].scalar.bytes(),
            _ => list.stride,
        }
    }

    /// Visits the scalars in the order of their words, each with its address.
    pub fn for_each_scalar(
        &self,
        ty: u32,
        address: u64,
        layout: MatrixLayout,
        visit: &mut impl FnMut(u64, Scalar),
    ) {
        match &self[ty].shape {
            Shape::List(list) => {
                let step = u64::from(self.step(*list, layout));
                for index in 0..list.length.unwrap_or(0) {
                    self.for_each_scalar(
                        list.element,
                        address.wrapping_add(step * u64::from(index)),
                        layout,
                        visit,
                    );
                }
            }
            Shape::Struct(members) => {
                for member in members {
                    self.for_each_scalar(
                        member.ty,
                        address.wrapping_add(member.offset.into()),
                        member.layout,
                        visit,
                    );
                }
            }
            _ => visit(address, self[ty].scalar),
        }
    }

    /// One for each word.
    pub fn scalars(&self, ty: u32) -> Vec<Scalar> {
        let mut scalars = Vec::new();
        self.for_each_scalar(ty, 0, MatrixLayout::default(), &mut |_, scalar| scalars.push(scalar));
        scalars
    }

    /// The first word of the part that the indices lead to, or `None` if there is no such part.
    pub fn part(&self, mut ty: u32, indices: &[u32]) -> Option<u32> {
        let mut first = 0;
        for &index in indices {
            match &self[ty].shape {
                Shape::List(list) => {
                    let index = list.index(index.into())?;
                    (first, ty) = (first + index as u32 * self[list.element].count, list.element);
                }
                Shape::Struct(members) => {
                    let member = members.get(index as usize)?;
                    (first, ty) = (first + member.first_word, member.ty);
                }
                _ => return None,
            }
        }
        Some(first)
    }

    pub fn length(&self, ty: u32) -> u32 {
        match self[ty].shape {
            Shape::List(list) => list.length.unwrap_or(0),
            _ => 1,
        }
    }

    pub fn pointee(&self, pointer: u32) -> u32 {
        match self[pointer].shape {
            Shape::Pointer { pointee, .. } => pointee,
            _ => 0,
        }
    }

    pub fn class(&self, pointer: u32) -> Option<StorageClass> {
        match self[pointer].shape {
            Shape::Pointer { class, .. } => class,
            _ => None,
        }
    }
}

impl List {
    /// `None` if it is out of bounds. An array without a length ends where a region of memory does.
    pub fn index(self, index: u64) -> Option<u64> {
        match self.length {
            _ if self.form == Form::CooperativeMatrix => Some(index % u64::from(COOPERATIVE_LENGTH)),
            Some(length) => Some(index).filter(|&it| it < length.into()),
            None => Some(index).filter(|&it| it < (1 << 31) / u64::from(self.stride.max(1))),
        }
    }
}

fn float(operands: &[u32]) -> Scalar {
    const BFLOAT: u32 = 0;
    const E5M2: u32 = 4215;
    match *operands {
        [16, BFLOAT] => Scalar::float(16, 7),
        [16, ..] => Scalar::F16,
        [32, ..] => Scalar::F32,
        [8, E5M2] => Scalar::float(8, 2),
        [bits @ 4..=8, ..] => Scalar::float(bits as u8, bits as u8 / 2 - 1),
        _ => Scalar::F64,
    }
}
