//! The inputs and outputs of an entry point, scalar by scalar.

use anyhow::{Context, Result, ensure};
use spirv::{BuiltIn, Capability, Decoration, Op, StorageClass};

use crate::verify::cells::Scalar;
use crate::verify::module::{Entry, Module};

#[derive(Clone)]
pub struct Varying {
    pub variable: u32,
    /// The indices from the variable to the scalar.
    pub path: Vec<u32>,
    pub name: String,
    pub scalar: Scalar,
    pub built_in: Option<BuiltIn>,
    pub location: u32,
    pub component: u32,
}

impl Varying {
    /// What the next stage sees of it.
    pub fn slot(&self) -> (Option<BuiltIn>, u32, u32, Scalar) {
        (self.built_in, self.location, self.component, self.scalar)
    }
}

/// Built-in inputs are left out, since the device supplies them.
pub fn find(module: &Module, entry: &Entry, class: StorageClass) -> Result<Vec<Varying>> {
    let mut finder = Finder { module, class, found: Vec::new(), location: 0 };
    let mut variables = entry.interface.clone();
    variables.sort_unstable();
    variables.dedup();
    for variable in variables.into_iter().filter(|&variable| module.class(variable) == Some(class)) {
        ensure!(
            module.decoration(variable, None, Decoration::Index).unwrap_or(0) == 0,
            "dual-source blending is not supported"
        );
        let name = module.name(variable, None).unwrap_or_default().to_owned();
        let whole = Varying {
            variable,
            path: Vec::new(),
            name,
            scalar: Scalar::U32,
            built_in: None,
            location: 0,
            component: 0,
        };
        finder.enter(module.pointee(variable), (variable, None), whole)?;
    }
    finder.found.sort_by_key(|varying| (varying.built_in, varying.location, varying.component));
    Ok(finder.found)
}

struct Finder<'a> {
    module: &'a Module,
    class: StorageClass,
    found: Vec<Varying>,
    /// The next free location.
    location: u32,
}

impl Finder<'_> {
    /// Walks a variable or a struct member, which may have decorations of its own.
    fn enter(&mut self, ty: u32, (target, member): (u32, Option<u32>), mut varying: Varying) -> Result<()> {
        let module = self.module;
        if let Some(built_in) = module.built_in(target, member) {
            // Every `gl_PerVertex` declares the distances, but only a capability makes them exist.
            let capability = match built_in {
                BuiltIn::ClipDistance => Capability::ClipDistance,
                BuiltIn::CullDistance => Capability::CullDistance,
                _ => Capability::Shader,
            };
            if self.class == StorageClass::Input
                || !module.capabilities().any(|it| it == capability) && capability != Capability::Shader
            {
                return Ok(());
            }
            (varying.built_in, varying.name, self.location) = (Some(built_in), format!("{built_in:?}"), 0);
        }
        self.location = module.decoration(target, member, Decoration::Location).unwrap_or(self.location);
        if varying.name.is_empty() {
            varying.name = format!("location {}", self.location);
        }
        varying.component = module.decoration(target, member, Decoration::Component).unwrap_or(0);
        self.walk(ty, varying)
    }

    fn walk(&mut self, ty: u32, varying: Varying) -> Result<()> {
        let module = self.module;
        if let Some(scalar) = module.scalar(ty) {
            ensure!(scalar.bits <= 32, "64-bit inputs and outputs are not supported");
            self.found.push(Varying { scalar, location: self.location, ..varying });
            self.location += 1;
            return Ok(());
        }
        let first_location = self.location;
        for (index, member) in (0..).zip(module.members(ty).context("an input or output has no fixed size")?)
        {
            let mut inner = Varying { name: format!("{}[{index}]", varying.name), ..varying.clone() };
            inner.path.push(index);
            match module.get(ty).op {
                Op::TypeStruct => {
                    inner.name = module.name(ty, Some(index)).map_or(inner.name, str::to_owned);
                    self.enter(member, (ty, Some(index)), inner)?;
                }
                Op::TypeVector => {
                    (self.location, inner.component) = (first_location, varying.component + index);
                    self.walk(member, inner)?;
                }
                _ => self.walk(member, inner)?,
            }
        }
        Ok(())
    }
}
