//! The control flow as a Graphviz graph.

use super::Subject;
use crate::analysis::Quantity;
use crate::escape::Escaped;
use crate::ir::{Id, Kind, Node, Region};

pub fn draw(subject: &Subject) -> String {
    let mut drawing = Drawing {
        subject,
        lines: vec![
            "digraph divergence {".into(),
            "  node [shape=box, style=filled, fillcolor=white];".into(),
        ],
    };
    for function in subject.bodies() {
        drawing.node(
            function.id,
            &subject.module.name(function.id).unwrap_or("function".into()),
            "shape=ellipse",
        );
        drawing.region(function.body(), (function.id, ""));
    }
    drawing.lines.join("\n") + "\n}\n"
}

struct Drawing<'a> {
    subject: &'a Subject<'a>,
    lines: Vec<String>,
}

/// Where an edge starts, and its label.
type Tail<'a> = (Id, &'a str);

impl Drawing<'_> {
    fn node(&mut self, id: Id, label: &str, style: &str) {
        // Graphviz reads escapes and HTML entities in a label, and would turn them back into controls.
        let label =
            Escaped(label).to_string().replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
        self.lines.push(format!("  n{} [label=\"{label}\", {style}];", id.0));
    }

    fn edge(&mut self, (from, label): Tail, to: Id) {
        let color = if self.is_divergent(from) && self.subject.module[from].op() != spirv::Op::LoopMerge {
            "red"
        } else {
            "black"
        };
        self.lines.push(format!("  n{} -> n{} [label=\"{label}\", color={color}];", from.0, to.0));
    }

    fn is_divergent(&self, head: Id) -> bool {
        self.subject.divergence.varies(Quantity::Value(head)).intersects(self.subject.scope)
    }

    fn region(&mut self, region: &Region, mut tail: Tail) {
        let module = self.subject.module;
        if region.label.is_some() {
            self.node(region.label.0, "", "shape=point");
            if region.entry.is_some() {
                self.edge(tail, region.label.0);
            }
            tail = (region.label.0, "");
        }
        for construct in region.nodes.iter().filter_map(Node::construct) {
            let (state, color) = if self.is_divergent(construct.head) {
                ("divergent", "lightcoral")
            } else {
                ("uniform", "palegreen")
            };
            match construct.kind {
                Kind::Block => self.node(construct.head, "", "shape=point"),
                _ => self.node(
                    construct.head,
                    &format!("{state} {}", module.locate(construct.head)),
                    &format!("fillcolor={color}"),
                ),
            }
            self.node(construct.merge.0, "", "shape=point");
            self.edge(tail, construct.head);
            for (position, inner) in construct.regions.iter().enumerate() {
                self.region(
                    inner,
                    (
                        construct.head,
                        if construct.kind == Kind::If { ["true", "false"][position] } else { "" },
                    ),
                );
            }
            tail = (construct.merge.0, "");
        }
        if module.target(region.end).is_none() {
            self.node(region.end, &module.locate(region.end), "shape=ellipse");
        }
        self.edge(tail, module.target(region.end).map_or(region.end, Id::from));
    }
}
