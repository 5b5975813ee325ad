//! Failing services, damaged state and several replicas.

mod back_ends;
mod chaos;
mod damage;
mod replicas;
