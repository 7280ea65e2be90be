//! Decides whether two runs wrote the same.

use super::cells::{self, Cell, Number, Scalar, Value};
use super::shader::{CAPTURED_INSTANCES, CAPTURED_VERTICES, Field, UNWRITTEN_FLOAT, UNWRITTEN_INTEGER};

/// A float that is this much smaller than its neighbours may be what is left of a subtraction.
const CANCELLATION: f64 = 0.01;

pub enum Layout {
    Fields(Vec<Field>),
    Image {
        size: [usize; 3],
        channels: Vec<Scalar>,
        is_target: bool,
    },
    /// The named outputs of each vertex.
    Vertices(Vec<(String, Scalar)>),
}

/// One buffer or image, before and after a run.
pub struct Observation {
    pub name: String,
    pub layout: Layout,
    pub initial: Vec<u8>,
    pub bytes: Vec<u8>,
}

impl Observation {
    pub fn cells(&self) -> Vec<Cell> {
        match &self.layout {
            Layout::Fields(fields) => fields.iter().map(|field| field.cell).collect(),
            Layout::Image { size, channels, .. } => cells::packed(channels, size.iter().product()).collect(),
            Layout::Vertices(outputs) => {
                let scalars: Vec<Scalar> = outputs.iter().map(|output| output.1).collect();
                cells::packed(&scalars, (CAPTURED_VERTICES * CAPTURED_INSTANCES) as usize).collect()
            }
        }
    }

    pub fn element_name(&self, index: usize) -> String {
        match &self.layout {
            Layout::Fields(fields) => {
                format!("{} (byte {})", fields[index].name(), fields[index].cell.bit_offset / 8)
            }
            Layout::Image { size: [width, height, depth], channels, .. } => {
                let (texel, channel) = (index / channels.len(), ['r', 'g', 'b', 'a'][index % channels.len()]);
                let layer = if *depth > 1 { format!(", {}", texel / width / height) } else { String::new() };
                format!("pixel ({}, {}{layer}).{channel}", texel % width, texel / width % height)
            }
            Layout::Vertices(outputs) => {
                let (row, vertices) = (index / outputs.len(), CAPTURED_VERTICES as usize);
                format!(
                    "{} of vertex {}, instance {}",
                    outputs[index % outputs.len()].0,
                    row % vertices,
                    row / vertices
                )
            }
        }
    }

    pub fn is_target(&self) -> bool {
        matches!(self.layout, Layout::Image { is_target: true, .. })
    }

    pub fn describe(&self, cell: Cell) -> String {
        match cell.read(&self.bytes) {
            bits if self.is_target() && bits == cell.read(&self.initial) => "discarded".into(),
            bits => cell.scalar.decode(bits).to_string(),
        }
    }

    /// The cells that hold neither what they began with nor the preset of an output.
    pub fn written(&self) -> Vec<Cell> {
        let is_written = |cell: &Cell| {
            let (bits, preset) = (
                cell.read(&self.bytes),
                if cell.scalar.is_integer() { UNWRITTEN_INTEGER } else { UNWRITTEN_FLOAT },
            );
            bits != cell.read(&self.initial) && !(self.is_target() && bits == cell.scalar.encode(preset))
        };
        if self.bytes == self.initial {
            Vec::new()
        } else {
            self.cells().into_iter().filter(is_written).collect()
        }
    }

    pub fn share_written(&self) -> f64 {
        self.written().len() as f64 / self.cells().len().max(1) as f64
    }

    pub fn is_nan(&self, cell: Cell) -> bool {
        cell.scalar.decode(cell.read(&self.bytes)).as_float().is_nan()
    }

    /// The positions of the cells in which the two differ by more than the tolerance.
    pub fn differences(&self, other: &Self, tolerance: f64) -> Vec<usize> {
        if self.bytes == other.bytes {
            return Vec::new();
        }
        let cells = self.cells();
        let written = cells
            .iter()
            .filter(|cell| !cell.scalar.is_integer() && cell.read(&self.bytes) != cell.read(&self.initial));
        let sizes = written.map(|cell| cell.scalar.decode(cell.read(&self.bytes)).as_float().abs());
        let floor = sizes.filter(|size| size.is_finite()).fold(0.0, f64::max).min(1.0) * CANCELLATION;
        let differs = |cell: Cell| {
            !is_close(cell.scalar, [&self.bytes, &other.bytes].map(|it| cell.read(it)), tolerance, floor)
        };
        (0..cells.len()).filter(|&index| differs(cells[index])).collect()
    }
}

fn is_close(scalar: Scalar, [a, b]: [u64; 2], tolerance: f64, floor: f64) -> bool {
    let (Value::Float(x), Value::Float(y)) = (scalar.decode(a), scalar.decode(b)) else { return a == b };
    // A narrow format turns the least difference into one step.
    let is_one_step = match scalar.number {
        Number::Snorm => (x - y).abs() < 1.5 / (1u64 << (scalar.bits - 1)) as f64,
        _ => scalar.bits < 32 && a.abs_diff(b) == 1,
    };
    let is_within = (x - y).is_finite()
        && (is_one_step && tolerance > 0.0 || (x - y).abs() <= tolerance * x.abs().max(y.abs()).max(floor));
    x == y || x.is_nan() && y.is_nan() || is_within
}

#[cfg(test)]
mod tests {
    use super::*;

    fn close(scalar: Scalar, a: f64, b: f64) -> bool {
        is_close(scalar, [a, b].map(|value| scalar.encode(value)), 1e-4, 0.0)
    }

    #[test]
    fn rounding_passes_and_one_percent_does_not() {
        for size in [1e-20, 1.0, 1e20] {
            assert!(close(Scalar::F32, size, size * 1.000_01));
            assert!(!close(Scalar::F32, size, size * 1.01));
        }
        assert!(!close(Scalar { bits: 16, ..Scalar::F32 }, 1.0, 1.01));
    }

    #[test]
    fn integers_and_special_values_must_match() {
        assert!(!close(Scalar::U32, 1e9, 1e9 + 1.0));
        assert!(close(Scalar::F32, f64::NAN, -f64::NAN));
        assert!(!close(Scalar::F32, f64::NAN, 0.0));
        assert!(!close(Scalar::F32, f64::INFINITY, 1e38));
    }
}
