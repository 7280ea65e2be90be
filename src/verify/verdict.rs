//! The result for one pair of modules. `--json` prints these types as they are.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::escape::Escaped;

/// In order of precedence.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Same,
    #[default]
    Inconclusive,
    /// An input could not be read.
    Error,
    Differs,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Outcome {
    pub verdict: Verdict,
    /// Why there is no answer.
    pub reason: Option<String>,
    pub adapter: Option<String>,
    /// How many runs of the two were compared.
    pub comparisons: u32,
    /// Elements that differ but were left out, since the original gives them no defined value.
    pub undefined_elements: usize,
    /// Only the executor knows it.
    pub coverage: Option<Coverage>,
    pub difference: Option<Difference>,
    pub timings: Vec<Timing>,
    /// What failed beside the comparison.
    pub warning: Option<String>,
    /// From the executor: a way in which a device could differ though both shaders are right.
    #[serde(skip)]
    pub liberty: Option<&'static str>,
}

impl Outcome {
    pub fn without_answer(verdict: Verdict, reason: impl fmt::Display) -> Self {
        Self { verdict, reason: Some(format!("{reason:#}")), ..Self::default() }
    }

    /// All but the timings, with names as they are in the module.
    pub fn summary(&self) -> String {
        let reason = self.reason.as_deref().unwrap_or_default();
        let verdict = match (&self.difference, self.verdict) {
            (
                Some(Difference { entry_point, seed, resource, element, original, optimized, count, source }),
                _,
            ) => {
                let source = source.as_ref().map_or(String::new(), |it| format!(" at {it}"));
                format!(
                    "differs: {resource}, {element}{source}: original {original}, optimized {optimized} \
                     ({count} in all; entry point {entry_point}, seed {seed})"
                )
            }
            (_, Verdict::Same) => format!("same in {} runs", self.comparisons),
            (_, Verdict::Error) => format!("error: {reason}"),
            _ => format!("inconclusive: {reason}"),
        };
        let verdict = match self.coverage.filter(|_| self.difference.is_none()) {
            Some(Coverage { blocks_run, blocks, .. }) => {
                format!("{verdict}; {}% of the blocks ran", blocks_run * 100 / blocks)
            }
            None => verdict,
        };
        match self.undefined_elements {
            0 => verdict,
            count => format!("{verdict}; {count} elements left out, which the original leaves undefined"),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Difference {
    pub entry_point: String,
    pub seed: u32,
    pub resource: String,
    pub element: String,
    pub original: String,
    pub optimized: String,
    /// How many elements of the resource differ.
    pub count: usize,
    /// The file and the line, if the executor ran a module that has them.
    pub source: Option<String>,
}

/// Of the original's blocks that a branch or a call leads to.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Coverage {
    pub blocks_run: usize,
    pub blocks: usize,
    pub share: f64,
}

impl Coverage {
    pub fn new(blocks_run: usize, blocks: usize) -> Self {
        Self { blocks_run, blocks, share: blocks_run as f64 / blocks as f64 }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Timing {
    pub entry_point: String,
    pub original: Spread,
    pub optimized: Spread,
}

/// Quartiles, in microseconds.
#[derive(Serialize, Deserialize)]
pub struct Spread {
    pub low_us: f64,
    pub median_us: f64,
    pub high_us: f64,
}

impl Spread {
    pub fn of(mut times: Vec<f64>) -> Self {
        times.sort_by(f64::total_cmp);
        let [low_us, median_us, high_us] = [1, 2, 3].map(|quarters| times[times.len() * quarters / 4]);
        Self { low_us, median_us, high_us }
    }
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1} us ({:.1} to {:.1})", self.median_us, self.low_us, self.high_us)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Escaped(self.summary()).fmt(f)?;
        self.warning.iter().try_for_each(|warning| write!(f, "\n  warning: {}", Escaped(warning)))?;
        for Timing { entry_point, original, optimized } in &self.timings {
            let (entry_point, ratio) = (Escaped(entry_point), original.median_us / optimized.median_us);
            write!(
                f,
                "\n  time of {entry_point}: original {original}, optimized {optimized}, {ratio:.2} times as fast"
            )?;
        }
        Ok(())
    }
}
