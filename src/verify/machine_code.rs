//! What a driver says of the code that it has made, and the common names for its statistics.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

// Vulkan leaves the names to each driver. Case does not count here.
const INSTRUCTIONS: &[&str] = &["Instructions", "Instruction count"];
/// Those that limit how many subgroups run at once.
const REGISTERS: &[&str] =
    &["VGPRs", "Number of GPRs", "Max live registers", "Registers used", "GPRs", "Register Count"];
/// A driver may have several, which are added. Turnip counts only stores to private memory, spills among them.
const SPILLS: &[&str] =
    &["Spilled SGPRs", "Spilled VGPRs", "Spills to memory", "Spills to reg", "Spills", "STP Count"];

/// One program for the hardware.
#[derive(Serialize, Deserialize)]
pub struct Executable {
    pub name: String,
    pub subgroup_size: u32,
    pub statistics: Map<String, Value>,
}

#[derive(Serialize, Deserialize)]
pub struct CompiledEntry {
    pub name: String,
    pub stage: String,
    /// The first one counts. The others are variants of it: for wider subgroups, or for a tiler's binning pass.
    pub executables: Vec<Executable>,
}

impl CompiledEntry {
    pub fn subgroup_size(&self) -> u32 {
        self.executables.first().map_or(0, |it| it.subgroup_size)
    }

    fn counts(&self, names: &[&str]) -> impl Iterator<Item = u64> {
        let statistics = self.executables.iter().take(1).flat_map(|it| &it.statistics);
        statistics
            .filter(|(name, _)| names.iter().any(|it| it.eq_ignore_ascii_case(name)))
            .filter_map(|(_, value)| value.as_u64())
    }
}

/// Each is `None` if the driver has no such statistic under a name that we know.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
pub struct Figures {
    pub instructions: Option<u64>,
    pub registers: Option<u64>,
    pub spills: Option<u64>,
}

impl Figures {
    /// A module needs as many registers as its most demanding entry point.
    pub fn of(entries: &[CompiledEntry]) -> Self {
        let counts = |names| entries.iter().flat_map(move |entry| entry.counts(names));
        Self {
            instructions: counts(INSTRUCTIONS).reduce(u64::saturating_add),
            registers: counts(REGISTERS).max(),
            spills: counts(SPILLS).reduce(u64::saturating_add),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Takes `NAME=VALUE, ...` for each executable.
    fn entry(executables: &[&str]) -> CompiledEntry {
        let executable = |text: &&str| {
            let pairs = text.split(", ").map(|it| it.split_once('=').unwrap());
            let statistics = pairs.map(|(name, value)| (name.into(), value.parse().unwrap())).collect();
            Executable { name: String::new(), subgroup_size: 32, statistics }
        };
        let executables = executables.iter().map(executable).collect();
        CompiledEntry { name: "main".into(), stage: "fragment".into(), executables }
    }

    fn figures([instructions, registers, spills]: [u64; 3]) -> Figures {
        Figures { instructions: Some(instructions), registers: Some(registers), spills: Some(spills) }
    }

    /// Recorded from Mesa 26 for one shader, with the statistics whose names are most alike.
    #[test]
    fn each_drivers_statistics_get_the_common_names() {
        let radv = "SGPRs=108, VGPRs=24, Spilled SGPRs=0, Spilled VGPRs=0, Scratch size=196608, \
            Instructions=119, Pre-Sched SGPRs=10, Pre-Sched VGPRs=14";
        let nvk = "Instruction count=160, Static cycle count=11284, Spills to memory=0, Fills from memory=0, \
            Spills to reg=0, Fills from reg=0, Number of GPRs=32";
        let anv = "Instructions=326, Spills=18, Fills=17, GRF registers=0, Max live registers=34";
        let turnip = "Instruction Count=155, Registers used=6, Half-registers used=0, cat0 instructions=80, \
            Instructions with SS sync bit=11, STP Count=15, LDP Count=15, Preamble Instruction Count=5";
        let honeykrisp = "Instructions=115, GPRs=35, Uniforms=40, Spills=9, Fills=9, Preamble instructions=5";
        for (statistics, expected) in [
            (radv, [119, 24, 0]),
            (nvk, [160, 32, 0]),
            (anv, [326, 34, 18]),
            (turnip, [155, 6, 15]),
            (honeykrisp, [115, 35, 9]),
        ] {
            assert_eq!(Figures::of(&[entry(&[statistics])]), figures(expected), "{statistics}");
        }
    }

    #[test]
    fn kinds_of_spills_are_added() {
        for statistics in ["Spilled SGPRs=3, Spilled VGPRs=4", "Spills to memory=3, Spills to reg=4"] {
            assert_eq!(Figures::of(&[entry(&[statistics])]).spills, Some(7), "{statistics}");
        }
    }

    #[test]
    fn entry_points_are_combined_and_variants_are_not() {
        let with_variant =
            entry(&["Instructions=10, GPRs=8, Spills=1", "Instructions=99, GPRs=99, Spills=99"]);
        let plain = entry(&["Instructions=20, GPRs=6, Spills=2"]);
        assert_eq!(Figures::of(&[with_variant, plain]), figures([30, 8, 3]));
    }

    #[test]
    fn an_unknown_statistic_is_not_taken_for_zero() {
        let found = Figures::of(&[entry(&["Code size=612, Spills=true"])]);
        assert_eq!(found, Figures { instructions: None, registers: None, spills: None });
    }
}
