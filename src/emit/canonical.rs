//! Numbers a finished module's ids by what they name, so that similar modules share their bytes.
//!
//! With ids that count up, one added instruction changes every later one. Here an id comes from a hash:
//!
//! - A declaration's is of its form. A resource's is of its binding, and a struct's of its first member, since
//!   the rest differs between the permutations of a shader.
//! - An instruction's is of its opcode, its literals and the declarations that it names. It leaves out the other
//!   operands, or a change would reach all that depends on it. So `Load %uv` has one id in every module.
//! - If that id is taken, the hash takes in the instructions that follow: 2, 4, 8 and then 16. The fifth
//!   `FMul %vec3` of a function is thus known by its place, and keeps its id when a fourth is added.
//!
//! The declarations are sorted too, where none refers ahead and no note stands among them.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, Op, StorageClass};

use crate::binary::{self, Class, HEADER_WORDS, RawInst};

/// How many ids the declarations and the code have, unless a module needs more. Fewer make more collisions, and
/// more make larger tables in a driver.
const GLOBAL_IDS: usize = 1 << 12;
const LOCAL_IDS: usize = 7 << 12;
const MAX_BOUND: usize = 0x3f_ffff;
const WINDOWS: [usize; 5] = [1, 2, 4, 8, 16];
/// How many of its instructions a function is known by.
const FUNCTION_WINDOW: usize = 8;

fn mix(hash: u64, word: u64) -> u64 {
    let product = (hash.rotate_left(23) ^ word).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ product >> 29
}

#[derive(Clone, Copy)]
struct Inst<'a> {
    op: Op,
    class: Class,
    /// 0 if it has none.
    result: usize,
    /// With the first word.
    words: &'a [u32],
    is_id: &'a [bool],
}

impl<'a> Inst<'a> {
    fn new(raw: RawInst, words: &'a [u32], is_id: &'a [bool]) -> Option<Self> {
        let (syntax, span) = (binary::syntax(raw.opcode)?, raw.offset..raw.offset + 1 + raw.operands.len());
        let result = if syntax.has_result { raw.operands[usize::from(syntax.has_type)] as usize } else { 0 };
        Some(Self {
            op: syntax.op,
            class: syntax.class,
            result,
            words: &words[span.clone()],
            is_id: &is_id[span],
        })
    }

    fn ids(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.words.iter().zip(self.is_id).filter(|it| *it.1).map(|it| *it.0 as usize)
    }

    /// Of the words from `start` on, with the hash of each id in its place.
    fn hash(&self, start: usize, hashes: &[u64]) -> u64 {
        let value = |(&word, &is_id): (&u32, &bool)| if is_id { hashes[word as usize] } else { word.into() };
        self.words.iter().zip(self.is_id).skip(start).map(value).fold(self.op as u64, mix)
    }
}

/// A run of ids to give out.
struct Pool {
    first: usize,
    size: usize,
    taken: FxHashSet<usize>,
    /// How often each hash has been varied.
    retries: FxHashMap<u64, u64>,
}

impl Pool {
    fn new(first: usize, usual_size: usize, count: usize) -> Self {
        let size = if count * 5 / 4 <= usual_size { usual_size } else { (count * 5 / 4).next_power_of_two() };
        let size = size.min(MAX_BOUND.saturating_sub(first)).max(count + count / 16);
        Self { first, size, taken: FxHashSet::default(), retries: FxHashMap::default() }
    }

    fn end(&self) -> usize {
        self.first + self.size
    }

    /// The first free id that one of the hashes gives, or else one that comes from the last.
    fn take(&mut self, hashes: impl IntoIterator<Item = u64>) -> u32 {
        let (mut hashes, mut last) = (hashes.into_iter(), 0);
        loop {
            let hash = hashes.next().inspect(|&it| last = it).unwrap_or_else(|| {
                let retries = self.retries.entry(last).or_default();
                *retries += 1;
                mix(last, *retries)
            });
            let id = self.first + ((hash >> 8) % self.size as u64) as usize;
            if self.taken.insert(id) {
                return id as u32;
            }
        }
    }
}

/// `is_id` says for each word whether it is one.
pub fn renumber(words: &[u32], is_id: &[bool]) -> Vec<u32> {
    let insts: Vec<Inst> =
        binary::instructions(words).filter_map(|it| Inst::new(it.ok()?, words, is_id)).collect();
    let (head, code) =
        insts.split_at(insts.iter().position(|it| it.op == Op::Function).unwrap_or(insts.len()));
    let mut hashes = hash_declarations(head, words[3] as usize);
    let mut globals: Vec<&Inst> = head.iter().filter(|it| it.result != 0).collect();
    for (at, function) in code.iter().enumerate().filter(|it| it.1.op == Op::Function) {
        let is_entry = head
            .iter()
            .take_while(|it| it.class == Class::Preamble)
            .any(|it| it.op == Op::EntryPoint && it.words[2] as usize == function.result);
        let start = code[at..].iter().take(if is_entry { 1 } else { FUNCTION_WINDOW });
        hashes[function.result] = start.map(|it| it.hash(1, &hashes)).fold(0, mix);
        globals.push(function);
    }

    // What most code names has the first choice.
    globals.sort_by_key(|it| {
        (it.op == Op::Function, it.class != Class::Type, it.op != Op::Variable, hashes[it.result])
    });
    let (mut numbers, mut pool) = (vec![0; hashes.len()], Pool::new(1, GLOBAL_IDS, globals.len() * 3 / 2));
    globals.iter().for_each(|it| numbers[it.result] = pool.take([hashes[it.result]]));

    let own: Vec<u64> = code.iter().map(|it| it.hash(1, &hashes)).collect();
    let locals = code.iter().enumerate().filter(|it| it.1.result != 0 && it.1.op != Op::Function);
    let mut pool = Pool::new(pool.end(), LOCAL_IDS, locals.clone().count());
    for (at, inst) in locals {
        numbers[inst.result] =
            pool.take(WINDOWS.iter().map(|&it| own[at..].iter().copied().take(it).fold(0, mix)));
    }

    let mut output = words[..HEADER_WORDS].to_vec();
    output[3] = pool.end() as u32;
    for Inst { words, is_id, .. } in sorted(head, &hashes).iter().chain(code) {
        output.extend(
            words.iter().zip(*is_id).map(|(&word, &is_id)| if is_id { numbers[word as usize] } else { word }),
        );
    }
    output
}

/// Whether the application knows the target by this decoration.
fn is_address(inst: &Inst) -> bool {
    use Decoration::*;
    inst.op == Op::Decorate
        && [SpecId, BuiltIn, Location, Binding, DescriptorSet].iter().any(|&it| it as u32 == inst.words[2])
}

/// By id. Those of the code are 0.
fn hash_declarations(head: &[Inst], bound: usize) -> Vec<u64> {
    let [mut hashes, mut notes, mut addresses] = [(); 3].map(|()| vec![0u64; bound]);
    for inst in head {
        let id = inst.result;
        match (inst.op, inst.words) {
            (Op::Name | Op::MemberName, _) => {}
            (_, &[_, target, ..]) if inst.class == Class::Annotation => {
                let sum = &mut if is_address(inst) { &mut addresses } else { &mut notes }[target as usize];
                *sum = sum.wrapping_add(inst.hash(2, &hashes));
            }
            _ if id == 0 => {}
            (Op::Variable, &[_, _, _, class, ..])
                if addresses[id] != 0 || class == StorageClass::PushConstant as u32 =>
            {
                hashes[id] = mix(addresses[id], class.into())
            }
            (Op::TypeStruct, &[_, _, first, ..]) => {
                hashes[id] = mix(Op::TypeStruct as u64, hashes[first as usize])
            }
            _ => hashes[id] = mix(inst.hash(1, &hashes), notes[id].wrapping_add(addresses[id])),
        }
    }
    hashes
}

/// Each declaration comes just before the first that needs it, and its decorations in the same order. Variables
/// and specialization constants keep theirs, which reflection shows.
fn sorted<'a>(head: &[Inst<'a>], hashes: &[u64]) -> Vec<Inst<'a>> {
    let (before, declarations) =
        head.split_at(head.iter().position(|it| it.class == Class::Type).unwrap_or(head.len()));
    let is_free = |it: &Inst| {
        it.result != 0
            && (matches!(it.class, Class::Type | Class::Constant)
                || matches!(it.op, Op::Variable | Op::Undef))
    };
    let ties_order = |it: &Inst| matches!(it.op, Op::DecorateId | Op::MemberDecorateIdEXT | Op::Line);
    if !declarations.iter().all(is_free) || before.iter().any(ties_order) {
        return head.to_vec();
    }
    let mut roots: Vec<&Inst> = declarations.iter().collect();
    roots.sort_by_key(|it| match it.op {
        Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse => (0, 0, 0, 0),
        Op::Variable => (1, 0, 0, 0),
        Op::Constant => (2, hashes[it.words[1] as usize], it.words[3], hashes[it.result]),
        _ if it.class == Class::Type => (3, 0, 0, hashes[it.result]),
        _ => (2, hashes[it.words[1] as usize], 0, hashes[it.result]),
    });
    let mut unwritten: FxHashMap<usize, &Inst> = declarations.iter().map(|it| (it.result, it)).collect();
    let (mut all, mut positions) = (before.to_vec(), vec![usize::MAX; hashes.len()]);
    // Each comes with whether what it needs has been written.
    let mut pending: Vec<(usize, bool)> = roots.iter().rev().map(|it| (it.result, false)).collect();
    while let Some((id, is_ready)) = pending.pop() {
        match unwritten.get(&id) {
            Some(inst) if !is_ready => {
                pending.push((id, true));
                pending.extend(inst.ids().rev().filter(|&it| it != id).map(|it| (it, false)));
            }
            Some(&&inst) => {
                positions[id] = all.len();
                all.push(inst);
                unwritten.remove(&id);
            }
            None => {}
        }
    }
    let is_name = |it: &Inst| matches!(it.op, Op::Name | Op::MemberName);
    for run in all.chunk_by_mut(|a, b| a.class == b.class && is_name(a) == is_name(b)) {
        if run[0].class == Class::Annotation {
            run.sort_by_key(|it| positions[it.words[1] as usize]);
        }
    }
    all
}
