//! A child process that answers requests. It ends when its input closes, so also if this one fails.

use std::io::BufReader;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::protocol::{Request, Result, receive, send};

pub struct Server {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Server {
    pub fn start(command: &mut Command) -> Result<Self> {
        let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = started.map_err(|cause| format!("cannot start {command:?}: {cause}"))?;
        let input = child.stdin.take().ok_or("the other process has no input")?;
        let output = BufReader::new(child.stdout.take().ok_or("the other process has no output")?);
        Ok(Self { child, input, output })
    }

    pub fn tell(&mut self, message: &impl Serialize) -> Result<()> {
        send(&mut self.input, message)
    }

    pub fn answer<T: DeserializeOwned>(&mut self) -> Result<T> {
        Ok(receive(&mut self.output)?.ok_or("the other process stopped early")?)
    }

    pub fn ask<T: DeserializeOwned>(&mut self, request: &Request) -> Result<T> {
        self.tell(request)?;
        self.answer()
    }

    pub fn stop(mut self) -> Result<()> {
        drop(self.input);
        let status = self.child.wait()?;
        status.success().then_some(()).ok_or(format!("the other process failed: {status}").into())
    }
}
