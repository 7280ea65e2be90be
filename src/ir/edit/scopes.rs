//! Tells a debugger where inlined code was called from.

use rustc_hash::FxHashMap;

use super::{Editor, debug::add_debug};
use crate::ir::{DebugOp, Flags, Id, Location, Module, Place, Region};

impl Editor {
    /// Records that `body` now stands where `call` did.
    pub fn mark_inlined(&mut self, body: &Region, call: Id) {
        let location = self[call].location;
        mark_inlined(self.raw(), body, location);
    }
}

fn mark_inlined(module: &mut Module, body: &Region, call: Location) {
    let place = module.place(call);
    if !place.scope.is_some() {
        return;
    }
    let site = call_site(module, place);
    let mut marker = Marker { module, site, copies: FxHashMap::default() };
    let mut locations = FxHashMap::default();
    body.for_each_inst_and_debug(&mut |id| {
        let old = marker.module[id].location;
        marker.module[id].location = *locations.entry(old).or_insert_with(|| {
            let place = marker.module.place(old);
            let scope = place.scope.get().map_or(Id::NONE, |scope| marker.extend(scope));
            marker.module.add_location(Place { scope, ..place })
        });
    });
}

/// A `DebugInlinedAt` for the call.
fn call_site(module: &mut Module, place: Place) -> Id {
    let line = match (module.args(place.debug_line).get(2), module.literals(place.line).first()) {
        (Some(&line), _) => module.constant_index(line).unwrap_or(0),
        (None, line) => line.copied().unwrap_or(0),
    };
    let scopes = module.owned_args(place.scope);
    let site = add_debug(module, place.scope, DebugOp::DebugInlinedAt, &scopes[1..]);
    // The newer set has constants where the older ones have literals.
    if module[site].is(Flags::NON_SEMANTIC) {
        let line = module.edit().u32_constant(line);
        module.set_args(site, &[&[scopes[0], line], &scopes[1..]].concat());
    } else {
        module.set_operands(site, &scopes, &[DebugOp::DebugInlinedAt as u32, line]);
        module[site].interleave = 0b110;
    }
    module.declare(site);
    site
}

struct Marker<'a> {
    module: &'a mut Module,
    site: Id,
    copies: FxHashMap<Id, Id>,
}

impl Marker<'_> {
    /// A copy of a `DebugScope` or a `DebugInlinedAt` whose chain of calls goes on to this one.
    fn extend(&mut self, link: Id) -> Id {
        if let Some(&copy) = self.copies.get(&link) {
            return copy;
        }
        let is_site = |module: &Module, id| module.debug_op(id) == Some(DebugOp::DebugInlinedAt);
        let mut args = self.module.owned_args(link);
        match args.last_mut() {
            Some(next) if is_site(self.module, *next) && *next < link => *next = self.extend(*next),
            _ => args.push(self.site),
        }
        let copy = self.module.duplicate(link);
        self.module.set_args(copy, &args);
        if is_site(self.module, copy) {
            self.module.declare(copy);
        }
        self.copies.insert(link, copy);
        copy
    }
}
