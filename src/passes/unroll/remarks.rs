//! Says why each hinted loop is still there.

use super::cost::{self, Refusal};
use crate::ir::{Construct, Function, Kind, Module, Region};
use crate::options::Pass;
use crate::passes::Context;

/// Runs after the last round, since any round may yet unroll a loop or remove it.
pub fn explain(module: &Module, function: &Function, context: &Context) {
    explain_in(module, context, function.body());
}

/// Returns the region's size.
fn explain_in(module: &Module, context: &Context, region: &Region) -> usize {
    let mut size = cost::own_size(module, region);
    for construct in region.constructs() {
        let inner_size = construct.regions.iter().map(|inner| explain_in(module, context, inner)).sum();
        if construct.kind == Kind::Loop && cost::is_hinted(module, construct) {
            context.declined(module, Pass::Unroll, construct.head, |_| {
                let reason = reason(module, context, construct, inner_size);
                format!("{}not unrolled: {reason}", header(module, construct))
            });
        }
        size += inner_size;
    }
    size
}

fn reason(module: &Module, context: &Context, construct: &Construct, size: usize) -> String {
    let (goal, balance) = (context.options.goal, cost::account(module, context, construct).balance());
    match cost::judge(module, goal, construct, size) {
        Err(refusal) => refusal.reason(goal),
        Ok(trips) if cost::growth(module, construct, trips) > balance => Refusal::OverBudget.reason(goal),
        Ok(_) if super::count_exits(module, construct) > 1 => {
            "its early exits would need a phi that SPIR-V cannot hold".into()
        }
        Ok(_) => "the function's last round of passes was over before its turn".into(),
    }
}

/// A loop has no result id, so one without a line is named by its header block.
pub fn header(module: &Module, construct: &Construct) -> String {
    let number = module.input_number(construct.body().label);
    number
        .filter(|_| module.position(construct.head).is_none())
        .map_or(String::new(), |it| format!("at %{it} "))
}
