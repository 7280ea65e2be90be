//! Sums up a driver's statistics for many pairs of modules, as text and as JSON.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::changes::Changes;
use crate::escape::Escaped;
use crate::verify::{CompiledEntry, Figures};

type Figure = fn(Figures) -> Option<u64>;

const FIGURES: [(&str, Figure); 3] =
    [("instructions", |it| it.instructions), ("registers", |it| it.registers), ("spills", |it| it.spills)];

/// A module's entry points, before and after.
pub struct Pair([Vec<CompiledEntry>; 2]);

impl Pair {
    pub fn new(mut sides: [Vec<CompiledEntry>; 2]) -> Result<Self> {
        let key = |entry: &CompiledEntry| (entry.name.clone(), entry.stage.clone());
        sides.iter_mut().for_each(|entries| entries.sort_by_key(key));
        ensure!(
            sides[0].iter().map(key).eq(sides[1].iter().map(key)),
            "the two sides have different entry points"
        );
        Ok(Self(sides))
    }

    fn figure(&self, figure: Figure) -> Option<[u64; 2]> {
        Some([figure(Figures::of(&self.0[0]))?, figure(Figures::of(&self.0[1]))?])
    }

    /// Wider code is longer and serves more lanes, so its figures alone would mislead.
    fn changed_subgroup_size(&self) -> Option<[u32; 2]> {
        let entries = self.0[0].iter().zip(&self.0[1]);
        entries
            .map(|(before, after)| [before.subgroup_size(), after.subgroup_size()])
            .find(|it| it[0] != it[1])
    }

    fn json(&self) -> Value {
        let [before, after] = self.0.each_ref().map(|entries| {
            let mut side = json!(Figures::of(entries));
            side["entry_points"] = json!(entries);
            side
        });
        json!({ "before": before, "after": after, "subgroup_size_changed": self.changed_subgroup_size().is_some() })
    }
}

pub struct MachineCode {
    pub adapter: String,
    /// Each file, with its statistics or the reason why it has none.
    pub modules: Vec<(String, Result<Pair>)>,
}

impl MachineCode {
    pub fn compiled(&self) -> impl Iterator<Item = (&str, &Pair)> {
        self.modules.iter().filter_map(|(file, pair)| Some((&file[..], pair.as_ref().ok()?)))
    }

    /// `None` if no module has this figure.
    fn changes(&self, figure: Figure) -> Option<Changes<'_>> {
        let mut modules =
            self.compiled().filter_map(|(file, pair)| Some((file, pair.figure(figure)?))).peekable();
        modules.peek().is_some().then(|| modules.collect())
    }

    pub fn text(&self, top: usize) -> String {
        let compiled = self.compiled().count();
        let mut text = format!("\nmachine code on {}\n", Escaped(&self.adapter));
        text += &format!("modules: {compiled} compiled, {} left out\n", self.modules.len() - compiled);
        let mut extremes = String::new();
        for (name, figure) in FIGURES {
            if let Some(changes) = self.changes(figure) {
                text += &format!("machine {name}: {}\n", changes.total());
                extremes += &changes.extremes(&format!("machine {name}"), top);
            } else if compiled > 0 {
                text += &format!(
                    "machine {name}: no statistic of a known name; --json shows all that the driver gives\n"
                );
            }
        }
        let resized = self.compiled().filter_map(|(file, pair)| {
            let [before, after] = pair.changed_subgroup_size()?;
            Some(format!("  {before} -> {after}  {}\n", Escaped(file)))
        });
        let left_out = self.modules.iter().filter_map(|(file, pair)| {
            Some(format!("  {}: {:#}\n", Escaped(file), Escaped(pair.as_ref().err()?)))
        });
        text + &extremes
            + &section("compiled for another subgroup size", resized)
            + &section("left out", left_out)
    }

    /// `report` must list the same modules in the same order.
    pub fn add_to(&self, report: &mut Value, top: usize) {
        for (position, (_, pair)) in self.modules.iter().enumerate() {
            report["modules"][position]["device"] =
                pair.as_ref().map_or_else(|reason| json!({ "reason": format!("{reason:#}") }), Pair::json);
        }
        let compiled = self.compiled().count();
        report["device"] = json!({ "adapter": self.adapter, "compiled": compiled, "left_out": self.modules.len() - compiled });
        for (name, figure) in FIGURES {
            report["device"][name] = self.changes(figure).map_or(Value::Null, |changes| {
                let mut total = json!(changes.total());
                total["most_helped"] = json!(changes.most_helped(top));
                total["most_hurt"] = json!(changes.most_hurt(top));
                total
            });
        }
    }
}

fn section(heading: &str, lines: impl Iterator<Item = String>) -> String {
    let lines: String = lines.collect();
    if lines.is_empty() { lines } else { format!("{heading}:\n{lines}") }
}

#[cfg(test)]
mod tests {
    use anyhow::anyhow;

    use super::*;

    fn entry(name: &str, subgroup_size: u32, [instructions, registers]: [u64; 2]) -> CompiledEntry {
        let statistics = json!({ "Instructions": instructions, "Max live registers": registers, "Loops": 4 });
        let executable =
            json!({ "name": "kernel", "subgroup_size": subgroup_size, "statistics": statistics });
        serde_json::from_value(json!({ "name": name, "stage": "compute", "executables": [executable] }))
            .unwrap()
    }

    fn example() -> MachineCode {
        let pair = |before, after| Pair::new([vec![before], vec![after]]);
        let modules = [
            ("a", pair(entry("main", 8, [100, 30]), entry("main", 8, [90, 30]))),
            ("b\u{1b}", Err(anyhow!("it\ncrashed").context("after"))),
            ("c", pair(entry("main", 8, [300, 40]), entry("main", 8, [250, 36]))),
            ("d", pair(entry("main", 8, [100, 30]), entry("main", 16, [110, 60]))),
            ("e", pair(entry("main", 8, [900, 90]), entry("other", 8, [1, 1]))),
        ];
        MachineCode {
            adapter: "G\rPU".into(),
            modules: modules.map(|(file, pair)| (file.into(), pair)).into(),
        }
    }

    #[test]
    fn the_text_totals_what_compiled_and_lists_the_rest() {
        let expected = r"
machine code on G\rPU
modules: 3 compiled, 2 left out
machine instructions: 500 -> 450 (-10.0%); 2 helped, 1 hurt, 0 unchanged
machine registers: 100 -> 126 (+26.0%); 1 helped, 1 hurt, 1 unchanged
machine spills: no statistic of a known name; --json shows all that the driver gives
most helped, in machine instructions:
  300 -> 250 (-16.7%)  c
most hurt, in machine instructions:
  100 -> 110 (+10.0%)  d
most helped, in machine registers:
  40 -> 36 (-10.0%)  c
most hurt, in machine registers:
  30 -> 60 (+100.0%)  d
compiled for another subgroup size:
  8 -> 16  d
left out:
  b\u{1b}: after: it\ncrashed
  e: the two sides have different entry points
";
        assert_eq!(example().text(1), expected);
    }

    #[test]
    fn the_json_only_gains_fields() {
        let mut report = json!({ "version": 1, "modules": vec![json!({ "before": 7 }); 5] });
        example().add_to(&mut report, 1);
        let instructions = json!({
            "before": 500, "after": 450, "helped": 2, "hurt": 1, "unchanged": 0,
            "most_helped": [{ "file": "c", "before": 300, "after": 250 }],
            "most_hurt": [{ "file": "d", "before": 100, "after": 110 }],
        });
        assert_eq!(report["device"]["instructions"], instructions);
        assert_eq!(report["device"]["spills"], Value::Null);
        assert_eq!(
            report["modules"][1],
            json!({ "before": 7, "device": { "reason": "after: it\ncrashed" } })
        );
        let module = &report["modules"][3]["device"];
        assert_eq!(module["subgroup_size_changed"], true);
        assert_eq!(module["after"]["registers"], 60);
        assert_eq!(module["after"]["entry_points"][0]["executables"][0]["statistics"]["Loops"], 4);
    }

    #[test]
    fn the_order_of_entry_points_does_not_count() {
        let (narrow, wide) = (|| entry("narrow", 8, [10, 5]), || entry("wide", 32, [20, 9]));
        let pair = Pair::new([vec![narrow(), wide()], vec![wide(), narrow()]]).unwrap();
        assert_eq!(pair.changed_subgroup_size(), None);
    }
}
