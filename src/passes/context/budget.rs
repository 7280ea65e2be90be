//! How many words the passes may add to a module.
//!
//! Each cost model judges one variable, call or loop, and many small costs can add up or multiply.
//! So whatever adds code also draws on an account of the whole module.

use std::cell::Cell;

use crate::ir::Program;

/// Even the least module has about this many words outside its functions.
const SMALL_MODULE_WORDS: usize = 48;
/// About 500,000 instructions. Together with the next, it keeps ids well below SPIR-V's bound.
const ASKED_INLINING_WORDS: usize = 2_000_000;
/// About 200,000 instructions.
const HINTED_UNROLLING_WORDS: usize = 1_000_000;

pub struct Account(Cell<usize>);

impl Account {
    fn new(words: usize) -> Self {
        Self(Cell::new(words))
    }

    pub fn balance(&self) -> usize {
        self.0.get()
    }

    /// Takes the words if they are all there.
    pub fn try_spend(&self, words: usize) -> bool {
        self.balance().checked_sub(words).map(|rest| self.0.set(rest)).is_some()
    }

    /// Records a change that has been made.
    pub fn settle(&self, added: usize, removed: usize) {
        self.0.set((self.balance() + removed).saturating_sub(added));
    }
}

pub struct Budget {
    /// For what no hint or flag asks for: half the input's code. The rest of the way to twice the
    /// input is left for what `conform` and the emitter cannot do without.
    pub code: Account,
    /// For the `Inline` hint and `--inline-all`.
    pub asked_inlining: Account,
    pub hinted_unrolling: Account,
    /// For new debug instructions. They have an account of their own, so that they change no code.
    pub debug: Account,
}

fn code_words(program: &Program) -> usize {
    program.functions.iter().map(|it| it.body().words(&program.module)).sum()
}

impl Budget {
    pub fn new(program: &Program, input_words: usize) -> Self {
        let code = code_words(program);
        Self {
            code: Account::new(code / 2 + SMALL_MODULE_WORDS),
            asked_inlining: Account::new(ASKED_INLINING_WORDS),
            hinted_unrolling: Account::new(HINTED_UNROLLING_WORDS),
            debug: Account::new(input_words.saturating_sub(code) * 3 / 4 + code / 4),
        }
    }

    pub fn recount(&mut self, program: &Program) {
        self.code = Account::new(code_words(program) / 2 + SMALL_MODULE_WORDS);
    }

    /// For a module that has been optimized before, and may have grown then.
    pub fn halve(&self) {
        for account in [&self.code, &self.asked_inlining, &self.hinted_unrolling, &self.debug] {
            account.0.update(|words| words / 2);
        }
    }
}
