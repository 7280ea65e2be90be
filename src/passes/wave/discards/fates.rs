//! What has become of each discard, over all the levels and rounds in which it moves.

use rustc_hash::FxHashMap;

use super::profile::{Obstacle, is_discard};
use crate::ir::{Id, Module, Region};
use crate::options::Pass;
use crate::passes::Context;

#[derive(Clone, Copy)]
pub enum Stop {
    At(Obstacle),
    Shares { is_loop: bool },
    CopyCosts { copied: usize, skipped: usize },
    TooDeep,
}

#[derive(Clone, Copy, Default)]
struct Fate {
    crossed: usize,
    stop: Option<Stop>,
}

/// By the discard of the input, so that a copy shares the fate of its original.
#[derive(Default)]
pub struct Fates(FxHashMap<Id, Fate>);

impl Fates {
    pub fn moved(&mut self, module: &Module, discards: &[Id], crossed: usize, obstacle: Option<Obstacle>) {
        for &id in discards {
            let fate = self.0.entry(module.origin(id)).or_default();
            fate.crossed += crossed;
            // Reaching the start of a region says nothing new about what held it inside.
            fate.stop = obstacle.map(Stop::At).or(fate.stop);
        }
    }

    /// The first reason stands.
    pub fn stop(&mut self, module: &Module, discards: &[Id], stop: Stop) {
        for &id in discards {
            self.0.entry(module.origin(id)).or_default().stop.get_or_insert(stop);
        }
    }

    pub fn report(&self, module: &Module, context: &Context, body: &Region) {
        body.for_each_inst(&mut |id| {
            if !is_discard(module, id) {
                return;
            }
            let Fate { crossed, stop } = self.0.get(&module.origin(id)).copied().unwrap_or_default();
            if crossed == 0 {
                context.declined(module, Pass::HoistDiscards, id, |_| match stop {
                    Some(stop) => format!("not hoisted: {}", stop.reason(module)),
                    None => "not hoisted: it needs all that comes before it in its function".into(),
                });
            } else {
                context.applied(module, Pass::HoistDiscards, id, |_| {
                    let limit =
                        stop.map_or(String::new(), |it| format!(", and no further: {}", it.reason(module)));
                    format!("hoisted above {crossed} instructions{limit}")
                });
            }
        });
    }
}

impl Stop {
    fn reason(self, module: &Module) -> String {
        match self {
            Self::At((id, why)) => format!("{} {why}", module.describe(id)),
            Self::Shares { is_loop: true } => "it shares its loop with other work".into(),
            Self::Shares { is_loop: false } => "it shares its branch with other work".into(),
            Self::CopyCosts { copied, skipped } => {
                format!("it would copy {copied} operations to skip {skipped}")
            }
            Self::TooDeep => "it is nested too deeply".into(),
        }
    }
}
