//! Ties down the instructions that have an operand which the effects table does not allow for.

use spirv::{Capability, FunctionControl, Op, Scope};

use crate::binary::FIRST_OF_EXTENSIONS;
use crate::ir::known::takes_any_constant;
use crate::ir::{Flags, Id, Module, Shape, Traits, Type};

const HINTS: FunctionControl = FunctionControl::INLINE
    .union(FunctionControl::DONT_INLINE)
    .union(FunctionControl::PURE)
    .union(FunctionControl::CONST);

/// A pinned function is not inlined, and keeps its parameters.
pub fn mark_function(module: &mut Module, function: Id) {
    if module.literals(function)[0] & !HINTS.bits() != 0 {
        module[function].flags |= Flags::PINNED;
    }
}

/// A variable is as volatile as its most volatile member, so it is not turned into values.
pub fn mark_local_variable(module: &mut Module, variable: Id) {
    let inherited = module[module.pointee(variable)].flags & (Flags::VOLATILE | Flags::UNMODELLED);
    if !inherited.is_empty() {
        module[variable].flags |= inherited | Flags::PINNED;
    }
}

/// Looks at the instructions of one function.
pub struct Marker {
    function: Id,
    /// Otherwise only a few opcodes need a look.
    examines_all: bool,
}

impl Marker {
    pub fn new(module: &Module, function: Id) -> Self {
        let examines_all = has_long_vectors(module)
            || !module.alias_scopes.is_empty()
            || module[function].is(Flags::UNMODELLED);
        Self { function, examines_all }
    }

    #[inline(always)]
    pub fn mark(&self, module: &mut Module, id: Id) {
        if self.examines_all || module[id].op() >= Op::GroupNonUniformElect {
            self.examine(module, id);
        }
    }

    fn examine(&self, module: &mut Module, id: Id) {
        module.resolve_args(id);
        let (inst, args) = (module[id], module.owned_args(id));
        let has_scope = (Op::GroupNonUniformElect..=Op::GroupNonUniformQuadSwap).contains(&inst.op())
            || inst.op() == Op::GroupNonUniformRotateKHR;
        if has_scope && module.constant_index(args[0]) != Some(Scope::Subgroup as u32) {
            module[id].flags |= Flags::PINNED | Flags::UNMODELLED;
        }
        // The rules take the operands of an ordinary value to be ordinary too.
        let mixes_vectors = inst.effects().has(Traits::SPECULATE)
            && inst.op() != Op::CompositeExtract
            && module.is_plain(id)
            && args.iter().any(|&arg| module.is_unmodelled_vector(module.resolve_type(module[arg].ty)));
        // The callee would come under the caller's decoration.
        let is_foreign_call = inst.op() == Op::FunctionCall && module[self.function].is(Flags::UNMODELLED);
        if mixes_vectors || is_foreign_call {
            module[id].flags |= Flags::PINNED;
        }
        // An alias scope speaks of one call, and two inlined copies would share it.
        if args.iter().any(|&arg| module[arg].op() == Op::AliasScopeListDeclINTEL) {
            module[self.function].flags |= Flags::PINNED;
        }
        if !takes_any_constant(&inst) {
            let computed = (0..64).zip(args).filter(|&(_, arg)| !module[arg].is(Flags::GLOBAL));
            let positions = computed.fold(0, |positions, (position, _)| positions | 1 << position);
            module.computed_operands.insert(id, positions);
        }
    }
}

fn has_long_vectors(module: &Module) -> bool {
    [Capability::LongVectorEXT, Capability::Vector16, Capability::CooperativeVectorNV]
        .into_iter()
        .any(|capability| module.has_capability(capability))
}

/// Whether the instruction, its type or the type of an operand comes from an extension.
pub fn involves_extension(module: &Module, id: Id) -> bool {
    let is_new_type = |ty: Type| {
        let ty = match module.shape(ty) {
            Shape::Pointer { pointee, .. } => pointee.get().unwrap_or(ty),
            _ => ty,
        };
        module[ty].number() >= FIRST_OF_EXTENSIONS
            || module.is_unmodelled_vector(ty) && has_long_vectors(module)
    };
    module[id].syntax().is_of_extension()
        || module.args(id).iter().chain([&id]).any(|&value| is_new_type(module[value].ty))
}
