//! Writes a function's instructions, folding constants and reusing what is already computed.

use rustc_hash::FxHashMap;

use super::{
    Address, Binary, Compare, Function, Inst, Label, Op, Register, Type, Unary, Val, fold, prune,
};

#[derive(Default)]
pub struct Builder {
    code: Vec<Inst>,
    /// For each register, the operation that sets it, if one does.
    sources: Vec<Option<Op>>,
    labels: u32,
    /// Operations whose results reach the current block, and the order in which they were made.
    known: FxHashMap<Op, Register>,
    learnt: Vec<Op>,
    /// For a profiler: each instruction from which on the code is some site's, or its caller's.
    sites: Vec<(usize, Option<u32>)>,
    /// Instructions on the longest path to here. Whoever branches keeps it true.
    pub work: u64,
}

/// A moment in building, to go back to.
#[derive(Clone, Copy)]
pub struct Mark {
    code: usize,
    learnt: usize,
}

impl Builder {
    pub fn len(&self) -> usize {
        self.code.len()
    }

    pub fn mark(&self) -> Mark {
        Mark { code: self.code.len(), learnt: self.learnt.len() }
    }

    /// Stops reusing the results made since a mark, because they do not reach the next block.
    pub fn forget(&mut self, mark: Mark) {
        for op in self.learnt.drain(mark.learnt.min(self.learnt.len())..) {
            self.known.remove(&op);
        }
    }

    /// Takes back all that was written since a mark.
    pub fn undo(&mut self, mark: Mark) {
        self.forget(mark);
        self.truncate(mark.code);
    }

    fn truncate(&mut self, length: usize) {
        self.code.truncate(length);
        self.sites
            .iter_mut()
            .rev()
            .take_while(|site| site.0 > length)
            .for_each(|site| site.0 = length);
    }

    pub fn site(&self) -> Option<u32> {
        self.sites.last()?.1
    }

    pub fn enter(&mut self, site: Option<u32>) {
        self.sites.push((self.code.len(), site));
    }

    /// Whether anything written since a mark has an effect.
    pub fn acted_since(&self, mark: Mark) -> bool {
        self.code[mark.code..].iter().any(|inst| !matches!(inst, Inst::Let(..) | Inst::Load(..)))
    }

    pub fn push(&mut self, inst: Inst) {
        self.work += 1;
        self.code.push(inst);
    }

    /// Rewrites an instruction, or with `None` removes the last.
    pub fn replace(&mut self, at: usize, inst: Option<Inst>) {
        match inst {
            Some(inst) => self.code[at] = inst,
            None => self.truncate(at),
        }
    }

    pub fn register(&mut self, ty: Type) -> Register {
        self.sources.push(None);
        Register { index: self.sources.len() as u32 - 1, ty }
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    pub fn block(&mut self, label: Label, params: Vec<Register>, cold: bool) {
        self.code.push(Inst::Block { label, params, cold });
    }

    pub fn load(&mut self, ty: Type, address: Address) -> Val {
        let register = self.register(ty);
        self.push(Inst::Load(register, address));
        Val::Register(register)
    }

    pub fn store(&mut self, address: Address, value: Val) {
        self.push(Inst::Store(address, value));
    }

    pub fn op(&mut self, op: Op) -> Val {
        fold(op).or_else(|| self.simplify(op)).unwrap_or_else(|| self.exact(op))
    }

    /// An operation that is not simplified. Adding zero, for one, changes the sign of a negative zero.
    pub fn exact(&mut self, op: Op) -> Val {
        if let Some(value) = fold(op) {
            return value;
        }
        if let Some(&register) = self.known.get(&op) {
            return Val::Register(register);
        }
        let register = self.register(op.ty());
        self.sources[register.index as usize] = Some(op);
        self.known.insert(op, register);
        self.learnt.push(op);
        self.push(Inst::Let(register, op));
        Val::Register(register)
    }

    pub fn unary(&mut self, op: Unary, value: Val) -> Val {
        self.op(Op::Unary(op, value))
    }

    pub fn binary(&mut self, op: Binary, left: Val, right: Val) -> Val {
        self.op(Op::Binary(op, left, right))
    }

    pub fn compare(&mut self, op: Compare, left: Val, right: Val) -> Val {
        self.op(Op::Compare(op, left, right))
    }

    pub fn select(&mut self, condition: Val, yes: Val, no: Val) -> Val {
        self.op(Op::Select(condition, yes, no))
    }

    pub fn not(&mut self, truth: Val) -> Val {
        self.compare(Compare::Equal, truth, Val::Int(0))
    }

    fn source(&self, value: Val) -> Option<Op> {
        let Val::Register(register) = value else { return None };
        self.sources[register.index as usize]
    }

    /// Whether a few steps of arithmetic lead from `origin` to `value`.
    pub fn follows_from(&self, value: Val, origin: Val) -> bool {
        fn within(b: &Builder, value: Val, origin: Val, steps: u32) -> bool {
            value == origin
                || matches!(b.source(value), Some(Op::Binary(_, left, right))
                    if steps > 0 && [left, right].iter().any(|&it| within(b, it, origin, steps - 1)))
        }
        within(self, value, origin, 6)
    }

    fn simplify(&mut self, op: Op) -> Option<Val> {
        let is = |value, number: i32| match value {
            Val::Int(value) => value == number,
            Val::Float(bits) => bits == (number as f32).to_bits(),
            Val::Vector(lanes) => lanes == [(number as f32).to_bits(); 4],
            Val::Register(_) => false,
        };
        // `And` and `Or` are only ever given truth values.
        Some(match op {
            Op::Binary(Binary::Multiply | Binary::Divide | Binary::And, a, b) if is(b, 1) => a,
            Op::Binary(Binary::Multiply | Binary::And, a, b) if is(a, 1) => b,
            Op::Binary(Binary::Add | Binary::Subtract | Binary::Or, a, b) if is(b, 0) => a,
            Op::Binary(Binary::Add | Binary::Or, a, b) if is(a, 0) => b,
            Op::Binary(Binary::And, a, b) if is(a, 0) || is(b, 0) => Val::Int(0),
            Op::Binary(Binary::Or, a, b) if is(a, 1) || is(b, 1) => Val::Int(1),
            Op::Select(_, yes, no) if yes == no => yes,
            Op::Compare(compare, a, b) if a == b && a.ty() == Type::Int => {
                Val::Int(matches!(compare, Compare::Equal | Compare::LessEqual).into())
            }
            Op::Shuffle(a, _, [0, 1, 2, 3]) => a,
            Op::Shuffle(a, b, picks) if a == b => match self.source(a)? {
                Op::Unary(Unary::Splat, _) => a,
                Op::Shuffle(c, d, inner) if c == d => {
                    self.op(Op::Shuffle(c, d, picks.map(|pick| inner[usize::from(pick % 4)])))
                }
                _ => return None,
            },
            Op::Unary(Unary::Splat, value) => match self.source(value)? {
                Op::Lane(vector, lane) => self.op(Op::Shuffle(vector, vector, [lane; 4])),
                _ => return None,
            },
            Op::Lane(vector, lane) => return self.known_lane(vector, lane),
            _ => return None,
        })
    }

    /// The float that was put in a lane, if that was done just before.
    fn known_lane(&mut self, mut vector: Val, lane: u8) -> Option<Val> {
        for _ in 0..4 {
            match self.source(vector) {
                Some(Op::Unary(Unary::Splat, value)) => return Some(value),
                Some(Op::Insert(_, at, value)) if at == lane => return Some(value),
                Some(Op::Insert(rest, ..)) => vector = rest,
                _ => break,
            }
        }
        fold(Op::Lane(vector, lane))
    }

    pub fn finish(mut self, name: String) -> Function {
        self.code.push(Inst::Return);
        if !self.sites.is_empty() {
            self.mark_sites();
        }
        let registers = self.sources.len() as u32;
        let mut function = Function { name, code: self.code, registers, labels: self.labels };
        prune(&mut function);
        // A mark that another follows at once says nothing.
        function.code.dedup_by(|next, last| {
            let is_idle = matches!((&*last, &*next), (Inst::Running(_), Inst::Running(_)));
            is_idle && {
                std::mem::swap(next, last);
                true
            }
        });
        function
    }

    /// This is done last, so that the marks change nothing else in the code.
    fn mark_sites(&mut self) {
        let (mut sites, mut due, mut said) = (&self.sites[..], None, None);
        for (index, inst) in std::mem::take(&mut self.code).into_iter().enumerate() {
            while let [(from, site), rest @ ..] = sites
                && *from <= index
            {
                (due, sites) = (*site, rest);
            }
            if !matches!(inst, Inst::Block { .. }) && std::mem::replace(&mut said, due) != due {
                self.code.extend(due.map(Inst::Running));
            }
            if matches!(inst, Inst::Block { .. } | Inst::Call(_)) {
                said = None;
            }
            self.code.push(inst);
        }
    }
}
