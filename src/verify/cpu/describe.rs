//! Puts a mismatch into the words of the original's source.

use spirv::{Decoration, Op};

use super::code::Code;
use super::judge::{self, Mismatch, Place};
use super::machine::{Failure, Fate, Hazard, Record};
use super::types::Shape;
use super::variables::Variable;
use super::word::MatrixLayout;
use super::world::{Descent, Site, Space, World, region_of};
use crate::binary;
use crate::verify::verdict::Difference;

pub struct Describer<'a> {
    pub codes: [&'a Code<'a>; 2],
    pub records: [&'a Record; 2],
    pub world: &'a World,
}

impl Describer<'_> {
    /// The seed is left for the caller to fill in.
    pub fn difference(&self, mismatches: &[Mismatch]) -> Difference {
        let (code, first) = (self.codes[0], &mismatches[0]);
        let mut values = first
            .words
            .map(|it| if it.is_undefined() { "undefined".into() } else { first.scalar.show(it.bits) });
        let mut source = first.site.and_then(|site| line(code, site));
        let (resource, element) = match first.place {
            Place::Fate { lane } => {
                values =
                    [0, 1].map(|side| describe_fate(self.codes[side], judge::fate(self.records[side], lane)));
                if let Fate::Failed(_, site) = self.records[1].fates[lane] {
                    source = line(self.codes[1], site);
                }
                (format!("invocation {lane}"), "its end".into())
            }
            Place::Hazard(hazard) => {
                let site = self.records[1].hazards[&hazard];
                let (resource, what) = self.hazard(hazard);
                (values, source) = (["has none".into(), what.into()], line(self.codes[1], site));
                (
                    resource,
                    format!("undefined behaviour in Op{}", self.codes[1].insts[site as usize].syntax.name),
                )
            }
            Place::EventCount { lane } => {
                values = self.records.map(|it| it.events[lane].len().to_string());
                (
                    format!("invocation {lane}"),
                    "the number of traces, emitted vertices and other effects".into(),
                )
            }
            Place::Event { lane, number, word } => {
                let inst = &code.insts[self.records[0].events[lane][number].site as usize];
                let before_outputs = 1 + inst.ids.len();
                let element = match word {
                    0 => "its opcode".into(),
                    _ if matches!(inst.op, Op::EmitVertex | Op::EmitStreamVertex)
                        && word >= before_outputs =>
                    {
                        let (variable, path, _) = self.output(word - before_outputs);
                        name(code, variable) + &path
                    }
                    _ => format!("scalar {} of its operands", word - 1),
                };
                (format!("Op{}, effect {number} of invocation {lane}", inst.syntax.name), element)
            }
            Place::Output { lane, word } => {
                let (variable, path, slot) = self.output(word);
                source = self.records[0].writers.get(&slot).and_then(|&site| line(code, site));
                (name(code, variable) + &path, format!("invocation {lane}"))
            }
            Place::Memory(address) => self.memory(address),
        };
        let is_alike = |it: &&Mismatch| match (it.place, first.place) {
            (Place::Memory(a), Place::Memory(b)) => region_of(a) == region_of(b),
            (a, b) => std::mem::discriminant(&a) == std::mem::discriminant(&b),
        };
        let ([original, optimized], count) = (values, mismatches.iter().filter(is_alike).count());
        Difference {
            entry_point: code.entry.name.clone(),
            seed: 0,
            resource,
            element,
            original,
            optimized,
            count,
            source,
        }
    }

    fn hazard(&self, hazard: Hazard) -> (String, &'static str) {
        let of_lane = |lane, what| (format!("invocation {lane}"), what);
        match hazard {
            Hazard::BufferOverrun(lane) => of_lane(lane, "goes beyond an array in a buffer"),
            Hazard::Conversion(lane) => of_lane(lane, "converts a float that no such integer can hold"),
            Hazard::Wrap(lane) => of_lane(lane, "wraps around though it promises not to"),
            Hazard::Divergence(region) => {
                (self.region(region).0, "has descriptors that differ between lanes, without NonUniform")
            }
            Hazard::Descriptor(region) => (self.region(region).0, "uses a descriptor that need not be bound"),
            Hazard::Race(address) => (self.memory(address).0, "lets several invocations write one place"),
            Hazard::VaryingRace => ("a varying".into(), "lets several invocations write one place"),
        }
    }

    /// The variable, the path inside it, and the slot of a word of a lane's outputs.
    fn output(&self, word: usize) -> (&Variable, String, u32) {
        let (code, mut word) = (self.codes[0], word as u32);
        for variable in code.variables.iter().filter(|it| it.is_read_out()) {
            match word.checked_sub(code.types[variable.ty].count) {
                Some(rest) => word = rest,
                None => return (variable, path(code, variable.ty, word, true), variable.slot + 1 + word),
            }
        }
        unreachable!("the words of the outputs come from these variables")
    }

    /// Its name, and the type of what it holds, or 0.
    fn region(&self, region: u64) -> (String, u32) {
        let (code, root) = (self.codes[0], self.world.root(region));
        let Some(variable) = code.variables.iter().find(|it| it.region == root) else {
            let kind = if Space::of(region) == Space::Device {
                "a device address"
            } else {
                "a resource that only one side has"
            };
            return (format!("the memory at {kind}"), 0);
        };
        let mut ty = variable.ty;
        while let (Shape::List(list), true) =
            (&code.types[ty].shape, code.types[ty].is_resource && Space::of(root) == Space::Resource)
        {
            ty = list.element;
        }
        match self.world.descents.get(&region) {
            Some(Descent::Element { index, .. }) => {
                (format!("{}[{}]", name(code, variable), *index as i64), ty)
            }
            Some(Descent::Outside(_)) => (format!("beyond an array in {}", name(code, variable)), 0),
            None => (name(code, variable), ty),
        }
    }

    fn memory(&self, address: u64) -> (String, String) {
        let (resource, ty) = self.region(region_of(address));
        let element = match (self.world.texels.get(&(address & !31)), &self.codes[0].types[ty].shape) {
            (Some(place), &Shape::Image { coordinates, .. }) => {
                format!("texel {:?}, channel {}", &place[..(coordinates as usize).min(4)], address % 32 / 8)
            }
            (_, Shape::Struct(_) | Shape::List(_)) => {
                path(self.codes[0], ty, address as u32, false).trim_start_matches('.').into()
            }
            _ => format!("byte {}", address as u32),
        };
        (resource, element)
    }
}

fn name(code: &Code, variable: &Variable) -> String {
    let (module, id) = (code.module, variable.id);
    let number = |decoration| module.decoration(id, None, decoration);
    let written = module.name(id, None).or(module.name(variable.ty, None)).map(String::from);
    written.or(module.built_in(id, None).map(|it| format!("{it:?}"))).unwrap_or_else(|| {
        match (number(Decoration::Binding), number(Decoration::Location)) {
            (Some(binding), _) => {
                format!("set {}, binding {binding}", number(Decoration::DescriptorSet).unwrap_or(0))
            }
            (_, Some(location)) => format!("location {location}"),
            _ => format!("%{id}"),
        }
    })
}

/// The members and indices that lead to a word, or to a byte in memory.
fn path(code: &Code, mut ty: u32, mut place: u32, is_word: bool) -> String {
    let (mut path, mut layout) = (String::new(), MatrixLayout::default());
    loop {
        match &code.types[ty].shape {
            Shape::Struct(members) => {
                let starts = (0..)
                    .zip(members)
                    .map(|(number, it)| (if is_word { it.first_word } else { it.offset }, number, it));
                let Some((start, number, member)) = starts.filter(|it| it.0 <= place).max_by_key(|it| it.0)
                else {
                    return path;
                };
                let built_in = || {
                    code.module.built_in(ty, Some(number)).map_or(number.to_string(), |it| format!("{it:?}"))
                };
                path +=
                    &format!(".{}", code.module.name(ty, Some(number)).map_or_else(built_in, String::from));
                (ty, place, layout) = (member.ty, place - start, member.layout);
            }
            &Shape::List(list) => {
                let step =
                    if is_word { code.types[list.element].count } else { code.types.step(list, layout) }
                        .max(1);
                // In a row-major matrix the columns are interleaved.
                let row = layout
                    .stride()
                    .filter(|_| !is_word && layout.is_row_major() && list.form == super::types::Form::Matrix);
                let index = place % row.unwrap_or(u32::MAX) / step;
                path += &format!("[{index}]");
                (ty, place) = (list.element, place - index * step);
            }
            _ => return path,
        }
    }
}

fn line(code: &Code, site: Site) -> Option<String> {
    let [file, number] = code.insts.get(site as usize)?.line;
    Some(format!("{}:{number}", binary::string(&code.module.find(file)?.operands)))
}

pub fn describe_fate(code: &Code, fate: Fate) -> String {
    let Fate::Failed(failure, site) = fate else {
        return if fate == Fate::Terminated { "is discarded" } else { "runs to its end" }.into();
    };
    let what = match failure {
        Failure::OutOfSteps => return "does not end".into(),
        Failure::UndefinedBranch => "branches on an undefined value",
        Failure::UndefinedAddress => "has an undefined index",
        Failure::OutOfBounds => "goes beyond an array",
        Failure::Division => "divides by zero, or overflows",
        Failure::Unreachable => "comes to unreachable code",
    };
    format!("{what} in Op{}", code.insts[site as usize].syntax.name)
}
