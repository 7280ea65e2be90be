//! Multiplies a vector by each matrix of a product in turn.
//!
//! ```text
//! (A * B) * v              =>     A * (B * v)
//! m = A * B; v * m         =>     (v * A) * B
//! ```
//!
//! The result differs in its last bits and may feed a position, which a depth pass and a colour pass must compute
//! alike. What the other passes make of an expression depends on the rest of the shader: a loop is unrolled, a call is
//! inlined, a twin is found. So this pass runs once, on the code as the compiler wrote it, and asks about nothing but
//! the expression and the writes to the variable that holds its product.

use rustc_hash::FxHashMap;
use spirv::StorageClass;

use super::Context;
use crate::analysis::root_of;
use crate::ir::{Editor, Function, Id, Ids, Kind, Marks, Module, Node, Opcode, Region, View};
use crate::options::Pass;

/// A product that is squared again and again would otherwise spell out ever more of them.
const MAX_FACTORS: usize = 16;

pub fn run(edit: &mut Editor, function: &mut Function, context: &Context) {
    if context.facts.controls_floats || !function.body().any_inst(|id| is_transform(edit, id)) {
        return;
    }
    let mut finder = Finder { module: edit, held: Default::default(), loaded: Default::default(), stores: 0 };
    // In raw HLSL, memory may hold a pointer to a local variable, so that a write to it cannot be seen.
    if !edit.is_unlegalized {
        finder.region(function.body(), 0);
    }
    let loaded = finder.loaded;
    edit.body(function).for_each_region_mut(&mut |region| {
        let mut added = Vec::new();
        for (position, id) in region.insts() {
            if let Some(steps) = regroup(edit, &loaded, id) {
                context.count(Pass::RegroupMatrices);
                added.extend(steps.into_iter().map(|it| (position, it)));
            }
        }
        region.insert_all(added);
    });
}

fn is_transform(module: &Module, id: Id) -> bool {
    module.opcode(id).is(Marks::TRANSFORMS) && !module.is_precise(id) && !module.is_opaque(id)
}

/// Finds the loads of local variables that certainly give a product.
struct Finder<'a> {
    module: &'a Module,
    /// For each variable that now holds a product: that, and the number of the store.
    held: FxHashMap<Id, (Id, usize)>,
    /// The product of each such load.
    loaded: FxHashMap<Id, Id>,
    stores: usize,
}

impl Finder<'_> {
    /// Only the stores from number `first_store` on count. Earlier ones stand before the loop that this region is in.
    fn region(&mut self, region: &Region, first_store: usize) {
        let mut stored = Vec::new();
        for node in &region.nodes {
            if let Node::Inst(id) = *node {
                stored.extend(self.inst(id, first_store));
            } else if let Some(construct) = node.construct() {
                let first_store = if construct.kind == Kind::Loop { self.stores } else { first_store };
                construct.regions.iter().for_each(|it| self.region(it, first_store));
            }
        }
        // The code after the region can be reached without it.
        stored.iter().for_each(|variable| _ = self.held.remove(variable));
    }

    /// Returns the variable that it stores a product to.
    fn inst(&mut self, id: Id, first_store: usize) -> Option<Id> {
        let module = self.module;
        let is_local =
            |&it: &Id| module.is_pointer(it) && module.storage_class(it) == Some(StorageClass::Function);
        match module.view(id) {
            View::Chain { .. } => {}
            View::Load { pointer } => {
                let &(product, _) = self.held.get(&pointer).filter(|it| it.1 >= first_store)?;
                self.loaded.extend((module.type_of(id) == module.type_of(product)).then_some((id, product)));
            }
            View::Store { pointer, value }
                if is_local(&pointer)
                    && module.is_variable(pointer)
                    && !module.is_opaque(pointer)
                    && halves(module, &self.loaded, value).is_some() =>
            {
                self.held.insert(pointer, (*self.loaded.get(&value).unwrap_or(&value), self.stores));
                self.stores += 1;
                return Some(pointer);
            }
            view => {
                // A copy only reads its source.
                let count = if matches!(view, View::CopyMemory { .. }) { 1 } else { usize::MAX };
                for root in
                    module.args(id).iter().take(count).copied().filter(is_local).map(|it| root_of(module, it))
                {
                    if module.is_variable(root) {
                        self.held.remove(&root);
                    } else if !matches!(module.view(root), View::Parameter) {
                        self.held.clear();
                    }
                }
            }
        }
        None
    }
}

/// The two matrices that `matrix` is the product of, if they may be regrouped.
fn halves(module: &Module, loaded: &FxHashMap<Id, Id>, matrix: Id) -> Option<[Id; 2]> {
    let product = *loaded.get(&matrix).unwrap_or(&matrix);
    module
        .operands_of(product, Opcode::MatrixTimesMatrix)
        .filter(|_| !module.is_precise(product))?
        .try_into()
        .ok()
}

/// From left to right.
fn factors(module: &Module, loaded: &FxHashMap<Id, Id>, matrix: Id) -> Option<Ids> {
    let (mut factors, mut rest) = (Ids::new(), Ids::from_slice(&[matrix]));
    while let Some(next) = rest.pop() {
        match halves(module, loaded, next) {
            Some([left, right]) => rest.extend([right, left]),
            None => factors.push(next),
        }
        (factors.len() + rest.len() <= MAX_FACTORS).then_some(())?;
    }
    Some(factors)
}

/// Makes `id` the last multiplication, and returns those that must come before it.
fn regroup(edit: &mut Editor, loaded: &FxHashMap<Id, Id>, id: Id) -> Option<Ids> {
    let View::Apply { opcode, ty, operands: &[left, right] } = edit.view(id) else { return None };
    let is_on_the_left = opcode == Opcode::MatrixTimesVector;
    let (matrix, mut vector) = if is_on_the_left { (left, right) } else { (right, left) };
    let mut factors =
        is_transform(edit, id).then(|| factors(edit, loaded, matrix))?.filter(|it| it.len() > 1)?;
    // The vector between two matrices has the type of the right one's columns.
    let mut types: Vec<_> =
        factors[1..].iter().map(|&it| edit.member_type(edit.type_of(it), 0)).collect::<Option<_>>()?;
    if is_on_the_left {
        factors.reverse();
        types.reverse();
    }
    let operands = |matrix, vector| if is_on_the_left { [matrix, vector] } else { [vector, matrix] };
    let (last, mut steps) = (factors.pop()?, Ids::new());
    for (matrix, ty) in factors.into_iter().zip(types) {
        vector = edit.build(id, View::Apply { opcode, ty, operands: &operands(matrix, vector) });
        steps.push(vector);
    }
    edit.change(id, View::Apply { opcode, ty, operands: &operands(last, vector) }).then_some(())?;
    edit.use_full_precision(id);
    Some(steps)
}
