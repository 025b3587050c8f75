//! Travel, footfalls and mirroring, against closed forms and the mannequin's known gaits.

mod feet;
mod mirror;
mod refusals;
mod rig;
mod survey;
mod travel;
