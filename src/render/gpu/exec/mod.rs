//! Executes a plan: creates its pipelines, and records the commands of each frame.
//!
//! Start with `runner`, which chooses the pass nodes to run. `pass` binds one node's resources, and `work`
//! has the pipeline and the commands for each kind of node.

pub mod pass;
pub mod pipelines;
pub mod runner;
pub mod tile;
pub mod work;
