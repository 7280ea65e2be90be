//! The scalars of a buffer or a push-constant block, with their offsets and names.

use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use spirv::{Decoration, Op};

use super::usage::Usage;
use crate::verify::cells::{Cell, Scalar};
use crate::verify::module::Module;

const MAX_BLOCK_BYTES: usize = 16 << 20;
/// A runtime array gets this many elements, or fewer if they are large.
const RUNTIME_ELEMENTS: usize = 4096;
const RUNTIME_BYTES: usize = 256 << 10;
const COPIES: usize = 4;

/// What kind of value suits a field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    Diagonal,
    OffDiagonal,
    Flags(u32),
    FloatBits,
    PackedFloats,
    /// The addresses of one block take turns through a few copies of what they lead to.
    Address {
        pointee: u32,
        copy: usize,
    },
}

/// One step of a field's name, linked to the steps before it.
struct Path {
    outer: Option<Rc<Path>>,
    step: String,
}

#[derive(Clone)]
pub struct Field {
    pub cell: Cell,
    pub role: Role,
    path: Option<Rc<Path>>,
    index: Option<usize>,
}

impl Field {
    pub fn name(&self) -> String {
        let steps: Vec<&str> = std::iter::successors(self.path.as_deref(), |path| path.outer.as_deref())
            .map(|path| &path.step[..])
            .collect();
        let name: String = steps.into_iter().rev().collect();
        format!(
            "{}{}",
            name.trim_start_matches('.'),
            self.index.map_or(String::new(), |index| format!("[{index}]"))
        )
    }
}

#[derive(Clone, Default)]
pub struct Block {
    pub fields: Vec<Field>,
    /// A multiple of 16.
    pub size: usize,
}

impl Block {
    pub fn new(module: &Module, usage: &Usage, ty: u32) -> Result<Self> {
        let mut walker = Walker { module, usage, fields: Vec::new(), addresses: 0 };
        walker.walk(ty, Place { offset: 0, member: (0, 0), path: None, index: None })?;
        let end = walker
            .fields
            .iter()
            .map(|field| (field.cell.bit_offset + field.cell.scalar.bits as usize) / 8)
            .max();
        Ok(Self { fields: walker.fields, size: end.unwrap_or(1).next_multiple_of(16) })
    }

    /// The fields, and a word for each gap, which another view of the buffer may write.
    pub fn with_gaps(&self) -> Vec<Field> {
        let mut is_covered = vec![false; self.size / 4];
        for Cell { bit_offset, scalar } in self.fields.iter().map(|field| field.cell) {
            is_covered[bit_offset / 32..(bit_offset + scalar.bits as usize).div_ceil(32)].fill(true);
        }
        let path = Some(Rc::new(Path { outer: None, step: "undeclared word ".into() }));
        let gap = |word| Field {
            cell: Cell { bit_offset: word * 32, scalar: Scalar::U32 },
            role: Role::Plain,
            path: path.clone(),
            index: Some(word),
        };
        self.fields
            .iter()
            .cloned()
            .chain((0..is_covered.len()).filter(|&word| !is_covered[word]).map(gap))
            .collect()
    }
}

#[derive(Clone)]
struct Place {
    offset: usize,
    /// The innermost struct member, which holds the layout of matrices.
    member: (u32, u32),
    path: Option<Rc<Path>>,
    /// A last step that is not yet in `path`.
    index: Option<usize>,
}

impl Place {
    fn step(&self, step: String) -> Self {
        let index = self.index.map_or(String::new(), |index| format!("[{index}]"));
        Self {
            path: Some(Rc::new(Path { outer: self.path.clone(), step: index + &step })),
            index: None,
            ..*self
        }
    }

    fn elements(&self, count: usize, stride: usize) -> impl Iterator<Item = Self> + use<> {
        let base = self.step(String::new());
        (0..count).map(move |index| Self {
            offset: base.offset + index * stride,
            index: Some(index),
            ..base.clone()
        })
    }
}

struct Walker<'a> {
    module: &'a Module,
    usage: &'a Usage,
    fields: Vec<Field>,
    addresses: usize,
}

impl Walker<'_> {
    fn walk(&mut self, ty: u32, place: Place) -> Result<()> {
        ensure!(place.offset < MAX_BLOCK_BYTES, "a buffer is larger than {MAX_BLOCK_BYTES} bytes");
        let module = self.module;
        let stride = || {
            module
                .decoration(ty, None, Decoration::ArrayStride)
                .filter(|&it| it > 0)
                .context("an array has no stride")
        };
        let (element, count, stride) = match (module.get(ty).op, &module.get(ty).operands[..]) {
            (Op::TypeStruct, members) => {
                return (0..).zip(members).try_for_each(|(index, &member)| {
                    let offset = module
                        .decoration(ty, Some(index), Decoration::Offset)
                        .context("a member has no offset")?;
                    let name =
                        module.name(ty, Some(index)).map_or(format!(".{index}"), |name| format!(".{name}"));
                    self.walk(
                        member,
                        Place {
                            offset: place.offset + offset as usize,
                            member: (ty, index),
                            ..place.step(name)
                        },
                    )
                });
            }
            (Op::TypePointer, &[_, pointee]) => {
                self.addresses += 1;
                self.push(
                    Scalar { bits: 64, ..Scalar::U32 },
                    Role::Address { pointee, copy: self.addresses % COPIES },
                    place,
                );
                return Ok(());
            }
            (Op::TypeMatrix, &[column, count]) => return self.matrix(column, count as usize, &place),
            (Op::TypeArray, &[element, length]) => {
                (element, module.integer(length).context("an array's length is unknown")?, stride()?)
            }
            (Op::TypeRuntimeArray, &[element]) => {
                (element, (RUNTIME_BYTES / stride()? as usize).clamp(32, RUNTIME_ELEMENTS) as u32, stride()?)
            }
            (Op::TypeVector, &[component, count]) => (component, count, self.scalar(component)?.bits / 8),
            _ => {
                let (scalar, hint) = (self.scalar(ty)?, self.usage.member_hint(place.member));
                let role = match hint.flag_bits {
                    _ if !scalar.is_integer() || scalar.bits != 32 => Role::Plain,
                    _ if hint.holds_float => Role::FloatBits,
                    _ if hint.holds_packed => Role::PackedFloats,
                    bits => Role::Flags(bits),
                };
                self.push(scalar, role, place);
                return Ok(());
            }
        };
        place.elements(count as usize, stride as usize).try_for_each(|place| self.walk(element, place))
    }

    fn scalar(&self, ty: u32) -> Result<Scalar> {
        self.module.scalar(ty).with_context(|| format!("a buffer holds an Op{:?}", self.module.get(ty).op))
    }

    fn matrix(&mut self, column: u32, columns: usize, place: &Place) -> Result<()> {
        let &[component, rows] = &self.module.get(column).operands[..] else {
            anyhow::bail!("a matrix has no columns")
        };
        let scalar = self.scalar(component)?;
        let decoration =
            |decoration| self.module.decoration(place.member.0, Some(place.member.1), decoration);
        let mut strides =
            [decoration(Decoration::MatrixStride).context("a matrix has no stride")?, scalar.bits / 8];
        strides.rotate_left(usize::from(decoration(Decoration::RowMajor).is_some()));
        for column in place.elements(columns, strides[0] as usize) {
            for cell in column.elements(rows as usize, strides[1] as usize) {
                self.push(
                    scalar,
                    if cell.index == column.index { Role::Diagonal } else { Role::OffDiagonal },
                    cell,
                );
            }
        }
        Ok(())
    }

    fn push(&mut self, scalar: Scalar, role: Role, Place { offset, path, index, .. }: Place) {
        self.fields.push(Field { cell: Cell { bit_offset: offset * 8, scalar }, role, path, index });
    }
}
