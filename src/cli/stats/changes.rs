//! How one figure changes over many modules. Less is better.

use std::cmp::Reverse;
use std::fmt;

use serde::Serialize;

use crate::escape::Escaped;

#[derive(Serialize)]
pub struct Change<'a> {
    file: &'a str,
    before: u64,
    after: u64,
}

pub struct Changes<'a>(Vec<Change<'a>>);

#[derive(Serialize)]
pub struct Total {
    before: u64,
    after: u64,
    helped: usize,
    hurt: usize,
    unchanged: usize,
}

pub fn change([before, after]: [u64; 2]) -> String {
    format!("{before} -> {after} ({:+.1}%)", (after as f64 - before as f64) / before.max(1) as f64 * 100.0)
}

impl fmt::Display for Total {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { before, after, helped, hurt, unchanged } = *self;
        write!(f, "{}; {helped} helped, {hurt} hurt, {unchanged} unchanged", change([before, after]))
    }
}

impl<'a> FromIterator<(&'a str, [u64; 2])> for Changes<'a> {
    fn from_iter<T: IntoIterator<Item = (&'a str, [u64; 2])>>(modules: T) -> Self {
        Self(modules.into_iter().map(|(file, [before, after])| Change { file, before, after }).collect())
    }
}

impl Changes<'_> {
    pub fn total(&self) -> Total {
        let helped = self.0.iter().filter(|it| it.after < it.before).count();
        let hurt = self.0.iter().filter(|it| it.after > it.before).count();
        Total {
            before: self.0.iter().map(|it| it.before).sum(),
            after: self.0.iter().map(|it| it.after).sum(),
            helped,
            hurt,
            unchanged: self.0.len() - helped - hurt,
        }
    }

    pub fn most_helped(&self, top: usize) -> Vec<&Change<'_>> {
        self.largest(top, |it| it.before.saturating_sub(it.after))
    }

    pub fn most_hurt(&self, top: usize) -> Vec<&Change<'_>> {
        self.largest(top, |it| it.after.saturating_sub(it.before))
    }

    fn largest(&self, top: usize, amount: fn(&Change) -> u64) -> Vec<&Change<'_>> {
        let mut changed: Vec<_> = self.0.iter().filter(|it| amount(it) > 0).collect();
        changed.sort_by_key(|it| Reverse(amount(it)));
        changed.truncate(top);
        changed
    }

    /// The most helped and the most hurt modules, as text.
    pub fn extremes(&self, figure: &str, top: usize) -> String {
        let mut text = String::new();
        for (heading, modules) in [("most helped", self.most_helped(top)), ("most hurt", self.most_hurt(top))]
        {
            if !modules.is_empty() {
                text += &format!("{heading}, in {figure}:\n");
            }
            for module in modules {
                text += &format!("  {}  {}\n", change([module.before, module.after]), Escaped(module.file));
            }
        }
        text
    }
}
