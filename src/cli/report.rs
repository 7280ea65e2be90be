//! What the user sees on standard error: progress, warnings, errors and the summary.

use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};

use crate::escape::Escaped;

/// An error with a second line. A line break in its own text would be escaped, like one in a name.
#[derive(Debug, thiserror::Error)]
#[error("{error}")]
pub struct Advised {
    pub error: String,
    pub advice: String,
}

#[derive(Default)]
struct Totals {
    optimized: usize,
    cached: usize,
    copied: usize,
    failed: usize,
    unverified: usize,
    bytes_in: usize,
    bytes_out: usize,
}

pub struct Report {
    /// Draws nothing unless standard error is a terminal.
    bar: ProgressBar,
    totals: Mutex<Totals>,
    start: Instant,
    /// There is no progress and no summary.
    is_quiet: bool,
}

impl Report {
    pub fn new(modules: usize, is_quiet: bool) -> Self {
        let bar =
            if modules > 1 && !is_quiet { ProgressBar::new(modules as u64) } else { ProgressBar::hidden() };
        if !bar.is_hidden() {
            bar.set_style(
                ProgressStyle::with_template("{wide_bar} {pos}/{len}").expect("the template is valid"),
            );
        }
        Self { bar, totals: Mutex::default(), start: Instant::now(), is_quiet }
    }

    pub fn say(&self, line: impl Display) {
        self.say_together([line]);
    }

    /// No other thread's line comes between these.
    pub fn say_together(&self, lines: impl IntoIterator<Item = impl Display>) {
        let text: String = lines.into_iter().map(|line| format!("{}\n", Escaped(line))).collect();
        if !text.is_empty() {
            // A closed standard error must not stop the build.
            self.bar.suspend(|| _ = std::io::stderr().write_all(text.as_bytes()));
        }
    }

    /// Counts a file as done, and lets `print` write above the bar.
    #[cfg(feature = "verify")]
    pub fn advance(&self, print: impl FnOnce()) {
        self.bar.suspend(print);
        self.bar.inc(1);
    }

    pub fn close(&self, summary: impl Display) {
        self.bar.finish_and_clear();
        self.say_together((!self.is_quiet).then_some(summary));
    }

    #[cfg(feature = "verify")]
    pub fn unverified(&self, name: impl Display, reason: impl Display) {
        self.say(format_args!("warning: {name}: not verified: {reason}"));
        self.totals.lock().expect("counting cannot panic").unverified += 1;
    }

    fn count(&self, update: impl FnOnce(&mut Totals)) {
        update(&mut self.totals.lock().expect("counting cannot panic"));
        self.bar.inc(1);
    }

    pub fn optimized(&self, bytes_in: usize, bytes_out: usize, is_cached: bool) {
        self.count(|totals| {
            totals.optimized += 1;
            totals.cached += usize::from(is_cached);
            totals.bytes_in += bytes_in;
            totals.bytes_out += bytes_out;
        });
    }

    pub fn copied(&self, name: impl Display, reason: impl Display) {
        self.say(format_args!("warning: {name}: copied unchanged: {reason}"));
        self.count(|totals| totals.copied += 1);
    }

    pub fn failed(&self, error: impl Display) {
        self.failed_with_advice(error, None, 1);
    }

    pub fn failed_with_advice(&self, error: impl Display, advice: Option<String>, modules: usize) {
        self.say_together(std::iter::once(format!("error: {error}")).chain(advice));
        (0..modules).for_each(|_| self.count(|totals| totals.failed += 1));
    }

    /// Prints the summary.
    pub fn finish(self) -> ExitCode {
        let totals = self.totals.lock().expect("counting cannot panic");
        let plural = if totals.optimized == 1 { "" } else { "s" };
        let mut line = format!("wavewise: {} module{plural} optimized", totals.optimized);
        if totals.optimized > 0 {
            let change = (totals.bytes_out as f64 / totals.bytes_in as f64 - 1.0) * 100.0;
            line += &format!(", {} -> {} bytes ({change:+.1}%)", totals.bytes_in, totals.bytes_out);
        }
        for (count, outcome) in [
            (totals.cached, "from the cache"),
            (totals.copied, "copied unchanged"),
            (totals.unverified, "not verified"),
            (totals.failed, "failed"),
        ] {
            if count > 0 {
                line += &format!(", {count} {outcome}");
            }
        }
        self.close(format_args!("{line}, in {:.2} s", self.start.elapsed().as_secs_f64()));
        match (totals.failed, totals.unverified) {
            (0, 0) => ExitCode::SUCCESS,
            (0, _) => ExitCode::from(3),
            _ => ExitCode::FAILURE,
        }
    }
}
