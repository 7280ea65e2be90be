//! Names and decorations.
//!
//! Each instruction heads an immutable linked list, which its copies share.

use spirv::{Decoration, Op};

use super::inst::Span;
use super::{Id, Literals, Module, Type};

/// One more than the position of the first annotation; 0 is the empty list.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct AnnotationList(u32);

impl AnnotationList {
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

#[derive(Clone, Copy)]
pub(super) struct Annotation {
    op: Op,
    operands: Span,
    next: AnnotationList,
}

/// An `OpName`, `OpDecorate` or one of their kin, without its target. Literals come before ids.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct AnnotationView<'a> {
    pub op: Op,
    pub literals: &'a [u32],
    pub ids: &'a [Id],
}

impl<'a> AnnotationView<'a> {
    pub fn is_name(&self) -> bool {
        matches!(self.op, Op::Name | Op::MemberName)
    }

    pub fn member(&self) -> Option<u32> {
        matches!(
            self.op,
            Op::MemberName | Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT
        )
        .then(|| self.literals[0])
    }

    /// The number of the decoration and its literal parameters. `None` for a name.
    pub fn decoration(&self) -> Option<(u32, &'a [u32])> {
        let (&kind, parameters) = self.literals[usize::from(self.member().is_some())..].split_first()?;
        (!self.is_name()).then_some((kind, parameters))
    }

    /// The literal parameters, if this is that decoration, on the target or on a member.
    pub fn parameters_of(&self, decoration: Decoration) -> Option<&'a [u32]> {
        self.decoration().filter(|&(kind, _)| kind == decoration as u32).map(|(_, parameters)| parameters)
    }
}

impl Module {
    /// Puts an annotation in front of those that `target` has.
    #[inline]
    pub fn annotate(&mut self, target: Id, op: Op, ids: &[Id], literals: &[u32]) {
        let operands = self.store(ids, literals);
        self.annotate_with(target, op, operands);
    }

    #[inline(always)]
    pub fn annotate_with(&mut self, target: Id, op: Op, operands: Span) {
        self.has_annotation_operands |= operands.ids != 0;
        self.annotations.push(Annotation { op, operands, next: self[target].annotations });
        self[target].annotations = AnnotationList(self.annotations.len() as u32);
    }

    #[inline]
    pub fn annotations<Key: Into<Id>>(&self, target: Key) -> impl Iterator<Item = AnnotationView<'_>> {
        let mut list = self[target].annotations;
        std::iter::from_fn(move || {
            let Annotation { op, operands, next } = self.annotations[list.0.checked_sub(1)? as usize];
            list = next;
            Some(AnnotationView { op, literals: self.span_literals(operands), ids: self.span_ids(operands) })
        })
    }

    /// Whether any annotation refers to an id other than its target.
    pub fn has_annotation_operands(&self) -> bool {
        self.has_annotation_operands
    }

    /// Whether the target itself, not one of its members, has the decoration.
    pub fn is_decorated(&self, target: impl Into<Id>, decoration: Decoration) -> bool {
        self.annotations(target)
            .any(|note| note.member().is_none() && note.parameters_of(decoration).is_some())
    }

    /// The annotations of a variable and of the block that it holds.
    pub fn interface_annotations(&self, variable: Id) -> impl Iterator<Item = AnnotationView<'_>> {
        self.annotations(variable).chain(self.annotations(self.without_arrays(self.pointee(variable))))
    }

    pub fn is_block(&self, ty: Type) -> bool {
        self.is_decorated(ty, Decoration::Block) || self.is_decorated(ty, Decoration::BufferBlock)
    }

    pub fn remove_decoration(&mut self, target: Id, decoration: Decoration) {
        self.edit_annotations(target, |note| {
            note.parameters_of(decoration).is_none().then(|| note.literals.into())
        });
    }

    pub fn built_in(&self, target: Id) -> Option<spirv::BuiltIn> {
        spirv::BuiltIn::from_u32(self.decoration_value(target, Decoration::BuiltIn)?)
    }

    /// The first parameter of a decoration, on the target or on a member.
    pub fn decoration_value(&self, target: Id, decoration: Decoration) -> Option<u32> {
        self.annotations(target).find_map(|note| note.parameters_of(decoration)?.first().copied())
    }

    pub fn has_same_decorations(&self, a: Id, b: Id) -> bool {
        let decorations = |id| self.annotations(id).filter(|note| !note.is_name());
        self[a].annotations == self[b].annotations || decorations(a).eq(decorations(b))
    }

    /// Gives each annotation the literals that `edit` returns, and drops it on `None`.
    pub fn edit_annotations(&mut self, target: Id, edit: impl Fn(AnnotationView) -> Option<Literals>) {
        let edited: Vec<_> = self
            .annotations(target)
            .filter_map(|note| Some((note.op, note.ids.to_vec(), edit(note)?)))
            .collect();
        self[target].annotations = AnnotationList::default();
        for (op, ids, literals) in edited.into_iter().rev() {
            self.annotate(target, op, &ids, &literals);
        }
    }
}
