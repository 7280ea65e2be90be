//! Questions about types.

use spirv::{Capability, Op, StorageClass};

use super::known::Storage;
use super::{Flags, Id, Inst, Marks, Module, Type};
use crate::binary::Class;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Number {
    Bool,
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Scalar {
    pub number: Number,
    pub width: u32,
}

impl Scalar {
    pub fn is_integer(self) -> bool {
        matches!(self.number, Number::Unsigned | Number::Signed)
    }

    /// All bits set.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }

    pub fn sign_bit(self) -> u64 {
        1 << (self.width - 1)
    }

    pub fn sign_extend(self, bits: u64) -> i64 {
        (bits << (64 - self.width)) as i64 >> (64 - self.width)
    }

    /// The value of a float of this width, which an `f64` holds exactly.
    pub fn float_value(self, bits: u64) -> f64 {
        match self.width {
            16 => half::f16::from_bits(bits as u16).to_f64(),
            32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// The nearest float of this width.
    pub fn float_bits(self, value: f64) -> u64 {
        match self.width {
            // The portable conversion, so that the result does not depend on the processor.
            16 => half::f16::from_f32_const(round_to_odd(value)).to_bits().into(),
            32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }
}

/// Cuts a value short, and sets the last bit if anything was lost. The result is then never taken for
/// a tie that the value was not, so rounding it to a narrower float rounds the value itself.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) == value || value.is_nan() {
        return nearest;
    }
    let overshoots = f64::from(nearest).abs() > value.abs();
    f32::from_bits((nearest.to_bits() - u32::from(overshoots)) | 1)
}

/// A type, as far as the passes model it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Scalar(Scalar),
    Vector {
        component: Type,
        count: u32,
    },
    Matrix {
        column: Type,
        count: u32,
    },
    /// `count` is `None` if the length is set by specialization or at run time.
    Array {
        element: Type,
        count: Option<u32>,
    },
    Struct,
    /// The pointee of an untyped pointer is [`Type::NONE`].
    Pointer {
        class: StorageClass,
        pointee: Type,
    },
    /// An image, a sampler, or both.
    Handle,
    Other,
}

/// What is asked of a type most often, worked out when it is declared.
#[derive(Clone, Copy, Default)]
pub(super) struct Form {
    /// Of a scalar or of a vector's components, if they are modelled.
    number: Option<Number>,
    width: u8,
    /// 0 unless the type is a vector.
    length: u8,
}

impl Form {
    #[inline(always)]
    fn scalar(self) -> Option<Scalar> {
        Some(Scalar { number: self.number?, width: self.width.into() })
    }
}

impl Module {
    pub(super) fn form_of(&self, ty: Type) -> Form {
        let scalar = |number, width| Form { number: Some(number), width: width as u8, length: 0 };
        match (self[ty].op, self.args(ty), self.literals(ty)) {
            (Op::TypeBool, ..) => scalar(Number::Bool, 1),
            (Op::TypeInt, _, &[width @ (8 | 16 | 32 | 64), signed]) => {
                scalar(if signed == 0 { Number::Unsigned } else { Number::Signed }, width)
            }
            // A second literal names an encoding other than IEEE 754.
            (Op::TypeFloat, _, &[width @ (16 | 32 | 64)]) => scalar(Number::Float, width),
            (Op::TypeVector, &[component], &[length @ 2..=4]) => {
                let Form { number, width, length: inner } = self[component].form;
                Form { number: number.filter(|_| inner == 0), width, length: length as u8 }
            }
            _ => Form::default(),
        }
    }

    #[inline(always)]
    pub fn shape(&self, ty: Type) -> Shape {
        let Inst { op, form, .. } = self[ty];
        match op {
            Op::TypeBool | Op::TypeInt | Op::TypeFloat => form.scalar().map_or(Shape::Other, Shape::Scalar),
            Op::TypeVector if form.length != 0 => {
                Shape::Vector { component: self.parts(ty)[0], count: form.length.into() }
            }
            Op::TypeMatrix if (2..=4).contains(&self.literals(ty)[0]) => {
                Shape::Matrix { column: self.parts(ty)[0], count: self.literals(ty)[0] }
            }
            Op::TypeArray => {
                Shape::Array { element: self.parts(ty)[0], count: self.constant_index(self.arg(ty, 1)) }
            }
            Op::TypeRuntimeArray => Shape::Array { element: self.parts(ty)[0], count: None },
            Op::TypeStruct => Shape::Struct,
            Op::TypePointer | Op::TypeUntypedPointerKHR => Shape::Pointer {
                class: StorageClass::from_u32(self.literals(ty)[0]).unwrap_or(StorageClass::Generic),
                pointee: self.parts(ty).first().copied().unwrap_or_default(),
            },
            Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage => Shape::Handle,
            _ => Shape::Other,
        }
    }

    /// The operands of a type, taken as types. An array's second is its length, which is none.
    #[inline(always)]
    fn parts(&self, ty: Type) -> &[Type] {
        bytemuck::cast_slice(self.args(ty))
    }

    /// The members of a struct. Any other type has none.
    pub fn members(&self, ty: Type) -> &[Type] {
        if self[ty].op == Op::TypeStruct { self.parts(ty) } else { &[] }
    }

    /// The types that the declaration of a type names.
    pub fn inner_types(&self, ty: Type) -> impl Iterator<Item = Type> {
        self.args(ty).iter().filter_map(|&part| self.as_type(part))
    }

    pub fn as_type(&self, id: Id) -> Option<Type> {
        self[id].is(Flags::TYPE).then_some(Type(id))
    }

    /// The type of a value, or the one that a function returns.
    #[inline(always)]
    pub fn type_of(&self, value: Id) -> Type {
        self[value].ty
    }

    /// The type that a path of indices leads to. An index into an array of open length is taken on trust.
    pub fn type_at(&self, ty: Type, path: &[u32]) -> Option<Type> {
        path.iter().try_fold(ty, |ty, &index| match self.shape(ty) {
            Shape::Array { element, count: None } => Some(element),
            _ => self.member_type(ty, index),
        })
    }

    /// The same, if each member on the way is known to exist.
    #[inline]
    pub fn type_within(&self, ty: Type, path: &[u32]) -> Option<Type> {
        path.iter().try_fold(ty, |ty, &index| self.member_type(ty, index))
    }

    pub fn is_void(&self, ty: Type) -> bool {
        self[ty].op == Op::TypeVoid
    }

    pub fn is_sized_array(&self, ty: Type) -> bool {
        self[ty].op == Op::TypeArray
    }

    /// Whether its values may be undefined, taken apart and passed through a phi.
    #[inline(always)]
    pub fn is_plain_type(&self, ty: Type) -> bool {
        self[ty].is(Flags::PLAIN)
    }

    /// Whether a device address is anywhere inside it. A variable then needs an aliasing decoration.
    pub fn holds_address(&self, ty: Type) -> bool {
        self[ty].is(Flags::HAS_ADDRESS)
    }

    /// Whether a volatile or coherent member is anywhere inside it.
    pub fn holds_volatile(&self, ty: Type) -> bool {
        self[ty].is(Flags::VOLATILE)
    }

    /// The types that must have a null constant for this one to have one. `None` if it never has.
    #[rustfmt::skip]
    pub fn null_parts(&self, ty: Type) -> Option<&[Type]> {
        use Op::*;
        let has = |capability| self.has_capability(capability);
        match (self[ty].op, self.shape(ty)) {
            (TypeBool | TypeInt | TypeFloat, _) => Some(&[]),
            (TypeVector | TypeVectorIdEXT | TypeMatrix | TypeArray | TypeCooperativeMatrixKHR
            | TypeCooperativeMatrixNV, _) => Some(&self.parts(ty)[..1]),
            (TypeStruct, _) => Some(self.parts(ty)),
            (_, Shape::Pointer { class: StorageClass::StorageBuffer | StorageClass::Workgroup, .. })
                if has(spirv::Capability::VariablePointers) => Some(&[]),
            (_, Shape::Pointer { class: StorageClass::StorageBuffer, .. })
                if has(spirv::Capability::VariablePointersStorageBuffer) => Some(&[]),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn shape_of(&self, value: Id) -> Shape {
        self.shape(self[value].ty)
    }

    /// The scalar and the component count of a scalar or vector type.
    #[inline]
    pub fn numeric(&self, ty: Type) -> Option<(Scalar, usize)> {
        let form = self[ty].form;
        Some((form.scalar()?, form.length.max(1).into()))
    }

    #[inline]
    pub fn numeric_of(&self, value: Id) -> Option<(Scalar, usize)> {
        self.numeric(self[value].ty)
    }

    /// How many components the value has, if it is a vector.
    #[inline]
    pub fn vector_length(&self, value: Id) -> Option<u32> {
        Some(self[self[value].ty].form.length.into()).filter(|&length| length != 0)
    }

    /// The storage class and the pointee type of a pointer value.
    #[inline(always)]
    pub fn pointer(&self, value: Id) -> Option<(StorageClass, Type)> {
        match self.is_pointer(value).then(|| self.shape_of(value))? {
            Shape::Pointer { class, pointee } => Some((class, pointee)),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn is_pointer(&self, value: Id) -> bool {
        matches!(self[self[value].ty].op, Op::TypePointer | Op::TypeUntypedPointerKHR)
    }

    pub fn storage_class(&self, value: Id) -> Option<StorageClass> {
        Some(self.pointer(value)?.0)
    }

    #[inline]
    pub fn pointee(&self, value: Id) -> Type {
        let ty = self[value].ty;
        if self[ty].op == Op::TypePointer { self.parts(ty)[0] } else { Type::NONE }
    }

    /// How many members a composite has, if that is fixed.
    #[inline]
    pub fn member_count(&self, ty: Type) -> Option<u32> {
        match self.shape(ty) {
            Shape::Vector { count, .. } | Shape::Matrix { count, .. } => Some(count),
            Shape::Array { count, .. } => count,
            Shape::Struct => Some(self.args(ty).len() as u32),
            _ => None,
        }
    }

    /// The type of a member that is known to exist.
    #[inline]
    pub fn member_type(&self, ty: Type, index: u32) -> Option<Type> {
        let position = if self[ty].op == Op::TypeStruct { index as usize } else { 0 };
        (index < self.member_count(ty)?).then(|| self.parts(ty)[position])
    }

    /// The type that an access chain's `index` selects.
    #[inline]
    pub fn indexed_type(&self, ty: Type, index: Id) -> Option<Type> {
        match self.shape(ty) {
            Shape::Struct => self.member_type(ty, self.constant_index(index)?),
            Shape::Vector { .. } | Shape::Matrix { .. } | Shape::Array { .. } => Some(self.parts(ty)[0]),
            _ => None,
        }
    }

    pub fn without_arrays(&self, mut ty: Type) -> Type {
        while let Shape::Array { element, .. } = self.shape(ty) {
            ty = element;
        }
        ty
    }

    /// Whether the value may be undefined, taken apart and passed through a phi.
    #[inline(always)]
    pub fn is_plain(&self, value: Id) -> bool {
        self[self[value].ty].is(Flags::PLAIN)
    }

    /// Whether the value is an image, a sampler, an acceleration structure or a tensor.
    pub fn is_handle(&self, value: Id) -> bool {
        self[self[value].ty].is(Flags::HANDLE)
    }

    /// Whether the value is a handle that SPIR-V wants made in each block that uses it.
    #[inline(always)]
    pub fn is_rebuilt_handle(&self, value: Id) -> bool {
        self[self[value].ty].is(Flags::HANDLE) && self.must_stay_in_block(value)
    }

    fn must_stay_in_block(&self, handle: Id) -> bool {
        match self[handle].op {
            // An acceleration structure is bound to its block only if it comes out of an array.
            Op::Load => {
                self.loads_descriptor(handle)
                    && (self[self[handle].ty].op != Op::TypeAccelerationStructureKHR
                        || self[self.arg(handle, 0)].op != Op::Variable)
            }
            _ => self[handle].opcode.is(Marks::BOUND_TO_BLOCK),
        }
    }

    pub fn loads_descriptor(&self, id: Id) -> bool {
        self[id].op == Op::Load
            && self[self[id].ty].is(Flags::HANDLE)
            && self.storage_class(self.arg(id, 0)).map(Storage::of) == Some(Storage::Descriptors)
    }

    /// Whether the type is a vector that only an extension allows: a long one, or one sized by a constant.
    pub fn is_unmodelled_vector(&self, ty: Type) -> bool {
        self[ty].op == Op::TypeVectorIdEXT || self[ty].op == Op::TypeVector && self[ty].form.length == 0
    }

    /// What a new declaration's parts imply about it, if it is a type.
    pub(super) fn type_flags(&self, ty: Type) -> Flags {
        if self[ty].syntax().class != Class::Type {
            return Flags::empty();
        }
        let inherited =
            Flags::VOLATILE | Flags::UNMODELLED | Flags::STORAGE_ONLY | Flags::HAS_ADDRESS | Flags::ROOTED;
        let from_parts = |parts: &[Type]| {
            parts.iter().fold(Flags::PLAIN, |flags, &part| {
                // A forward pointer's own flags are not set yet.
                let part = self[part].flags | self.address_flags(part);
                flags & (part | inherited) | part & inherited
            })
        };
        let storage_only_unless =
            |capability| if self.has_capability(capability) { Flags::PLAIN } else { Flags::STORAGE_ONLY };
        let derived = match self.shape(ty) {
            Shape::Scalar(Scalar { number: Number::Float, width: 16 }) => {
                storage_only_unless(Capability::Float16)
            }
            Shape::Scalar(Scalar { width: 16, .. }) => storage_only_unless(Capability::Int16),
            Shape::Scalar(Scalar { width: 8, .. }) => storage_only_unless(Capability::Int8),
            Shape::Scalar(_) => Flags::PLAIN,
            Shape::Array { element, .. } if self[ty].op == Op::TypeRuntimeArray => {
                from_parts(&[element]) - Flags::PLAIN
            }
            Shape::Vector { .. } | Shape::Matrix { .. } | Shape::Array { .. } => {
                from_parts(&self.parts(ty)[..1])
            }
            Shape::Struct => from_parts(self.parts(ty)),
            Shape::Pointer { .. } => self.address_flags(ty),
            Shape::Handle => Flags::HANDLE,
            Shape::Other if matches!(self[ty].op, Op::TypeAccelerationStructureKHR | Op::TypeTensorARM) => {
                Flags::HANDLE
            }
            Shape::Other => Flags::empty(),
        };
        Flags::TYPE
            | derived
            | if self.is_unlegalized { self.rooted_flags(ty, derived) } else { Flags::empty() }
    }

    fn address_flags(&self, ty: Type) -> Flags {
        match self.shape(ty) {
            Shape::Pointer { class: StorageClass::PhysicalStorageBuffer, .. } => {
                Flags::PLAIN | Flags::HAS_ADDRESS
            }
            _ => Flags::empty(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tie_between_two_halves_and_its_neighbours_round_correctly() {
        let half = Scalar { number: Number::Float, width: 16 };
        for below in 0..0x7bff {
            let tie = (half.float_value(below) + half.float_value(below + 1)) / 2.0;
            assert_eq!(half.float_bits(tie), below + below % 2);
            assert_eq!(half.float_bits(tie.next_down()), below);
            assert_eq!(half.float_bits(-tie.next_up()), (below + 1) | half.sign_bit());
        }
        assert_eq!(half.float_bits(1e300), 0x7c00);
        assert_eq!(half.float_bits(1e-300), 0);
    }
}
