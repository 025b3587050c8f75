//! Rhai's float functions and `**`, from `libm`. Its own call the system's, whose last bits differ from one system to the next.

use libm::Libm;
use rhai::{Engine, FLOAT, INT};

type Float = Libm<FLOAT>;

pub fn register(engine: &mut Engine) {
    let mut unary = |name, function: fn(FLOAT) -> FLOAT| _ = engine.register_fn(name, function);
    unary("sin", Float::sin);
    unary("cos", Float::cos);
    unary("tan", Float::tan);
    unary("sinh", Float::sinh);
    unary("cosh", Float::cosh);
    unary("tanh", Float::tanh);
    unary("asin", Float::asin);
    unary("acos", Float::acos);
    unary("atan", Float::atan);
    unary("asinh", Float::asinh);
    unary("acosh", Float::acosh);
    unary("atanh", Float::atanh);
    unary("exp", Float::exp);
    unary("ln", Float::log);
    unary("log", Float::log10);
    engine
        .register_fn("atan", Float::atan2)
        .register_fn("hypot", Float::hypot)
        .register_fn("log", |x: FLOAT, base: FLOAT| Float::log(x) / Float::log(base));

    // Rhai has powers of both widths, whichever is its `FLOAT`.
    macro_rules! powers {
        ($($float:ty),*) => {$(
            let pow = Libm::<$float>::pow;
            engine
                .register_fn("**", pow)
                .register_fn("**", move |x: $float, y: INT| pow(x, y as $float))
                .register_fn("**", move |x: INT, y: $float| pow(x as $float, y))
                .register_fn("**=", move |x: &mut $float, y: $float| *x = pow(*x, y))
                .register_fn("**=", move |x: &mut $float, y: INT| *x = pow(*x, y as $float));
        )*};
    }
    powers!(f32, f64);
    // A fast operator is always Rhai's own, both when it runs and when constants are folded.
    engine.set_fast_operators(false);
}
