//! A device can do nothing and report success, and would then find every pair the same.

use anyhow::{Result, ensure};
use spirv::{Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};

use super::{Gpu, Workload};
use crate::binary::{Header, string_words};
use crate::verify::cells::Scalar;
use crate::verify::module::{Inst, Module};
use crate::verify::shader::{Filling, Group, Resources, Shader, Specialization};

const FACTOR: u32 = 0x9e37_79b9;

impl Gpu {
    pub(super) fn compute_known_answer(&self) -> Result<()> {
        let module = Module::parse(&multiplication())?;
        let shader = Shader::new(&module, &module.entries()[0], self.uses_naga())?;
        let resources = Resources::new([&shader; 2])?;
        let scene = self.scene(&shader, &resources)?;
        let pipeline =
            self.pipeline(&scene, &shader.adapted(&resources, &Specialization::new(), Filling::ZERO))?;
        let buffer = self.run(&scene, &pipeline, 0, Workload::OneWorkgroup)?.remove(0);
        let [before, after] =
            [&buffer.initial, &buffer.bytes].map(|it| bytemuck::pod_read_unaligned::<u32>(&it[..4]));
        ensure!(after == before.wrapping_mul(FACTOR), "it says that {before} times {FACTOR} is {after}");
        Ok(())
    }
}

/// A shader that multiplies the first word of a buffer by the factor.
fn multiplication() -> Vec<u32> {
    let mut module = Module::default();
    module.header = Header { version: 0x1_0000, generator: 0, bound: 1 };
    let (uint, void) = (module.scalar_type(Scalar::U32), module.intern(Op::TypeVoid, 0, &[]));
    let (block, signature) =
        (module.declare(Op::TypeStruct, 0, &[uint]), module.intern(Op::TypeFunction, 0, &[void]));
    module.decorate(block, Decoration::BufferBlock, &[]);
    module.annotations.push(Inst::plain(Op::MemberDecorate, &[block, 0, Decoration::Offset as u32, 0]));
    let (buffer, pointer) =
        (module.add_variable(StorageClass::Uniform, block), module.pointer_type(StorageClass::Uniform, uint));
    module.bind(buffer, Group::Singles, 0);
    let [zero, factor] = [0, FACTOR].map(|it| module.constant(Scalar::U32, it.into()));
    let main = module.emit(Op::Function, void, &[0, signature]);
    module.emit(Op::Label, 0, &[]);
    let word = module.emit(Op::AccessChain, pointer, &[buffer, zero]);
    let before = module.emit(Op::Load, uint, &[word]);
    let after = module.emit(Op::IMul, uint, &[before, factor]);
    module.emit_plain(Op::Store, &[word, after]);
    module.emit_plain(Op::Return, &[]);
    module.emit_plain(Op::FunctionEnd, &[]);
    module.preamble = vec![
        Inst::plain(Op::Capability, &[spirv::Capability::Shader as u32]),
        Inst::plain(Op::MemoryModel, &[0, spirv::MemoryModel::GLSL450 as u32]),
        Inst::plain(
            Op::EntryPoint,
            &[vec![ExecutionModel::GLCompute as u32, main], string_words("main")].concat(),
        ),
        Inst::plain(Op::ExecutionMode, &[main, ExecutionMode::LocalSize as u32, 1, 1, 1]),
    ];
    module.assemble()
}
