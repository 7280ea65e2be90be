//! Makes a failing program small, one deletion at a time.

use crate::program::{Expr, Program, Step, Stmt, Term};

pub fn shrink(mut program: Program, fails: impl Fn(&Program) -> bool) -> Program {
    let (mut next, mut has_shrunk) = (0, false);
    loop {
        let (mut candidate, mut countdown) = (program.clone(), next);
        if !candidate.functions.iter_mut().any(|body| cut_body(body, &mut countdown)) {
            if !std::mem::take(&mut has_shrunk) {
                return program;
            }
            next = 0;
        } else if fails(&candidate) {
            (program, has_shrunk) = (candidate, true);
        } else {
            next += 1;
        }
    }
}

/// Counts one possible cut, and says whether it is the one to make.
fn is_due(countdown: &mut usize) -> bool {
    let is_due = *countdown == 0;
    *countdown = countdown.wrapping_sub(1);
    is_due
}

fn cut_body(body: &mut Vec<Stmt>, countdown: &mut usize) -> bool {
    for position in 0..body.len() {
        let is_selection = matches!(body[position].kind, Step::If);
        let replacements = [Vec::new()]
            .into_iter()
            .chain(body[position].bodies.clone().into_iter().filter(|_| is_selection));
        if let Some(replacement) = replacements.into_iter().find(|_| is_due(countdown)) {
            body.splice(position..=position, replacement);
            return true;
        }
        let Stmt { args, bodies, .. } = &mut body[position];
        if bodies.iter_mut().any(|inner| cut_body(inner, countdown))
            || args.iter_mut().any(|arg| cut_expr(arg, countdown))
        {
            return true;
        }
    }
    false
}

fn cut_expr(expr: &mut Expr, countdown: &mut usize) -> bool {
    if matches!(expr.kind, Term::Constant(_)) {
        return false;
    }
    let operands = expr.args.iter().filter(|arg| arg.sort == expr.sort).cloned();
    match [Expr::constant(expr.sort, 1)].into_iter().chain(operands).find(|_| is_due(countdown)) {
        Some(smaller) => {
            *expr = smaller;
            true
        }
        None => expr.args.iter_mut().any(|arg| cut_expr(arg, countdown)),
    }
}
