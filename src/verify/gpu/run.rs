//! One dispatch or draw, from fresh resources.

use anyhow::{Result, ensure};
use spirv::ExecutionModel;
use wgpu::{BufferUsages, ShaderStages};

use super::bindings::{Bound, layout_entry};
use super::readback::{Source, Watched};
use super::{Gpu, draw};
use crate::verify::cells::Scalar;
use crate::verify::compare::{Layout, Observation};
use crate::verify::data::Generator;
use crate::verify::shader::{
    self, Block, CAPTURED_INSTANCES, CAPTURED_VERTICES, Group, Kind, Resources, SamplerKind, Shader,
};

/// The side of the target, and of the area that a two-dimensional dispatch covers.
const SIDE: u32 = 32;
/// How many invocations a one-dimensional dispatch has at least.
const LENGTH: u32 = 128;
/// How much longer each side is when the time is measured.
const TIMING_SCALE: u32 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Workload {
    Normal,
    /// For shaders whose workgroups would write to the same place.
    OneWorkgroup,
}

/// What the runs of both shaders share.
pub struct Scene<'a> {
    pub(super) shader: &'a Shader,
    pub resources: &'a Resources,
    pub(super) layout: wgpu::PipelineLayout,
    groups: [wgpu::BindGroupLayout; 3],
}

impl Scene<'_> {
    pub fn stage(&self) -> ExecutionModel {
        self.shader.stage()
    }

    fn workgroups(&self, workload: Workload, scale: u32) -> [u32; 2] {
        let [width, height, _] = self.shader.workgroup_size();
        let writes_image =
            self.resources.bound.iter().any(|resource| matches!(resource.kind, Kind::Image { .. }));
        match workload {
            Workload::OneWorkgroup => [1, 1],
            _ if height > 1 || writes_image => [width, height].map(|size| SIDE.div_ceil(size) * scale),
            _ => [LENGTH.div_ceil(width).max(2) * scale * scale, 1],
        }
    }
}

pub enum Pipeline {
    Compute(wgpu::ComputePipeline),
    Render(wgpu::RenderPipeline),
}

impl Gpu {
    pub fn scene<'a>(&self, shader: &'a Shader, resources: &'a Resources) -> Result<Scene<'a>> {
        let visibility = match shader.stage() {
            _ if shader.feeder.is_some() => ShaderStages::VERTEX_FRAGMENT,
            ExecutionModel::Vertex => ShaderStages::VERTEX,
            ExecutionModel::Fragment => ShaderStages::FRAGMENT,
            _ => ShaderStages::COMPUTE,
        };
        let capture = (shader.stage() == ExecutionModel::Vertex)
            .then(|| Kind::Storage { block: Block::default(), is_writable: true });
        let own: Vec<Kind> = SamplerKind::ALL.map(Kind::Sampler).into_iter().chain(capture).collect();
        self.checked(|| {
            let groups = [Group::Singles, Group::Arrays, Group::Harness].map(|group| {
                let kinds =
                    resources.bound.iter().filter(|it| it.group() == group).map(|it| (&it.kind, it.count));
                let kinds =
                    kinds.chain(own.iter().filter(|_| group == Group::Harness).map(|kind| (kind, None)));
                let entries: Vec<_> = (0..)
                    .zip(kinds)
                    .map(|(binding, (kind, count))| layout_entry(binding, visibility, kind, count))
                    .collect();
                self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                    label: None,
                    entries: &entries,
                })
            });
            let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts: &groups.each_ref().map(Some),
                immediate_size: resources.push_constants.as_ref().map_or(0, |block| block.size as u32),
            });
            Ok(Scene { shader, resources, layout, groups })
        })
    }

    pub fn pipeline(&self, scene: &Scene, stages: &[Vec<u32>]) -> Result<Pipeline> {
        self.checked(|| {
            let module = self.shader(&stages[0], scene.shader.workgroup_size())?;
            if scene.stage() != ExecutionModel::GLCompute {
                return self.render_pipeline(scene, &module, stages.get(1)).map(Pipeline::Render);
            }
            Ok(Pipeline::Compute(self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&scene.layout),
                module: &module,
                entry_point: Some(shader::ENTRY_NAME),
                compilation_options: Default::default(),
                cache: None,
            })))
        })
    }

    pub fn run(
        &self,
        scene: &Scene,
        pipeline: &Pipeline,
        seed: u32,
        workload: Workload,
    ) -> Result<Vec<Observation>> {
        let watched = self.checked(|| Ok(self.submit(scene, pipeline, seed, workload, None)))?;
        self.checked(|| watched.into_iter().map(|watched| self.observe(watched)).collect())
    }

    /// The device's time for a larger run, in microseconds.
    pub fn time(&self, scene: &Scene, pipeline: &Pipeline, seed: u32) -> Result<f64> {
        ensure!(
            self.device.features().contains(wgpu::Features::TIMESTAMP_QUERY),
            "the adapter has no timestamps"
        );
        self.checked(|| {
            let queries = self.device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count: 2,
            });
            self.submit(scene, pipeline, seed, Workload::Normal, Some(&queries));
            let stamps = self.buffer(&[0; 16], BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
            let mut encoder = self.device.create_command_encoder(&Default::default());
            encoder.resolve_query_set(&queries, 0..2, &stamps, 0);
            self.queue.submit([encoder.finish()]);
            let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(&self.read(&Source::Buffer(stamps))?);
            Ok(end.saturating_sub(start) as f64 * f64::from(self.queue.get_timestamp_period()) / 1000.0)
        })
    }

    fn bind_groups(
        &self,
        scene: &Scene,
        data: &mut Generator,
        watched: &mut Vec<Watched>,
    ) -> Vec<wgpu::BindGroup> {
        let mut groups: [Vec<Bound>; 3] = Default::default();
        for resource in &scene.resources.bound {
            groups[resource.group() as usize].push(self.make(
                &resource.name,
                &resource.kind,
                resource.count,
                data,
                watched,
            ));
        }
        let own = &mut groups[Group::Harness as usize];
        own.extend(SamplerKind::ALL.map(|kind| self.make("", &Kind::Sampler(kind), None, data, watched)));
        if scene.stage() == ExecutionModel::Vertex {
            let outputs = scene
                .shader
                .outputs
                .iter()
                .map(|output| (output.name.clone(), Scalar { bits: 32, ..output.scalar }));
            let outputs: Vec<_> = outputs.collect();
            let unwritten = |scalar: Scalar| {
                scalar.encode(if scalar.is_integer() {
                    shader::UNWRITTEN_INTEGER
                } else {
                    shader::UNWRITTEN_FLOAT
                })
            };
            let row: Vec<u8> =
                outputs.iter().flat_map(|&(_, scalar)| (unwritten(scalar) as u32).to_le_bytes()).collect();
            let mut initial = row.repeat((CAPTURED_VERTICES * CAPTURED_INSTANCES) as usize);
            initial.resize(initial.len().max(4), 0);
            let buffer = self.buffer(&initial, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
            own.push(Bound::buffer(buffer.clone()));
            watched.push(Watched {
                name: "the outputs".into(),
                layout: Layout::Vertices(outputs),
                initial,
                source: Source::Buffer(buffer),
            });
        }
        scene.groups.iter().zip(&groups).map(|(layout, bindings)| self.bind_group(layout, bindings)).collect()
    }

    fn submit(
        &self,
        scene: &Scene,
        pipeline: &Pipeline,
        seed: u32,
        workload: Workload,
        timestamps: Option<&wgpu::QuerySet>,
    ) -> Vec<Watched> {
        let (mut data, mut watched) = (Generator::new(seed), Vec::new());
        let scale = if timestamps.is_some() { TIMING_SCALE } else { 1 };
        let arena = self.arena.as_ref().map_or(0, |arena| arena.address);
        data.addresses =
            scene.resources.pointees.iter().map(|it| (it.role, arena + it.start as u64)).collect();
        let push_constants = scene.resources.push_constants.as_ref().map(|block| data.block(block));
        let groups = self.bind_groups(scene, &mut data, &mut watched);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.fill_arena(scene.resources, &mut data, &mut encoder, &mut watched);
        match pipeline {
            Pipeline::Compute(pipeline) => {
                let timestamp_writes = timestamps.map(|query_set| wgpu::ComputePassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: Some(0),
                    end_of_pass_write_index: Some(1),
                });
                let mut pass = encoder
                    .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
                pass.set_pipeline(pipeline);
                (0..).zip(&groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
                push_constants.inspect(|bytes| pass.set_immediates(0, bytes));
                let [x, y] = scene.workgroups(workload, scale);
                pass.dispatch_workgroups(x, y, 1);
            }
            Pipeline::Render(pipeline) => {
                let mut pass =
                    self.begin_drawing(&mut encoder, (scene, SIDE * scale), timestamps, &mut watched);
                pass.set_pipeline(pipeline);
                (0..).zip(&groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
                push_constants.inspect(|bytes| pass.set_immediates(0, bytes));
                let vertices =
                    data.rows(&draw::vertex_scalars(scene.shader.attributes()), CAPTURED_VERTICES as usize);
                if !vertices.is_empty() {
                    pass.set_vertex_buffer(0, self.buffer(&vertices, BufferUsages::VERTEX).slice(..));
                }
                if scene.stage() == ExecutionModel::Fragment {
                    let instance =
                        seed % if scene.shader.feeder.is_some() { CAPTURED_INSTANCES } else { 1 << 20 };
                    pass.draw(0..shader::VERTEX_COUNT, instance..instance + 1);
                } else {
                    (0..scale).for_each(|_| pass.draw(0..CAPTURED_VERTICES, 0..CAPTURED_INSTANCES));
                }
            }
        }
        self.queue.submit([encoder.finish()]);
        watched
    }
}
