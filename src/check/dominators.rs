//! The dominator tree of a graph whose root is node 0.
//!
//! In structured control flow an edge that leads backwards ends at a block that dominates its start,
//! so it changes nothing. One pass in reverse postorder then suffices: a block's parent is the
//! nearest common ancestor of its predecessors.
//!
//! 40,000 breaks to one merge make a chain 40,000 deep, and climbing it block by block for each would
//! take quadratic time. So each node also has a leap, of 1, 3, 7, 15 ... levels: where its parent's
//! leap and the next are equally long it spans both, and otherwise it goes to the parent.
//!
//! ```text
//! depth     1  2  3  4  5  6  7
//! leaps to  0  1  0  3  4  3  0      From 6 to 1: leap to 3, step to 2, leap to 1.
//! ```

#[derive(Clone, Copy, Default)]
struct Node {
    /// Its place in reverse postorder, from 1. It is 0 if the node is never reached.
    rank: u32,
    parent: u32,
    leap: u32,
    depth: u32,
    /// Its subtree has the `size` numbers from `first`.
    first: u32,
    size: u32,
}

#[derive(Default)]
pub struct Dominators {
    nodes: Vec<Node>,
    /// The nodes that are reached, in reverse postorder.
    pub order: Vec<u32>,
}

const NO_PARENT: u32 = u32::MAX;

impl Dominators {
    pub fn new<'a>(count: usize, successors: impl Fn(u32) -> &'a [u32]) -> Self {
        let mut tree = Self { nodes: vec![Node::default(); count], order: Vec::with_capacity(count) };
        tree.search(&successors);
        tree.nodes[0].parent = 0;
        for position in 0..tree.order.len() {
            let from = tree.order[position];
            if from != 0 {
                tree.attach(from);
            }
            for &to in successors(from) {
                if tree.is_forward(from, to) {
                    tree.nodes[to as usize].parent = match tree.parent(to) {
                        NO_PARENT => from,
                        earlier => tree.common_ancestor(earlier, from),
                    };
                }
            }
        }
        tree.number_subtrees();
        tree
    }

    fn search<'a>(&mut self, successors: impl Fn(u32) -> &'a [u32]) {
        let mut path = Vec::with_capacity(32);
        path.push((0, successors(0).iter()));
        while let Some((from, rest)) = path.last_mut() {
            if let Some(&to) = rest.find(|&&to| self.nodes[to as usize].parent != NO_PARENT) {
                self.nodes[to as usize].parent = NO_PARENT;
                path.push((to, successors(to).iter()));
            } else {
                self.order.push(*from);
                path.pop();
            }
        }
        self.order.reverse();
        for (rank, &node) in (1..).zip(&self.order) {
            (self.nodes[node as usize].rank, self.nodes[node as usize].size) = (rank, 1);
        }
    }

    /// Gives a node whose parent is final its depth and its leap.
    fn attach(&mut self, node: u32) {
        let parent = self.parent(node);
        let Node { depth, leap, .. } = self.nodes[parent as usize];
        let landing = self.nodes[leap as usize];
        let spans_both = depth - landing.depth == landing.depth - self.nodes[landing.leap as usize].depth;
        let own = &mut self.nodes[node as usize];
        (own.depth, own.leap) = (depth + 1, if spans_both { landing.leap } else { parent });
    }

    fn common_ancestor(&self, a: u32, b: u32) -> u32 {
        let node = |at: u32| &self.nodes[at as usize];
        let (mut high, mut low) = if node(a).depth <= node(b).depth { (a, b) } else { (b, a) };
        while node(low).depth > node(high).depth {
            let overshoots = node(node(low).leap).depth < node(high).depth;
            low = if overshoots { node(low).parent } else { node(low).leap };
        }
        while high != low {
            (high, low) = if node(high).leap == node(low).leap {
                (node(high).parent, node(low).parent)
            } else {
                (node(high).leap, node(low).leap)
            };
        }
        high
    }

    /// Each subtree starts at an offset from its parent, which the sizes of its siblings add up to.
    fn number_subtrees(&mut self) {
        for &node in self.order[1..].iter().rev() {
            let Node { parent, size, .. } = self.nodes[node as usize];
            self.nodes[node as usize].first = self.nodes[parent as usize].size;
            self.nodes[parent as usize].size += size;
        }
        for &node in &self.order[1..] {
            let parent = self.nodes[node as usize].parent;
            self.nodes[node as usize].first += self.nodes[parent as usize].first;
        }
    }

    pub fn reaches(&self, node: u32) -> bool {
        self.nodes[node as usize].rank != 0
    }

    pub fn parent(&self, node: u32) -> u32 {
        self.nodes[node as usize].parent
    }

    pub fn is_forward(&self, from: u32, to: u32) -> bool {
        self.nodes[from as usize].rank < self.nodes[to as usize].rank
    }

    /// Meaningful only if `below` is reached.
    #[inline(always)]
    pub fn dominates(&self, above: u32, below: u32) -> bool {
        let above = &self.nodes[above as usize];
        self.nodes[below as usize].first.wrapping_sub(above.first) < above.size
    }
}
