//! A reference executor for the SPIR-V that the generator emits and that wavewise makes of it.
//!
//! All invocations of a workgroup, or of a patch of pixels, run in lockstep under a mask, and rejoin
//! wherever maximal reconvergence says. A value is a number or [`UNDEFINED`]; undefined behaviour ends the run.

mod flow;
mod lanes;
mod operations;

use anyhow::{Result, anyhow, bail};
use rspirv::dr::{Instruction, Module, Operand};
use spirv::{Decoration, ExecutionModel, Op, StorageClass};

use crate::lower::{INPUT_BINDING, ROW};
use crate::program::WIDTH;

pub const UNDEFINED: u64 = u64::MAX;
/// A bit for each invocation.
type Mask = u128;

#[derive(Clone)]
pub struct Input {
    pub subgroup_size: usize,
    pub words: Vec<u32>,
    pub push_constants: [u32; WIDTH as usize],
    /// The pixels that the primitive does not cover.
    pub helpers: Mask,
}

#[derive(PartialEq, Eq, Debug)]
pub struct Results {
    /// The counter, and then each invocation's words.
    pub buffer: Vec<u64>,
    /// `None` for a pixel that was discarded or never covered.
    pub colors: Vec<Option<u64>>,
}

/// An instruction with its ids and literals as plain numbers.
#[derive(Clone, Default)]
struct Inst {
    op: Option<Op>,
    ty: usize,
    id: usize,
    args: Vec<usize>,
}

impl Inst {
    fn new(inst: &Instruction) -> Self {
        let number = |operand: &Operand| match *operand {
            Operand::LiteralBit32(number) | Operand::LiteralExtInstInteger(number) => number,
            Operand::GroupOperation(operation) => operation as u32,
            Operand::StorageClass(class) => class as u32,
            _ => operand.id_ref_any().unwrap_or(0),
        } as usize;
        let [ty, id] = [inst.result_type, inst.result_id].map(|it| it.unwrap_or(0) as usize);
        Self { op: Some(inst.class.opcode), ty, id, args: inst.operands.iter().map(number).collect() }
    }
}

#[derive(Default)]
struct Code {
    /// Types, and the type of each value, by id.
    definitions: Vec<Inst>,
    /// By label.
    blocks: Vec<Vec<Inst>>,
    /// The position of each label in its function.
    order: Vec<usize>,
    /// The parameters and then the first label, by function.
    entries: Vec<Vec<usize>>,
}

struct Machine<'a> {
    code: &'a Code,
    lanes: usize,
    subgroup_size: usize,
    /// Where each value starts in `registers`: component by component, lane by lane.
    offsets: Vec<usize>,
    widths: Vec<usize>,
    registers: Vec<u64>,
    memory: Vec<u64>,
    /// Helper lanes cannot write below this address.
    device_end: usize,
    helpers: Mask,
    ended: Mask,
    flow: flow::State,
}

fn lanes_of(mut mask: Mask) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lane = mask.trailing_zeros() as usize;
        mask &= mask.wrapping_sub(1);
        (lane < 128).then_some(lane)
    })
}

/// Where a fragment lane is. Quads lie side by side, four to a row.
fn pixel(lane: usize) -> [usize; 2] {
    [lane / 4 % 4 * 2 + lane % 2, lane / 16 * 2 + lane / 2 % 2]
}

pub fn run(words: &[u32], input: &Input) -> Result<Results> {
    let module = rspirv::dr::load_words(words).map_err(|error| anyhow!("{error}"))?;
    let code = Code::new(&module, words[3] as usize);
    let is_fragment = module.entry_points[0].operands[0] == Operand::ExecutionModel(ExecutionModel::Fragment);
    let local_size = module.execution_modes.iter().find_map(|mode| Inst::new(mode).args.get(2).copied());
    let lanes = local_size.unwrap_or(input.subgroup_size.max(32));
    let owners = if is_fragment { (pixel(lanes - 1)[1] + 1) * ROW as usize } else { lanes };
    let mut memory = vec![0; 1 + owners * WIDTH as usize];
    let device_end = memory.len();
    memory.extend(input.push_constants.iter().chain(&input.words).map(|&word| u64::from(word)));
    let (helpers, size) = (if is_fragment { input.helpers } else { 0 }, code.definitions.len());
    let (offsets, widths, flow) = (vec![0; size], vec![0; size], flow::State::new(size));
    let subgroup_size = input.subgroup_size;
    let mut machine = Machine {
        code: &code,
        lanes,
        subgroup_size,
        offsets,
        widths,
        registers: Vec::new(),
        memory,
        device_end,
        helpers,
        ended: 0,
        flow,
    };
    let color = machine.declare_all(&module)?;
    machine.call(Inst::new(&module.entry_points[0]).args[1], machine.everyone())?;
    let is_kept = |lane: usize| (machine.helpers | machine.ended) >> lane & 1 == 0;
    let colors = color
        .iter()
        .flat_map(|&start| (0..lanes).map(move |lane| (start, lane)))
        .map(|(start, lane)| is_kept(lane).then(|| machine.memory[start + lane]));
    Ok(Results { buffer: machine.memory[..device_end].to_vec(), colors: colors.collect() })
}

impl Code {
    fn new(module: &Module, bound: usize) -> Self {
        let mut code = Self {
            definitions: vec![Inst::default(); bound],
            blocks: vec![Vec::new(); bound],
            order: vec![0; bound],
            entries: vec![Vec::new(); bound],
        };
        for inst in module.all_inst_iter().filter(|inst| inst.result_id.is_some()).map(Inst::new) {
            let id = inst.id;
            code.definitions[id] = inst;
        }
        for function in &module.functions {
            let first = function.parameters.iter().chain(&function.blocks[0].label);
            code.entries[function.def_id().unwrap_or(0) as usize] =
                first.map(|inst| Inst::new(inst).id).collect();
            for (position, block) in function.blocks.iter().enumerate() {
                let label = block.label_id().unwrap_or(0) as usize;
                (code.blocks[label], code.order[label]) =
                    (block.instructions.iter().map(Inst::new).collect(), position);
            }
        }
        code
    }

    /// How many members the type has. A runtime array's are checked against the memory instead.
    fn length(&self, ty: usize) -> usize {
        let Inst { op, args, .. } = &self.definitions[ty];
        match op {
            Some(Op::TypeVector) => args[1],
            Some(Op::TypeArray) => self.definitions[args[1]].args[0],
            Some(Op::TypeStruct) => args.len(),
            _ => usize::MAX,
        }
    }

    /// How many scalars the type holds.
    fn width(&self, ty: usize) -> usize {
        let Inst { op, args, .. } = &self.definitions[ty];
        match op {
            Some(Op::TypeVector | Op::TypeArray) => self.length(ty) * self.width(args[0]),
            Some(Op::TypeStruct) => args.iter().map(|&member| self.width(member)).sum(),
            Some(Op::TypeVoid | Op::TypeRuntimeArray) | None => 0,
            _ => 1,
        }
    }

    /// The type of a member, and how many scalars come before it.
    fn member(&self, ty: usize, index: usize) -> Result<(usize, usize)> {
        let Inst { op, args, .. } = &self.definitions[ty];
        match op {
            _ if index >= self.length(ty) => bail!("index {index} is out of bounds"),
            Some(Op::TypeStruct) => {
                Ok((args[index], args[..index].iter().map(|&member| self.width(member)).sum()))
            }
            _ => Ok((args[0], index * self.width(args[0]))),
        }
    }
}

impl Machine<'_> {
    fn everyone(&self) -> Mask {
        Mask::MAX >> (128 - self.lanes)
    }

    /// A scalar stands for each component.
    #[inline]
    fn get(&self, id: usize, component: usize, lane: usize) -> u64 {
        self.registers[self.offsets[id] + component.min(self.widths[id] - 1) * self.lanes + lane]
    }

    #[inline]
    fn set(&mut self, id: usize, component: usize, lane: usize, value: u64) {
        self.registers[self.offsets[id] + component * self.lanes + lane] = value;
    }

    /// Gives every value its registers and every variable its memory. Returns where the colours are.
    fn declare_all(&mut self, module: &Module) -> Result<Option<usize>> {
        let code = self.code;
        for inst in code.definitions.iter().filter(|inst| inst.ty != 0) {
            (self.offsets[inst.id], self.widths[inst.id]) = (self.registers.len(), code.width(inst.ty));
            self.registers.resize(self.registers.len() + self.widths[inst.id] * self.lanes, UNDEFINED);
        }
        let mut color = None;
        for variable in code.definitions.iter().filter(|inst| inst.op == Some(Op::Variable)) {
            let start = self.allocate(module, variable);
            color = color.or((variable.args[0] == StorageClass::Output as usize).then_some(start));
        }
        module
            .types_global_values
            .iter()
            .map(Inst::new)
            .filter(|inst| inst.ty != 0)
            .try_for_each(|inst| self.execute(&inst, self.everyone()))?;
        Ok(color)
    }

    fn allocate(&mut self, module: &Module, variable: &Inst) -> usize {
        let decoration = |wanted: Decoration| {
            let is_wanted = |inst: &&Instruction| {
                inst.operands[..2] == [Operand::IdRef(variable.id as u32), wanted.into()]
            };
            module.annotations.iter().find(is_wanted).map(|inst| inst.operands[2].clone())
        };
        let (width, end) = (self.code.width(self.code.definitions[variable.ty].args[1]), self.memory.len());
        let class = StorageClass::from_u32(variable.args[0] as u32);
        let (start, stride) = match class {
            Some(StorageClass::StorageBuffer)
                if decoration(Decoration::Binding) == Some(INPUT_BINDING.into()) =>
            {
                (self.device_end + WIDTH as usize, 0)
            }
            Some(StorageClass::StorageBuffer) => (0, 0),
            Some(StorageClass::PushConstant) => (self.device_end, 0),
            Some(StorageClass::Workgroup) => (end, 0),
            _ => (end, width),
        };
        self.memory.resize(end.max(start + width + stride * (self.lanes - 1)), UNDEFINED);
        for lane in 0..self.lanes {
            self.set(variable.id, 0, lane, (start + lane * stride) as u64);
            let [x, y] = pixel(lane).map(|coordinate| u64::from((coordinate as f32 + 0.5).to_bits()));
            let values = match decoration(Decoration::BuiltIn) {
                _ if class != Some(StorageClass::Input) => continue,
                Some(Operand::BuiltIn(spirv::BuiltIn::FragCoord)) => [x, y, 0, 0],
                Some(Operand::BuiltIn(spirv::BuiltIn::LocalInvocationIndex)) => [lane as u64; 4],
                Some(_) => [0; 4],
                // A subgroup may hold several primitives.
                None => [lane as u64 / 4 % 3; 4],
            };
            self.memory[start + lane * stride..][..width].copy_from_slice(&values[..width]);
        }
        start
    }
}
