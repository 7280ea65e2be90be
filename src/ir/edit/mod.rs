//! The only way in which a pass changes a module.
//!
//! The editor keeps the rules that no pass should have to remember:
//!
//! - A new instruction has the location of the one that it stems from, and is as strict about floats.
//! - A changed instruction loses the decorations that were about its old form.
//! - A replacement has the type of what it replaces, and takes over the marks that must not be lost.
//! - After a pass, [`Editor::finish`] updates every use, and mends the debug information.

mod clone;
mod constants;
mod debug;
mod declarations;
mod flow;
mod lanes;
mod retyping;
mod scopes;
mod specialization;
mod variables;
mod varyings;

use std::ops::Deref;

use bytemuck::TransparentWrapper;
use spirv::Op;

pub use clone::Cloner;

use super::view::Parts;
use super::{Flags, Function, Id, Inst, Module, Node, Opcode, Region, Type, View};
use crate::binary::MAX_INDICES;

/// It reads like the module, but gives no access to its storage.
#[derive(TransparentWrapper)]
#[repr(transparent)]
pub struct Editor(Module);

impl Deref for Editor {
    type Target = Module;

    #[inline(always)]
    fn deref(&self) -> &Module {
        &self.0
    }
}

impl Module {
    #[inline(always)]
    pub fn edit(&mut self) -> &mut Editor {
        Editor::wrap_mut(self)
    }
}

impl Editor {
    /// Every change goes through here, and so outdates what has been analysed.
    #[inline(always)]
    fn raw(&mut self) -> &mut Module {
        self.0.revision += 1;
        &mut self.0
    }

    /// The function's code, to move and remove its nodes.
    pub fn body<'f>(&mut self, function: &'f mut Function) -> &'f mut Region {
        self.raw();
        &mut function.body
    }

    /// Makes an instruction that stands in for part of `origin`. It is for the caller to place it.
    #[inline(always)]
    pub fn build(&mut self, origin: Id, view: View) -> Id {
        let parts = view.parts(self);
        self.build_from(origin, parts)
    }

    fn build_from(&mut self, origin: Id, Parts { opcode, ty, args, literals }: Parts) -> Id {
        let mut inst = Inst::new(Op::Nop, ty).at(self[origin].location);
        inst.set_opcode(opcode);
        if self[origin].ty.is_some() {
            inst.flags = self[origin].flags & Flags::INVARIANT;
        }
        if opcode.glsl().is_some() {
            inst.flags |= self[origin].flags & Flags::NO_CONTRACTION;
            self.import_glsl();
        }
        self.raw().add(inst, &args, &literals)
    }

    /// Builds an instruction, and places it at the end of `nodes`.
    #[inline(always)]
    pub fn append(&mut self, nodes: &mut Vec<Node>, origin: Id, view: View) -> Id {
        let id = self.build(origin, view);
        nodes.push(Node::Inst(id));
        id
    }

    /// A new instruction that is the same as `id`, decorations included.
    pub fn duplicate(&mut self, id: Id) -> Id {
        self.raw().duplicate(id)
    }

    /// The same componentwise operation on another number of components, as strict and as precise as `id`.
    pub fn duplicate_as(&mut self, id: Id, ty: Type, operands: &[Id]) -> Id {
        let copy = self.duplicate(id);
        self.0.set_args(copy, operands);
        self.0[copy].ty = ty;
        if matches!(self.opcode(id), Opcode::FMul | Opcode::VectorTimesScalar) {
            let is_scaling = self.type_of(operands[1]) != ty;
            self.0[copy].set_opcode(if is_scaling { Opcode::VectorTimesScalar } else { Opcode::FMul });
        }
        copy
    }

    /// Turns the instruction into one that computes the same value in another way. Returns false, and
    /// does nothing, if it is that already, its decorations forbid it, or it would pass SPIR-V's limits.
    #[inline(always)]
    pub fn change(&mut self, id: Id, view: View) -> bool {
        let parts = view.parts(self);
        self.change_to(id, parts)
    }

    fn change_to(&mut self, id: Id, Parts { opcode, ty, args, literals }: Parts) -> bool {
        assert!(ty == self[id].ty, "a changed instruction must keep its type");
        let is_unchanged = self[id].opcode == opcode && self.has_operands(id, &args, &literals);
        let is_too_long = opcode != Opcode::CompositeConstruct
            && literals.len().max(args.len().saturating_sub(1)) > MAX_INDICES;
        // A fast-math mode is about this opcode and these operands, and dropping it would bring in the default.
        let has_mode = self[id].is(Flags::FAST_MATH_MODE) && !self.is_pointer(id);
        if is_unchanged || is_too_long || has_mode || self.is_opaque(id) {
            return false;
        }
        if opcode.glsl().is_some() {
            self.import_glsl();
        }
        let inst = &mut self.raw()[id];
        if inst.op != opcode.op() {
            inst.flags -= Flags::NO_CONTRACTION;
        }
        // The new operands may not fit the range that these promise.
        inst.flags -= Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP;
        inst.set_opcode(opcode);
        inst.interleave = 0;
        self.0.set_operands(id, &args, &literals);
        true
    }

    /// For an instruction whose new operands may need more precision than its old ones.
    pub fn use_full_precision(&mut self, id: Id) {
        self.raw()[id].flags -= Flags::RELAXED_PRECISION;
    }

    /// Gives the instruction another operand of the same type wherever `choose` returns one. It gets the
    /// position and the operand.
    #[inline(always)]
    pub fn change_operands(&mut self, id: Id, mut choose: impl FnMut(&mut Self, usize, Id) -> Option<Id>) {
        for position in 0..self.args(id).len() {
            let old = self.arg(id, position);
            if let Some(new) = choose(self, position, old) {
                assert!(self[old].ty == self[new].ty, "a new operand must have the type of the old one");
                self.raw().args_mut(id)[position] = new;
            }
        }
    }

    /// Gives a call the arguments that its callee now takes.
    pub fn set_arguments(&mut self, call: Id, arguments: &[Id]) {
        let args = [&[self.arg(call, 0)], arguments].concat();
        self.raw().set_args(call, &args);
    }

    /// A copy that no pass and no validator looks through.
    pub fn disguise(&mut self, user: Id, value: Id) -> Id {
        let copy = self.build(user, View::Copy { value });
        self.0[copy].flags = self[value].flags & Flags::NON_UNIFORM | Flags::PINNED;
        copy
    }

    /// Turns an instruction without a result into an `OpNop`, which the next sweep removes.
    pub fn erase(&mut self, id: Id) {
        assert!(!self[id].ty.is_some(), "a result must be replaced, not erased");
        self.raw()[id] = Inst::new(Op::Nop, Type::NONE);
    }

    /// Makes every use of `old` a use of `new`, and removes `old`. Both happen when the pass has ended.
    pub fn replace(&mut self, old: Id, new: Id) {
        self.replace_ahead(old, new);
        self.0.has_stale_uses = true;
    }

    /// The same for a walk in program order that calls [`Self::refresh`] on all the code, has not
    /// yet come to any use of `old`, and leaves `old` out. That saves a second walk.
    #[inline]
    pub fn replace_ahead(&mut self, old: Id, new: Id) {
        let new = self.resolve(new);
        assert!(self[old].ty == self[new].ty, "a value must be replaced by one of its own type");
        assert!(self.resolve(old) == old, "a value can be replaced only once");
        if old != new {
            self.pass_on_marks(old, new);
            self.raw().forward(old, new);
        }
    }

    /// Brings the operands up to date with the replacements so far.
    #[inline(always)]
    pub fn refresh(&mut self, id: Id) {
        self.0.resolve_args(id);
    }

    /// For when `new` takes over uses of `old`. Marking a value that had no need of these is harmless.
    #[inline]
    pub fn pass_on_marks(&mut self, old: Id, new: Id) {
        let marks = self[old].flags & (Flags::NON_UNIFORM | Flags::INVARIANT);
        if !marks.is_empty() && !self.is_global(new) {
            self.raw()[new].flags |= marks;
        }
    }

    /// Some compilers mark only an index or a copy as NonUniform, but the mark counts on the access's own
    /// operand. So it is passed on to a pointer or a handle from what that is made of.
    pub fn inherit_non_uniform(&mut self, id: Id) {
        use Opcode::*;
        let is_marked = |&arg: &Id| self[arg].is(Flags::NON_UNIFORM);
        let inherits = match (self[id].opcode, self.args(id)) {
            (AccessChain | InBoundsAccessChain, [base, ..]) => {
                is_marked(base) || self.descriptor_index(id).iter().any(is_marked)
            }
            (Load, [pointer, ..]) => is_marked(pointer) && self[self[id].ty].is(Flags::HANDLE),
            (UntypedAccessChainKHR | UntypedInBoundsAccessChainKHR, [_, base, ..]) => is_marked(base),
            (ImageTexelPointer, [image, ..]) => is_marked(image),
            (SampledImage | Image, handles) => handles.iter().any(is_marked),
            _ => false,
        };
        if inherits {
            self.raw()[id].flags |= Flags::NON_UNIFORM;
        }
    }

    /// Ends a pass over these functions.
    pub fn finish(&mut self, functions: &mut [Function]) {
        let has_stale_uses = std::mem::take(&mut self.0.has_stale_uses);
        // A function that has been moved into its caller has no body.
        for function in functions.iter_mut().filter(|it| it.body.end.is_some()) {
            if has_stale_uses || self.has_debug_nodes {
                self.settle(&mut function.body);
            }
            if self.has_debug_nodes {
                self.mend_debug_nodes(function);
            }
        }
    }

    pub(super) fn settle(&mut self, region: &mut Region) {
        self.refresh(region.entry);
        let mut has_replaced = false;
        for node in &mut region.nodes {
            match node {
                Node::Inst(id) | Node::Debug(id) => {
                    self.refresh(*id);
                    has_replaced |= self.resolve(*id) != *id;
                }
                Node::Construct(construct) => {
                    self.refresh(construct.head);
                    construct.regions.iter_mut().for_each(|inner| self.settle(inner));
                }
            }
        }
        if has_replaced {
            region
                .nodes
                .retain(|node| !matches!(*node, Node::Inst(id) | Node::Debug(id) if self.resolve(id) != id));
        }
        self.refresh(region.end);
        self.raw();
    }
}
