//! Checks the instructions that build composites and take them apart.

use spirv::Op;

use super::definition::{Definition, Kind, Marks};
use super::rule::Rule;
use super::walk::{Inst, Walk};
use crate::binary::MAX_INDICES;

impl Walk<'_> {
    /// For `OpCompositeConstruct` and the composite constants.
    pub fn parts(&self, inst: &Inst) {
        let ty = self.get(inst.ty);
        let parts = || inst.operands.iter().map(|&part| self.get(part));
        let (fits, count) = match (ty.op, self.index.operands(ty)) {
            _ if ty.shape.kind == Kind::Exotic => return,
            (Op::TypeVector, _) => {
                let joins_vectors = inst.op == Op::CompositeConstruct;
                let (mut fits, mut count) = (true, 0);
                for part in parts() {
                    fits &= same_components(part, ty) && (joins_vectors || part.shape.count == 1);
                    count += usize::from(part.shape.count);
                }
                (fits, count)
            }
            (Op::TypeStruct, members) => {
                parts()
                    .filter(|part| part.shape.kind == Kind::Pointer)
                    .for_each(|part| self.no_logical_pointer(inst, part.ty));
                (parts().zip(members).all(|(part, &member)| part.ty == member), inst.operands.len())
            }
            // An open length leaves the parts unchecked in spirv-val, too.
            (Op::TypeArray, _) if self.length(ty).is_none() => return,
            (Op::TypeArray | Op::TypeMatrix, &[element, _]) => {
                self.no_logical_pointer(inst, element);
                (parts().all(|part| part.ty == element), inst.operands.len())
            }
            _ => (false, 0),
        };
        self.require(fits, Rule::Types, inst);
        self.require(!fits || self.length(ty) == Some(count as i128), Rule::Extent, inst);
    }

    /// `None` if it depends on a specialization constant.
    #[inline(always)]
    fn length(&self, ty: &Definition) -> Option<i128> {
        match ty.op {
            Op::TypeVector | Op::TypeMatrix => Some(ty.head[1].into()),
            Op::TypeArray => self.index.integer(self.get(ty.head[1])),
            Op::TypeStruct => Some(self.index.operands(ty).len() as i128),
            _ => None,
        }
    }

    #[inline]
    pub fn extract(&self, inst: &Inst, whole: u32, indices: &[u32]) {
        self.reach(inst, self.get(whole).ty, indices, inst.ty);
    }

    pub fn insert(&self, inst: &Inst, part: u32, whole: u32, indices: &[u32]) {
        self.require(self.get(whole).ty == inst.ty, Rule::Types, inst);
        self.reach(inst, inst.ty, indices, self.get(part).ty);
    }

    /// The indices must lead from `ty` to `part`.
    #[inline(always)]
    fn reach(&self, inst: &Inst, mut ty: u32, indices: &[u32], part: u32) {
        self.require(indices.len() <= MAX_INDICES, Rule::Indices, inst);
        for &index in indices {
            let whole = self.get(ty);
            ty = match whole.op {
                Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray => whole.head[0],
                Op::TypeStruct => self.index.operands(whole).get(index as usize).copied().unwrap_or(0),
                _ => return self.require(whole.shape.kind == Kind::Exotic, Rule::Types, inst),
            };
            if self.length(whole).is_some_and(|length| length <= index.into()) {
                return self.require(false, Rule::Extent, inst);
            }
        }
        self.require(ty == part && !indices.is_empty(), Rule::Types, inst);
        if self.get(part).shape.kind == Kind::Pointer {
            self.no_logical_pointer(inst, part);
        }
    }

    pub fn shuffle(&self, inst: &Inst, vectors: [u32; 2], picks: &[u32]) {
        let (ty, sources) = (self.get(inst.ty), vectors.map(|id| self.get(id)));
        let available = u32::from(sources[0].shape.count) + u32::from(sources[1].shape.count);
        let fits = usize::from(ty.shape.count) == picks.len()
            && picks.len() > 1
            && sources.iter().all(|source| source.shape.count > 1 && same_components(source, ty))
            && picks.iter().all(|&pick| pick < available || pick == u32::MAX);
        self.require(fits || self.is_exotic(inst, &vectors), Rule::Types, inst);
    }
}

/// Scalar types are unique, so the same kind, width and sign mean the same type.
#[inline]
pub fn same_components(a: &Definition, b: &Definition) -> bool {
    a.shape.component() == b.shape.component() && a.is(Marks::SIGNED) == b.is(Marks::SIGNED)
}
