//! Plays a graph as machine code and on the interpreter at once, and insists that they agree.
//! So must a twin that starts each update from saved bytes, which shows that those lack nothing.

use std::cell::Cell;
use std::fmt::Debug;

use glam::Mat4;
use posec::{Data, Engine, Graph, Instance, ModelPose, Program, Transform, internal};

use crate::load_with;

pub struct Play {
    /// The JIT's, then the interpreter's.
    sides: [Side; 2],
    /// For how many more updates a twin that is restored from saved bytes must agree too.
    twins: u32,
}

thread_local! {
 static IS_TWIN: Cell<bool> = const { Cell::new(false) };
}

struct Side {
    graph: Graph,
    instance: Instance,
    pose: ModelPose,
}

impl Play {
    /// The first graph of a script.
    pub fn new(script: &str) -> Self {
        Self::with(Engine::new(), script, &[])
    }

    pub fn with(engine: Engine, script: &str, files: &[(&str, &str)]) -> Self {
        Self::of(|interpret| {
            let program = load_with(engine.clone().interpret(interpret), script, files);
            program.unwrap_or_else(|error| panic!("{error}\n\n{script}"))
        })
    }

    /// The first graph of a program, which is loaded to be interpreted or not.
    pub fn of(load: impl Fn(bool) -> Program) -> Self {
        Self::both([false, true].map(|interpret| load(interpret).graphs()[0].clone()))
    }

    /// One graph, compiled and then interpreted.
    pub fn both(graphs: [Graph; 2]) -> Self {
        let sides =
            graphs.map(|graph| Side { instance: graph.spawn(), pose: graph.model_pose(), graph });
        Self { sides, twins: 100 }
    }

    /// Whether it is the twin that is calling an extern.
    pub fn is_twin() -> bool {
        IS_TWIN.get()
    }

    /// Does the same to both instances.
    pub fn each(&mut self, act: impl Fn(&Graph, &mut Instance)) -> &mut Self {
        self.sides.iter_mut().for_each(|side| act(&side.graph, &mut side.instance));
        self
    }

    pub fn set<T: Data + Copy>(&mut self, input: &str, value: T) -> &mut Self {
        self.each(|graph, instance| instance.set(graph.input(input).unwrap(), value))
    }

    pub fn fire<T: Data + Copy>(&mut self, trigger: &str, payload: T) -> &mut Self {
        self.each(|graph, instance| instance.fire(graph.trigger(trigger).unwrap(), payload))
    }

    pub fn update(&mut self, dt: f32) -> &mut Self {
        let twin = (self.twins > 0).then(|| {
            let mut twin = self.graph().spawn();
            twin.restore_bytes(&self.sides[0].instance.to_bytes()).unwrap();
            twin
        });
        self.each(|_, instance| instance.update(dt));
        if let Some(mut twin) = twin {
            IS_TWIN.set(true);
            twin.update(dt);
            IS_TWIN.set(false);
            let facts = |it: &Instance| {
                (
                    it.checksum(),
                    it.root_motion(),
                    format!("{:?}", it.events().take(99).collect::<Vec<_>>()),
                )
            };
            assert_eq!(facts(&twin), facts(&self.sides[0].instance), "saved state lacks something");
            self.twins -= 1;
        }
        let [jit, interpreted] = self.sides.each_ref().map(|side| internal::logic(&side.instance));
        // A NaN can lie among a rig's recorded arguments, and any NaN stands for any other.
        let is_nan = |word: &u32| f32::from_bits(*word).is_nan();
        let differs =
            jit.iter().zip(interpreted).position(|(a, b)| a != b && !(is_nan(a) && is_nan(b)));
        assert_eq!(differs, None, "the back ends' logic blocks differ at this word");
        self
    }

    pub fn evaluate(&mut self) -> &mut Self {
        self.sides.iter_mut().for_each(|side| side.instance.evaluate(&mut side.pose));
        let [jit, interpreted] = self.sides.each_ref().map(|side| {
            let floats =
                side.pose.matrices().as_flattened().as_flattened().iter().chain(side.pose.curves());
            floats
                .map(|float| if float.is_nan() { u32::MAX } else { float.to_bits() })
                .collect::<Vec<_>>()
        });
        assert!(jit == interpreted, "the back ends' poses differ");
        self
    }

    /// An update and an evaluate.
    pub fn step(&mut self, dt: f32) -> &mut Self {
        self.update(dt).evaluate()
    }

    pub fn graph(&self) -> &Graph {
        &self.sides[0].graph
    }

    pub fn pose(&self) -> &ModelPose {
        &self.sides[0].pose
    }

    pub fn get<T: Data>(&self, output: &str) -> T {
        self.sides[0].instance.get(self.graph().output(output).unwrap()).unwrap()
    }

    /// A joint's model matrix at the last evaluate.
    pub fn joint(&self, name: &str) -> Mat4 {
        Mat4::from_cols_array_2d(&self.pose().matrices()[self.graph().joint(name).unwrap()])
    }

    pub fn curve(&self, name: &str) -> f32 {
        self.pose().curves()[self.graph().curve(name).unwrap()]
    }

    /// The names and weights of the last update's events.
    pub fn events(&self) -> Vec<(String, f32)> {
        self.agreed(|instance| {
            instance.events().map(|event| (event.name().to_owned(), event.weight())).collect()
        })
    }

    /// The last update's.
    pub fn root_motion(&self) -> Transform {
        self.agreed(Instance::root_motion)
    }

    pub fn root(&self) -> Transform {
        self.agreed(Instance::root)
    }

    /// What both instances answer.
    fn agreed<T: PartialEq + Debug>(&self, ask: impl Fn(&Instance) -> T) -> T {
        let [jit, interpreted] = self.sides.each_ref().map(|side| ask(&side.instance));
        assert_eq!(jit, interpreted, "the back ends differ");
        jit
    }

    /// The faults since this was last asked, as they print.
    pub fn faults(&mut self) -> Vec<String> {
        let listed =
            |side: &Side| side.instance.faults().map(|fault| fault.to_string()).collect::<Vec<_>>();
        let [jit, interpreted] = self.sides.each_ref().map(listed);
        assert_eq!(jit, interpreted, "the back ends' faults differ");
        self.each(|_, instance| instance.clear_faults());
        jit
    }
}
