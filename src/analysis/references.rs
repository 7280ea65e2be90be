//! Which declarations the functions, and some other declarations, refer to.

use spirv::Op;

use crate::ir::{DebugOp, Flags, Function, Id, IdMap, Location, Module};

pub fn referenced_declarations(
    module: &Module,
    functions: &[Function],
    roots: impl Iterator<Item = Id>,
) -> IdMap<bool> {
    let mut marker = Marker {
        module,
        is_live: IdMap::new(module.extent()),
        work: Vec::new(),
        location: Location::default(),
    };
    for function in functions {
        [function.id, function.debug_definition]
            .iter()
            .chain(&function.params)
            .for_each(|&id| marker.visit(id));
        marker.is_live[function.id] = true;
        function.body().for_each_inst_and_debug(&mut |id| marker.visit(id));
        for construct in function.body().constructs() {
            construct.for_each_param(module, |param| marker.visit(param));
        }
    }
    roots.for_each(|id| marker.need(id));
    while let Some(id) = marker.work.pop() {
        marker.visit(id);
    }
    marker.is_live
}

struct Marker<'a> {
    module: &'a Module,
    is_live: IdMap<bool>,
    work: Vec<Id>,
    location: Location,
}

impl Marker<'_> {
    #[inline(always)]
    fn need(&mut self, id: impl Into<Id>) {
        let id = id.into();
        if self.module[id].is(Flags::GLOBAL) && !self.is_live[id] {
            self.is_live[id] = true;
            self.work.push(id);
        }
    }

    /// Needs what `id` refers to.
    #[inline(always)]
    fn visit(&mut self, id: Id) {
        let module = self.module;
        let inst = &module[id];
        self.need(inst.ty);
        if inst.glsl().is_some() {
            self.need(module.glsl_import);
        }
        let is_debug = inst.is(Flags::DEBUG);
        for &arg in module.args(id) {
            if !is_debug || !is_only_described(module, id, arg) {
                self.need(arg);
            }
        }
        if module.has_annotation_operands() {
            module
                .annotations(id)
                .flat_map(|note| note.ids)
                .for_each(|&operand| self.need(module.resolve(operand)));
        }
        if std::mem::replace(&mut self.location, inst.location) != inst.location {
            let place = module.place(inst.location);
            for marker in [place.line, place.debug_line, place.scope] {
                self.need(module[marker].ty);
                module.args(marker).iter().for_each(|&arg| self.need(arg));
            }
        }
    }
}

/// Whether `operand` may go though the debug instruction `id` names it. A type cannot do without its sizes.
fn is_only_described(module: &Module, id: Id, operand: Id) -> bool {
    module[operand].is_variable()
        || module[operand].op() == Op::Function
        || matches!(module.debug_op(id), Some(DebugOp::DebugGlobalVariable | DebugOp::DebugValue))
            && module.is_open_constant(operand)
}
