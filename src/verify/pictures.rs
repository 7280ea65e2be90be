//! Writes before, after and difference pictures. A buffer is shown in rows of 64 numbers.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::compare::{Layout, Observation};
use crate::escape::is_active;

const ROW: usize = 64;

/// The pictures of one module.
pub struct Album {
    /// How each file's name starts.
    stem: PathBuf,
    /// How the names go on, by the numbers of the entry point and of the observation.
    titles: HashMap<[usize; 2], String>,
}

impl Album {
    pub fn new(stem: &Path) -> Self {
        Self { stem: stem.to_owned(), titles: HashMap::new() }
    }

    /// `differing` lists cells. Later pictures of the same `subject` replace these.
    pub fn save(
        &mut self,
        subject: [usize; 2],
        entry_point: &str,
        [before, after]: [&Observation; 2],
        differing: &[usize],
    ) -> Result<()> {
        let title =
            self.titles.get(&subject).cloned().unwrap_or_else(|| self.free_title(entry_point, &before.name));
        let (width, pictures) = draw(before, after, differing);
        for (side, pixels) in ["before", "after", "difference"].into_iter().zip(pictures) {
            let path = self.path(&title, side);
            write(&path, width, pixels).with_context(|| format!("cannot write {}", path.display()))?;
        }
        self.titles.insert(subject, title);
        Ok(())
    }

    fn path(&self, title: &str, side: &str) -> PathBuf {
        let mut path = self.stem.as_os_str().to_owned();
        path.push(format!(".{title}.{side}.png"));
        path.into()
    }

    /// Entry points and resources may share a name, or have names that the file system takes for one.
    fn free_title(&self, entry_point: &str, resource: &str) -> String {
        let forbidden = if cfg!(windows) { r#"/\<>:"|?*"# } else { r"/\" };
        let entry_point = entry_point.replace(|it| is_active(it) || forbidden.contains(it), "-");
        let words: Vec<_> =
            resource.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
        let plain = format!("{entry_point}.{}", words.join("-"));
        let is_taken = |title: &str| {
            let path = self.path(title, "before");
            self.titles
                .values()
                .any(|other| same_file::is_same_file(&path, self.path(other, "before")).unwrap_or(false))
        };
        let (mut title, mut count) = (plain.clone(), 1);
        while is_taken(&title) {
            count += 1;
            title = format!("{plain}.{count}");
        }
        title
    }
}

/// The width, and the pixels before, after and of the difference.
fn draw(before: &Observation, after: &Observation, differing: &[usize]) -> (usize, [Vec<[u8; 3]>; 3]) {
    let cells = before.cells();
    let (width, channels) = match &before.layout {
        Layout::Image { size, channels, .. } => (size[0], channels.len()),
        _ => (ROW, 1),
    };
    let picture = |observation: &Observation| -> Vec<[u8; 3]> {
        let level = |cell: &super::cells::Cell| {
            let value = cell.scalar.decode(cell.read(&observation.bytes)).as_float();
            if cell.scalar.is_integer() { (value * 8.0 % 256.0) as u8 } else { (value * 255.0).round() as u8 }
        };
        cells
            .chunks(channels)
            .map(|texel| [0, 1, 2].map(|it| texel.get(if channels == 1 { 0 } else { it }).map_or(0, level)))
            .collect()
    };
    let mut difference: Vec<[u8; 3]> =
        picture(before).into_iter().map(|pixel| pixel.map(|level| level / 5)).collect();
    differing.iter().for_each(|cell| difference[cell / channels] = [255, 0, 0]);
    (width, [picture(before), picture(after), difference])
}

fn write(path: &Path, width: usize, mut pixels: Vec<[u8; 3]>) -> Result<()> {
    let height = pixels.len().div_ceil(width).max(1);
    pixels.resize(width * height, [0; 3]);
    path.parent().map(fs::create_dir_all).transpose()?;
    let mut encoder = png::Encoder::new(File::create(path)?, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    Ok(encoder.write_header()?.write_image_data(pixels.as_flattened())?)
}
