//! The part of the ONNX format that it takes to write a graph. The tags are the format's field numbers.

use prost::Message;

pub const FLOAT: i32 = 1;
pub const INT8: i32 = 3;
pub const INT64: i32 = 7;

macro_rules! messages {
    ($(struct $name:ident { $($(#[$encoding:meta])* $field:ident: $kind:ty,)* })*) => {$(
        #[derive(Message)]
        pub struct $name { $($(#[$encoding])* pub $field: $kind,)* }
    )*};
}

messages! {
    struct Model {
        #[prost(int64, tag = "1")] ir_version: i64,
        #[prost(message, required, tag = "7")] graph: Graph,
        #[prost(message, repeated, tag = "8")] operator_sets: Vec<OperatorSet>,
    }
    struct OperatorSet {
        #[prost(string, tag = "1")] domain: String,
        #[prost(int64, tag = "2")] version: i64,
    }
    struct Graph {
        #[prost(message, repeated, tag = "1")] nodes: Vec<Node>,
        #[prost(message, repeated, tag = "5")] constants: Vec<Constant>,
        #[prost(message, repeated, tag = "11")] inputs: Vec<ValueInfo>,
        #[prost(message, repeated, tag = "12")] outputs: Vec<ValueInfo>,
    }
    struct Node {
        #[prost(string, repeated, tag = "1")] inputs: Vec<String>,
        #[prost(string, repeated, tag = "2")] outputs: Vec<String>,
        #[prost(string, tag = "4")] operator: String,
        #[prost(message, repeated, tag = "5")] attributes: Vec<Attribute>,
        #[prost(string, tag = "7")] domain: String,
    }
    struct Attribute {
        #[prost(string, tag = "1")] name: String,
        #[prost(float, optional, tag = "2")] f: Option<f32>,
        #[prost(int64, optional, tag = "3")] i: Option<i64>,
        #[prost(int32, tag = "20")] kind: i32,
    }
    struct Constant {
        #[prost(int64, repeated, packed = "false", tag = "1")] shape: Vec<i64>,
        #[prost(int32, tag = "2")] kind: i32,
        #[prost(string, tag = "8")] name: String,
        #[prost(bytes = "vec", tag = "9")] bytes: Vec<u8>,
    }
    struct ValueInfo {
        #[prost(string, tag = "1")] name: String,
    }
}

impl Attribute {
    pub fn float(name: &str, value: f32) -> Self {
        Self {
            name: name.into(),
            f: Some(value),
            i: None,
            kind: 1,
        }
    }

    pub fn int(name: &str, value: i64) -> Self {
        Self {
            name: name.into(),
            f: None,
            i: Some(value),
            kind: 2,
        }
    }
}
