//! A program's tunes, as a host or a tool sees them.

use std::fmt;
use std::sync::Arc;

use posec_package::tables::TuneKind;

use crate::def::ProgramDef;
use crate::handle::position;
use crate::{Error, Graph, Program, Value};

/// A value that can be changed while its program runs. A change reaches every character of that program at the start of its next
/// update, on any thread.
#[derive(Clone)]
pub struct Tune {
    program: Arc<ProgramDef>,
    index: usize,
}

impl Program {
    /// The tune of some name. It serves this load of the program; a reload has the same value, unless its default has been edited.
    ///
    /// # Errors
    /// If there is none.
    pub fn tune(&self, name: &str) -> Result<Tune, Error> {
        Tune::named(&self.def, name)
    }

    /// Every tune, in the order written.
    pub fn tunes(&self) -> impl ExactSizeIterator<Item = Tune> {
        Tune::all(&self.def)
    }
}

impl Graph {
    /// As [`Program::tune`], in its own program.
    ///
    /// # Errors
    /// If there is none.
    pub fn tune(&self, name: &str) -> Result<Tune, Error> {
        Tune::named(&self.0.program, name)
    }

    /// Every tune of its program.
    pub fn tunes(&self) -> impl ExactSizeIterator<Item = Tune> {
        Tune::all(&self.0.program)
    }
}

impl Tune {
    fn named(program: &Arc<ProgramDef>, name: &str) -> Result<Self, Error> {
        let names = program.tunes.iter().map(|tune| &*tune.name);
        let index = position(&program.path, "tune", names, program.short(name))?;
        Ok(Self { program: program.clone(), index })
    }

    fn all(program: &Arc<ProgramDef>) -> impl ExactSizeIterator<Item = Self> {
        (0..program.tunes.len()).map(|index| Self { program: program.clone(), index })
    }

    /// As the script declares it.
    pub fn name(&self) -> &str {
        &self.program.tunes[self.index].name
    }

    /// What it is now.
    pub fn value(&self) -> Value {
        self.typed(self.program.tuning.get(self.index))
    }

    /// What the script gives it.
    pub fn default(&self) -> Value {
        self.typed(self.program.tunes[self.index].default)
    }

    /// The least and the most that it can be, if the script says.
    pub fn range(&self) -> Option<[Value; 2]> {
        self.program.tunes[self.index].range.map(|ends| ends.map(|end| self.typed(end)))
    }

    /// Changes it. An angle is in radians.
    ///
    /// # Errors
    /// If the value is of another type, or out of range. Then nothing changes.
    pub fn set(&self, value: impl Into<Value>) -> Result<(), Error> {
        let (declared, value) = (&self.program.tunes[self.index], value.into());
        let is_float = matches!(declared.kind, TuneKind::Float | TuneKind::Angle);
        let number = match (declared.kind, &value) {
            (TuneKind::Bool, &Value::Bool(value)) => Some(value.into()),
            (TuneKind::Int, &Value::Int(value)) => Some(value as f64),
            (_, &Value::Int(value)) if is_float => Some((value as f32).into()),
            (_, &(Value::Float(value) | Value::Angle(value))) if is_float => Some(value.into()),
            _ => None,
        };
        if let Some(number) = number.filter(|&number| declared.allows(number)) {
            self.program.tuning.set(self.index, number);
            return Ok(());
        }
        let wanted = match declared.kind {
            TuneKind::Bool => "`true` or `false`",
            TuneKind::Int => "a whole number",
            TuneKind::Float => "a number",
            TuneKind::Angle => "an angle",
        };
        let range =
            self.range().map_or(String::new(), |[least, most]| format!(" from {least} to {most}"));
        Err(Error::lookup(format!(
            "`{}` was given `{value}`; it takes {wanted}{range}",
            self.name()
        )))
    }

    fn typed(&self, number: f64) -> Value {
        match self.program.tunes[self.index].kind {
            TuneKind::Bool => Value::Bool(number != 0.0),
            TuneKind::Int => Value::Int(number as i64),
            TuneKind::Float => Value::Float(number as f32),
            TuneKind::Angle => Value::Angle(number as f32),
        }
    }
}

impl fmt::Debug for Tune {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} = {}", self.name(), self.value())
    }
}
