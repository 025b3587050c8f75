//! Runs the IR: as machine code from Cranelift, or on an interpreter that gives the same bits.

mod interpreter;
#[cfg(feature = "jit")]
mod jit;

use std::sync::atomic::AtomicU32;

use crate::ir::{FunctionId, Inst, Module, Space, confine, verify};
use interpreter::Interpreter;

/// The site that profiled code is running, for another thread to sample.
pub static RUNNING: AtomicU32 = AtomicU32::new(0);

/// The words of each [`Space`]. A space that a function never touches may be empty.
pub struct Memory<'a> {
    pub logic: &'a mut [u32],
    pub cosmetic: &'a mut [u32],
    pub scratch: &'a mut [u32],
    pub poses: &'a mut [u32],
    pub tables: &'a [u32],
}

impl Memory<'_> {
    #[inline]
    fn spaces(&self) -> [&[u32]; Space::COUNT] {
        [self.logic, self.cosmetic, self.scratch, self.poses, self.tables]
    }
}

/// What running code asks of its caller. A panic cannot unwind through machine code, so one that
/// leaves either method aborts the process.
pub trait Host {
    /// Runs an `extern fn` or a service, whose arguments and results are in the module's scratch space.
    fn call(&mut self, index: u32, scratch: &mut [u32], logic: &mut [u32]);
    fn fault(&mut self, kind: i32, site: i32);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    Jit,
    Interpreter,
}

impl Default for Backend {
    /// The JIT, wherever there is one.
    fn default() -> Self {
        #[cfg(feature = "jit")]
        if jit::Target::native().is_ok() {
            return Self::Jit;
        }
        Self::Interpreter
    }
}

/// A step on the way to machine code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Cranelift's own IR.
    Clif,
    Asm,
}

#[derive(Debug, thiserror::Error)]
pub enum BackendError {
    #[error("machine code is not available: {0}")]
    Unavailable(&'static str),
    #[error("the code is malformed: {0}")]
    Malformed(String),
    #[error("`{function}` could not be compiled: {cause}")]
    Compile { function: String, cause: String },
    #[error(
        "`{function}` holds too many values at once: it needs {bytes} bytes of stack, and the \
         limit is {limit}"
    )]
    Stack { function: String, bytes: u64, limit: u64 },
    #[error("the system refused memory for machine code: {0}")]
    Memory(String),
}

#[cfg(not(feature = "jit"))]
const NO_JIT: BackendError = BackendError::Unavailable("posec was built without its `jit` feature");

/// Machine code that one compilation leaves for the next.
#[derive(Default)]
pub struct Reuse {
    #[cfg(feature = "jit")]
    routines: jit::Routines,
}

impl Reuse {
    /// Drops what has not been used since this was last called.
    pub fn sweep(&self) {
        #[cfg(feature = "jit")]
        self.routines.sweep();
    }
}

/// A module, ready to run on any number of threads.
pub struct Executable {
    /// For each function, the least length of each space.
    needs: Vec<[usize; Space::COUNT]>,
    scratch_words: usize,
    code: Code,
}

enum Code {
    #[cfg(feature = "jit")]
    Native(jit::Native),
    Interpreted(Interpreter),
}

impl Executable {
    /// Fails unless the module passes [`verify`]. Whatever it does, and whatever its memory holds, it then stays inside
    /// its spaces.
    pub fn new(module: Module, backend: Backend) -> Result<Self, BackendError> {
        Self::reusing(module, backend, &Reuse::default())
    }

    /// The same, but a function that has been compiled before is not compiled again.
    #[cfg_attr(not(feature = "jit"), allow(unused_variables))]
    pub fn reusing(module: Module, backend: Backend, reuse: &Reuse) -> Result<Self, BackendError> {
        let module = confined(module)?;
        match backend {
            #[cfg(feature = "jit")]
            Backend::Jit => Self::compile(&module, &jit::Target::native()?, reuse),
            #[cfg(not(feature = "jit"))]
            Backend::Jit => Err(NO_JIT),
            Backend::Interpreter => {
                let mut needs = needs(&module);
                let interpreter = Interpreter::new(module);
                let scratch_words = interpreter.scratch_words();
                needs.iter_mut().for_each(|needs| needs[Space::Scratch as usize] = scratch_words);
                Ok(Self { needs, scratch_words, code: Code::Interpreted(interpreter) })
            }
        }
    }

    /// Machine code for the oldest CPU of this architecture, so that a new one can test it.
    #[cfg(feature = "jit")]
    pub fn baseline(module: &Module) -> Result<Self, BackendError> {
        Self::compile(&confined(module.clone())?, &jit::Target::baseline()?, &Reuse::default())
    }

    #[cfg(feature = "jit")]
    fn compile(module: &Module, target: &jit::Target, reuse: &Reuse) -> Result<Self, BackendError> {
        Ok(Self {
            needs: needs(module),
            scratch_words: module.sizes[Space::Scratch as usize] as usize,
            code: Code::Native(jit::Native::new(module, target, &reuse.routines)?),
        })
    }

    /// The length to give [`Memory::scratch`].
    pub fn scratch_words(&self) -> usize {
        self.scratch_words
    }

    /// Runs a function to its end, without allocating.
    ///
    /// # Panics
    /// If a space that the function or its callees touch is smaller than the module says.
    #[inline(always)]
    pub fn run(&self, function: FunctionId, memory: &mut Memory, host: &mut dyn Host) {
        let needs = &self.needs[function.0 as usize];
        for (words, &needed) in memory.spaces().iter().zip(needs) {
            if words.len() < needed {
                too_small(memory, needs);
            }
        }
        match &self.code {
            #[cfg(feature = "jit")]
            #[allow(unsafe_code)]
            // SAFETY: each space that the function touches has just been checked.
            Code::Native(native) => unsafe { native.run(function, memory, host) },
            Code::Interpreted(interpreter) => interpreter.run(function, memory, host),
        }
    }
}

/// What machine code's safety rests on, since it checks nothing itself.
fn confined(mut module: Module) -> Result<Module, BackendError> {
    verify(&module).map_err(BackendError::Malformed)?;
    confine(&mut module);
    Ok(module)
}

#[cold]
#[inline(never)]
fn too_small(memory: &Memory, needs: &[usize; Space::COUNT]) -> ! {
    let given = memory.spaces().map(<[u32]>::len);
    panic!("the function needs spaces of {needs:?} words, but was given {given:?}")
}

/// For each function, the sizes of the spaces that it or its callees touch, and zero for the rest.
fn needs(module: &Module) -> Vec<[usize; Space::COUNT]> {
    let mut all: Vec<[usize; Space::COUNT]> = Vec::with_capacity(module.functions.len());
    for function in &module.functions {
        let mut needs = [0; Space::COUNT];
        for inst in &function.code {
            let space = match inst {
                Inst::Load(_, address) | Inst::Store(address, _) => address.space,
                Inst::Extern(_) => Space::Scratch,
                Inst::Call(callee) => {
                    let inner = all[callee.0 as usize];
                    needs = std::array::from_fn(|space| needs[space].max(inner[space]));
                    continue;
                }
                _ => continue,
            };
            needs[space as usize] = module.sizes[space as usize] as usize;
        }
        all.push(needs);
    }
    all
}

/// What the JIT makes of a module, as text.
#[cfg(feature = "jit")]
pub fn emit(module: &Module, stage: Stage) -> Result<String, BackendError> {
    jit::listing(&confined(module.clone())?, &jit::Target::native()?, stage)
}

/// What the JIT would make of a module, had it been built in.
#[cfg(not(feature = "jit"))]
pub fn emit(_: &Module, _: Stage) -> Result<String, BackendError> {
    Err(NO_JIT)
}
