//! What is true of the JIT alone: its listings, its stack, and the instructions that it picks.

use posec_compiler::ir::*;
use posec_compiler::{Backend, BackendError, Executable, Stage, emit};

use crate::build::{Builder, World, at};

#[test]
fn listings_name_each_function() {
    let module = crate::run::fibonacci(3);
    let [clif, asm] = [Stage::Clif, Stage::Asm].map(|stage| emit(&module, stage).unwrap());
    assert!(clif.contains("; u0:1 test\n") && clif.contains("brif") && clif.contains(" cold:"));
    assert!(asm.contains("; u0:1 test\n") && asm.contains("ret") && !asm.contains("brif"));
}

#[test]
fn a_chain_of_calls_cannot_outgrow_the_stack() {
    // Each link keeps 16 KB of vectors across its call.
    let chain = |links: u32| {
        let link = |index: u32| {
            let mut b = Builder::default();
            let held: Vec<_> =
                (0..1000).map(|_| b.load(Type::Vector, at(Space::Tables, 0))).collect();
            b.push(index.checked_sub(1).map_or(Inst::Extern(0), |id| Inst::Call(FunctionId(id))));
            held.into_iter().for_each(|value| b.store(at(Space::Logic, 0), value));
            b.finish()
        };
        Module { functions: (0..links).map(link).collect(), sizes: [4; Space::COUNT] }
    };
    let mut world = World::zeroed(&chain(0));
    world.spaces[Space::Tables as usize] = vec![1, 2, 3, 4];
    let end = world.after(&Executable::new(chain(3), Backend::Jit).unwrap(), 2);
    assert_eq!(end.spaces[Space::Logic as usize], [1, 2, 3, 4]);
    assert!(matches!(Executable::new(chain(17), Backend::Jit), Err(BackendError::Stack { .. })));
}
