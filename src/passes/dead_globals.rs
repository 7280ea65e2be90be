//! Removes the types, constants, variables and strings that nothing refers to.
//!
//! Whatever reflection can see stays, unless the interface is to be trimmed. This runs last, because
//! the module would still hand out the types and constants that it removes.

use spirv::{Decoration, Op, StorageClass};

use super::Context;
use crate::binary::Class;
use crate::ir::known::{Role, Steadiness};
use crate::ir::{DebugOp, Flags, Id, IdMap, Location, Module, Node, Program};
use crate::options::Pass;

pub fn run(program: &mut Program, context: &Context) {
    let module = &program.module;
    let mut marker = Marker {
        module,
        is_live: IdMap::new(module.extent()),
        work: Vec::new(),
        location: Location::default(),
    };
    for function in &program.functions {
        [function.id, function.debug_definition]
            .iter()
            .chain(&function.params)
            .for_each(|&id| marker.visit(id));
        marker.is_live[function.id] = true;
        function.body.for_each_inst(&mut |id| marker.visit(id));
        function.body.for_each_region(&mut |region| {
            let labels = region.constructs().flat_map(|construct| construct.labels());
            labels.flat_map(|label| module.args(label)).for_each(|&param| marker.visit(param));
        });
    }
    let keeps_all = !context.runs(Pass::DeadGlobals);
    let globals = module.globals.iter().filter(|&&id| keeps_all || is_root(module, context, id));
    let sources =
        module.sources.iter().filter(|&&id| module[id].op != Op::String || !module.omits_debug_marks);
    let imports = module
        .imports
        .iter()
        .filter(|&&id| keeps_all && !module.omits_debug_marks || !is_removable_import(module, id));
    globals
        .chain(sources)
        .chain(imports)
        .chain(&module.modes)
        .chain(&module.alias_scopes)
        .for_each(|&id| marker.need(id));
    while let Some(id) = marker.work.pop() {
        marker.visit(id);
    }
    let mut is_live = marker.is_live;
    let module = &mut program.module;
    if module.imports.iter().any(|&import| module[import].is(Flags::DEBUG)) {
        forget_in_debug_information(module, &mut is_live);
        let names_dead =
            |id: Id| module.args(id).iter().any(|&arg| module[arg].is(Flags::GLOBAL) && !is_live[arg]);
        for function in &mut program.functions {
            function.body.for_each_region_mut(&mut |region| {
                region.nodes.retain(
                    |node| !matches!(*node, Node::Inst(id) if node.is_debug(module) && names_dead(id)),
                )
            });
        }
    }
    for &id in module.globals.iter().filter(|&&id| module[id].op == Op::TypeForwardPointer) {
        is_live[id] = is_live[module.arg(id, 0)];
    }
    module.globals.iter().filter(|&&id| !is_live[id]).for_each(|_| context.count(Pass::DeadGlobals));
    for section in [&mut module.globals, &mut module.sources, &mut module.imports] {
        section.retain(|&id| is_live[id]);
    }
    for entry in module.entry_points.clone() {
        let interface = module.owned_args(entry);
        module.retain_args(entry, |position| is_live[interface[position]]);
    }
}

fn is_removable_import(module: &Module, import: Id) -> bool {
    import == module.glsl_import || module[import].is(Flags::DEBUG)
}

fn is_root(module: &Module, context: &Context, id: Id) -> bool {
    let inst = &module[id];
    let trims = context.options.trim_interface;
    match module.storage_class(id).filter(|_| inst.is_variable()) {
        _ if inst.is(Flags::UNMODELLED) => true,
        Some(_) if module[module.pointee(id)].is(Flags::UNMODELLED) => true,
        Some(StorageClass::Workgroup) if shares_storage(module, id) => true,
        Some(StorageClass::Private | StorageClass::Workgroup) => inst.is(Flags::PINNED) && !trims,
        Some(StorageClass::Input) => !trims || acts_by_being_declared(module, id),
        Some(
            StorageClass::Uniform
            | StorageClass::UniformConstant
            | StorageClass::StorageBuffer
            | StorageClass::PushConstant,
        ) => !trims,
        Some(_) => true,
        None if inst.syntax().class == Class::Constant => {
            inst.is(Flags::PINNED) && (!trims || module.built_in(id).is_some())
        }
        None => inst.is_foreign(),
    }
}

/// Workgroup blocks lie on top of each other, so each one's size and initializer count for all.
fn shares_storage(module: &Module, variable: Id) -> bool {
    module[variable].op == Op::UntypedVariableKHR
        || module.is_block(module.without_arrays(module.pointee(variable)))
}

fn acts_by_being_declared(module: &Module, input: Id) -> bool {
    module[input].op != Op::Variable
        || module.interface_annotations(input).filter_map(|note| note.decoration()).any(
            |(kind, parameters)| {
                let built_in = parameters.first().filter(|_| kind == Decoration::BuiltIn as u32);
                Role::of(kind) == Role::Request
                    || built_in.is_some_and(|&it| {
                        matches!(Steadiness::of(it), Steadiness::PerSample | Steadiness::Unmodelled)
                    })
            },
        )
}

struct Marker<'a> {
    module: &'a Module,
    is_live: IdMap<bool>,
    work: Vec<Id>,
    location: Location,
}

impl Marker<'_> {
    #[inline(always)]
    fn need(&mut self, id: Id) {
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
        if inst.glsl.is_some() {
            self.need(module.glsl_import);
        }
        let is_debug = inst.is(Flags::DEBUG);
        module
            .args(id)
            .iter()
            .filter(|&&arg| !is_debug || !is_only_described(module, id, arg))
            .for_each(|&arg| self.need(arg));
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
    let is_open_constant =
        || module[operand].syntax().class == Class::Constant && !module.is_constant(operand);
    module[operand].is_variable()
        || module[operand].op == Op::Function
        || matches!(module.debug_op(id), Some(DebugOp::DebugGlobalVariable | DebugOp::DebugValue))
            && is_open_constant()
}

fn forget_in_debug_information(module: &mut Module, is_live: &mut IdMap<bool>) {
    for position in 0..module.globals.len() {
        let id = module.globals[position];
        for at in 0..if is_live[id] && module[id].is(Flags::DEBUG) { module.args(id).len() } else { 0 } {
            if !is_live[module.arg(id, at)] {
                let none = module.no_debug_information(id);
                (module.args_mut(id)[at], is_live[none]) = (none, true);
            }
        }
    }
}
