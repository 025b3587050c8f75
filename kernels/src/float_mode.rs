//! Runs code in the floating-point mode that IEEE 754 starts with, whatever mode the host has put its thread in.
//!
//! Engines often turn on flush-to-zero, which changes any result that is close enough to zero.

/// Whether this thread rounds to nearest, keeps subnormal numbers, and traps nothing.
#[inline(always)]
pub fn has_standard_floats() -> bool {
    register::read() & register::CONTROLS == register::STANDARD
}

/// Runs code in the standard mode, and then puts the thread's own back, even after a panic.
#[inline(always)]
pub fn with_standard_floats<T>(code: impl FnOnce() -> T) -> T {
    let _host = (!has_standard_floats()).then(HostMode::leave);
    apart(code)
}

/// The compiler takes arithmetic to depend on no mode, and would be free to move it across a switch if it were inlined.
#[inline(never)]
fn apart<T>(code: impl FnOnce() -> T) -> T {
    std::hint::black_box(code)()
}

/// Puts a mode back when it is dropped.
struct HostMode(register::Bits);

impl HostMode {
    #[cold]
    fn leave() -> Self {
        let host = register::read();
        register::write(host & !register::CONTROLS | register::STANDARD);
        Self(host)
    }
}

impl Drop for HostMode {
    fn drop(&mut self) {
        register::write(self.0);
    }
}

/// MXCSR. Its lowest six bits only tell which exceptions have happened.
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod register {
    use std::arch::asm;

    pub type Bits = u32;
    pub const CONTROLS: Bits = 0xffc0;
    pub const STANDARD: Bits = 0x1f80;

    #[inline(always)]
    pub fn read() -> Bits {
        let mut bits = 0;
        // SAFETY: every x86-64 has the instruction, and it writes only these four bytes.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        bits
    }

    pub fn write(bits: Bits) {
        // SAFETY: the mode is the standard one, which Rust assumes, or else the one that the thread came with.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) };
    }
}

/// FPCR, all of whose bits are controls.
#[cfg(target_arch = "aarch64")]
#[allow(unsafe_code)]
mod register {
    use std::arch::asm;

    pub type Bits = u64;
    pub const CONTROLS: Bits = !0;
    pub const STANDARD: Bits = 0;

    #[inline(always)]
    pub fn read() -> Bits {
        let bits;
        // SAFETY: any code may read the register.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nomem, nostack, preserves_flags)) };
        bits
    }

    pub fn write(bits: Bits) {
        // SAFETY: the mode is the standard one, which Rust assumes, or else the one that the thread came with.
        unsafe { asm!("msr fpcr, {}", in(reg) bits, options(nostack)) };
    }
}

/// Elsewhere the mode is left alone. WebAssembly has no other.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod register {
    pub type Bits = u32;
    pub const CONTROLS: Bits = !0;
    pub const STANDARD: Bits = 0;

    pub fn read() -> Bits {
        STANDARD
    }

    pub fn write(_: Bits) {}
}
