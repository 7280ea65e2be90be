//! Dominance, worked out during a walk over a region tree in program order.

use rustc_hash::FxHashMap;

use super::Label;

/// A stretch of straight-line code. The default is the start of the function, and later points are greater.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point(u32);

struct TreeNode {
    parent: Point,
    depth: u32,
}

pub struct Dominance {
    tree: Vec<TreeNode>,
    /// The points that dominate the current one, outermost first and itself last.
    chain: Vec<Point>,
    /// For each label ahead, the last point that dominates all jumps to it so far.
    meets: FxHashMap<Label, Point>,
}

impl Default for Dominance {
    fn default() -> Self {
        let start = Point::default();
        let (mut tree, mut chain) = (Vec::with_capacity(256), Vec::with_capacity(64));
        tree.push(TreeNode { parent: start, depth: 0 });
        chain.push(start);
        Self { tree, chain, meets: FxHashMap::default() }
    }
}

impl Dominance {
    #[inline]
    pub fn here(&self) -> Point {
        self.chain[self.chain.len() - 1]
    }

    /// Whether every path to the current point passes `point`.
    #[inline(always)]
    pub fn dominates(&self, point: Point) -> bool {
        self.chain.get(self.node(point).depth as usize) == Some(&point)
    }

    /// Starts a new point whose immediate dominator is `parent`.
    pub fn start_after(&mut self, parent: Point) {
        let depth = self.node(parent).depth;
        let shared = self.common_dominator(parent);
        let shared_length = self.node(shared).depth as usize + 1;
        self.chain.truncate(shared_length);
        let mut point = parent;
        while point != shared {
            self.chain.push(point);
            point = self.node(point).parent;
        }
        self.chain[shared_length..].reverse();
        self.chain.push(Point(self.tree.len() as u32));
        self.tree.push(TreeNode { parent, depth: depth + 1 });
    }

    /// Records a jump from the current point.
    pub fn jump(&mut self, label: Label) {
        let meet = self.meets.get(&label).map_or(self.here(), |&earlier| self.common_dominator(earlier));
        self.meets.insert(label, meet);
    }

    /// Starts the code at `label`, all of whose forward jumps have been recorded. Without a label,
    /// or if nothing jumps to it, the code follows the construct's `head`.
    pub fn arrive(&mut self, label: Label, head: Point) {
        let parent = label.get().and_then(|label| self.meets.remove(&label));
        self.start_after(parent.unwrap_or(head));
    }

    fn common_dominator(&self, mut point: Point) -> Point {
        while !self.dominates(point) {
            point = self.node(point).parent;
        }
        point
    }

    fn node(&self, point: Point) -> &TreeNode {
        &self.tree[point.0 as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Id;

    /// The blocks of a random graph whose edges all go forward, each with the set of those that dominate it.
    #[test]
    fn a_point_dominates_just_if_every_path_passes_it() {
        for seed in 0..500 {
            let (mut rng, mut dominance) = (fastrand::Rng::with_seed(seed), Dominance::default());
            let (mut points, mut dominators) = (Vec::new(), [u32::MAX; 33]);
            dominators[0] = 0;
            for block in 0..24 {
                if block > 0 {
                    dominance.arrive(Label(Id(block as u32)), Point::default());
                }
                points.push(dominance.here());
                // A block that nothing jumps to follows the head, which here is the first block.
                let own = if dominators[block] == u32::MAX { 1 } else { dominators[block] } | 1 << block;
                for (earlier, &point) in points.iter().enumerate() {
                    assert_eq!(dominance.dominates(point), own >> earlier & 1 == 1, "seed {seed}");
                }
                for target in [(); 2].map(|()| block + rng.usize(1..5)) {
                    dominance.jump(Label(Id(target as u32)));
                    dominators[target] &= own;
                }
            }
        }
    }
}
