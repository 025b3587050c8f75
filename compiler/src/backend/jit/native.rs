//! The boundary with machine code: the memory that holds it, the way in, and its ways back out.

#![allow(unsafe_code)]

use std::mem::offset_of;
use std::sync::{Mutex, PoisonError};

use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Linkage, Module as _, ModuleError, default_libcall_names};

use super::{Image, Target, link};
use crate::ir::{FunctionId, Math, Module, Space};
use crate::{BackendError, Host, Memory};

/// The one argument of every function.
#[repr(C)]
pub(super) struct Context<'a> {
    spaces: [*mut u32; Space::COUNT],
    helpers: *const usize,
    scratch_words: usize,
    logic_words: usize,
    host: &'a mut dyn Host,
}

impl Context<'_> {
    pub const HELPERS: i32 = offset_of!(Self, helpers) as i32;

    /// The offset of the pointer to a space.
    pub fn space(space: Space) -> i32 {
        (offset_of!(Self, spaces) + space as usize * size_of::<*mut u32>()) as i32
    }
}

/// A Rust function that machine code calls, or a word that it sets.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Helper {
    /// `fn(f32, f32) -> f32`
    Math(Math),
    /// `fn(f32) -> f32`, as is the next.
    Floor,
    Ceil,
    /// `fn(context, index)`
    Extern,
    /// `fn(context, kind, site)`
    Fault,
    /// An aligned store to it is a relaxed atomic one, on every target.
    Running,
}

impl Helper {
    fn address(self) -> usize {
        let function = match self {
            Helper::Math(math) => math.function() as *const (),
            Helper::Floor => floor as *const (),
            Helper::Ceil => ceil as *const (),
            Helper::Extern => call_extern as *const (),
            Helper::Fault => report_fault as *const (),
            Helper::Running => crate::RUNNING.as_ptr().cast_const().cast(),
        };
        function.expose_provenance()
    }
}

extern "C" fn floor(value: f32) -> f32 {
    value.floor()
}

extern "C" fn ceil(value: f32) -> f32 {
    value.ceil()
}

unsafe extern "C" fn call_extern(context: &mut Context, index: u32) {
    let start = context.spaces[Space::Scratch as usize];
    // SAFETY: an extern counts as touching the scratch space, so the caller of `Native::run` lent at
    // least this many words, and the machine code that shares them is waiting for this call.
    let scratch = unsafe { std::slice::from_raw_parts_mut(start, context.scratch_words) };
    let start = context.spaces[Space::Logic as usize];
    // SAFETY: this is the logic space just as the caller lent it, and it is apart from the scratch.
    let logic = unsafe { std::slice::from_raw_parts_mut(start, context.logic_words) };
    context.host.call(index, scratch, logic);
}

extern "C" fn report_fault(context: &mut Context, kind: i32, site: i32) {
    context.host.fault(kind, site);
}

/// The helpers that a module calls, in the order of the table that its context points to.
#[derive(Default)]
pub(super) struct Helpers(Vec<Helper>);

impl Helpers {
    /// The helper's offset in the table, to which it is added if need be.
    pub fn offset(&mut self, helper: Helper) -> i32 {
        let index = self.0.iter().position(|&known| known == helper).unwrap_or_else(|| {
            self.0.push(helper);
            self.0.len() - 1
        });
        (index * size_of::<usize>()) as i32
    }
}

type Entry = unsafe extern "C" fn(*mut Context);

/// A module's machine code.
pub struct Native {
    entries: Vec<Entry>,
    helpers: Vec<usize>,
    scratch_words: usize,
    _pages: Box<Pages>,
}

impl Native {
    pub fn new(
        module: &Module,
        target: &Target,
        known: &super::Routines,
    ) -> Result<Self, BackendError> {
        let image = link(module, target, known)?;
        let (pages, text) =
            Pages::load(&image, target).map_err(|error| BackendError::Memory(error.to_string()))?;
        let entry = |&offset| {
            // SAFETY: a function of this signature starts at the offset, in pages that are
            // executable and are kept for as long as the entries.
            unsafe { std::mem::transmute::<*const u8, Entry>(text.add(offset)) }
        };
        Ok(Self {
            entries: image.entries.iter().map(entry).collect(),
            helpers: image.helpers.0.iter().map(|helper| helper.address()).collect(),
            scratch_words: module.sizes[Space::Scratch as usize] as usize,
            _pages: Box::new(pages),
        })
    }

    /// # Safety
    /// Each space that the function or its callees touch must be as large as the module says.
    #[inline]
    pub unsafe fn run(&self, function: FunctionId, memory: &mut Memory, host: &mut dyn Host) {
        let mut context = Context {
            spaces: [
                memory.logic.as_mut_ptr(),
                memory.cosmetic.as_mut_ptr(),
                memory.scratch.as_mut_ptr(),
                memory.poses.as_mut_ptr(),
                memory.tables.as_ptr().cast_mut(),
            ],
            helpers: self.helpers.as_ptr(),
            scratch_words: self.scratch_words,
            logic_words: memory.logic.len(),
            host,
        };
        // SAFETY: the module was verified and confined, so it never stores to the tables, and keeps its
        // addresses inside the module's sizes, which the caller vouches for.
        unsafe { self.entries[function.0 as usize](&mut context) }
    }
}

/// Executable memory, which Cranelift would leak unless told to free it. The lock is never taken: it
/// makes the pages `Sync`.
struct Pages(Mutex<Option<JITModule>>);

impl Pages {
    fn load(image: &Image, target: &Target) -> Result<(Self, *const u8), Box<ModuleError>> {
        let builder = JITBuilder::with_isa(target.isa.clone(), default_libcall_names());
        let mut pages = Self(Mutex::new(None));
        let jit = pages.module().insert(JITModule::new(builder));
        let id = jit.declare_function("posec", Linkage::Local, &jit.make_signature())?;
        jit.define_function_bytes(id, image.align.into(), &image.text, &[])?;
        jit.finalize_definitions()?;
        let text = jit.get_finalized_function(id);
        Ok((pages, text))
    }

    fn module(&mut self) -> &mut Option<JITModule> {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        if let Some(jit) = self.module().take() {
            // SAFETY: the code runs only under a borrow of the `Native` that owns these pages.
            unsafe { jit.free_memory() }
        }
    }
}
