//! Writes a BERT encoder as an ONNX graph with 8-bit weights, from the weights as they are published.

use anyhow::Result;
use prost::Message;
use serde::Deserialize;

use super::{
    onnx::{self, Attribute, Constant, Node, OperatorSet, ValueInfo},
    weights::{Weights, quantise},
};

const MICROSOFT: &str = "com.microsoft";

/// The model's `config.json`.
#[derive(Deserialize)]
pub struct Shape {
    pub model_type: String,
    num_hidden_layers: usize,
    num_attention_heads: i64,
    layer_norm_eps: f32,
}

/// The name of a value in the graph.
type Value = String;

struct Builder<'a> {
    graph: onnx::Graph,
    weights: &'a Weights,
    shape: &'a Shape,
}

/// The graph takes each token's summed embeddings. It gives each token's state, or with a `head` (the names of its two
/// layers) one logit.
pub fn write(weights: &Weights, shape: &Shape, head: Option<[&str; 2]>) -> Result<Vec<u8>> {
    let mut build = Builder {
        graph: onnx::Graph::default(),
        weights,
        shape,
    };
    let mut state = build.norm("embeddings.LayerNorm", "input")?;
    for layer in 0..shape.num_hidden_layers {
        // A head reads the first token alone, so the last layer need not work out the others.
        let first_only = head.is_some() && layer + 1 == shape.num_hidden_layers;
        state = build.layer(&format!("encoder.layer.{layer}"), state, first_only)?;
    }
    if let Some([pool, classify]) = head {
        let pooled = build.exact_linear(pool, &state)?;
        let pooled = build.op("Tanh", &[&pooled]);
        state = build.exact_linear(classify, &pooled)?;
    }
    build.graph.inputs.push(ValueInfo { name: "input".into() });
    build.graph.outputs.push(ValueInfo { name: state });
    let operator_sets = [("", 17), (MICROSOFT, 1)].map(|(domain, version)| OperatorSet {
        domain: domain.into(),
        version,
    });
    Ok(onnx::Model {
        ir_version: 8,
        graph: build.graph,
        operator_sets: operator_sets.into(),
    }
    .encode_to_vec())
}

impl Builder<'_> {
    fn layer(&mut self, name: &str, mut state: Value, first_only: bool) -> Result<Value> {
        let mut quantised = self.quantise(&state);
        let key = self.linear(&format!("{name}.attention.self.key"), &quantised)?;
        let value = self.linear(&format!("{name}.attention.self.value"), &quantised)?;
        if first_only {
            let first = self.constant(onnx::INT64, &[1], 0i64.to_le_bytes().into());
            [state] = self.node("", "Gather", &[&state, &first], vec![Attribute::int("axis", 1)]);
            quantised = self.quantise(&state);
        }
        let query = self.linear(&format!("{name}.attention.self.query"), &quantised)?;
        let heads = Attribute::int("num_heads", self.shape.num_attention_heads);
        let [attended] = self.node(MICROSOFT, "MultiHeadAttention", &[&query, &key, &value], vec![heads]);
        let state = self.merge(&format!("{name}.attention.output"), &attended, &state)?;
        let quantised = self.quantise(&state);
        let wide = self.linear(&format!("{name}.intermediate.dense"), &quantised)?;
        let [wide] = self.node(MICROSOFT, "Gelu", &[&wide], vec![]);
        self.merge(&format!("{name}.output"), &wide, &state)
    }

    /// Projects `update`, adds it to `state` and normalises.
    fn merge(&mut self, name: &str, update: &str, state: &str) -> Result<Value> {
        let quantised = self.quantise(update);
        let projected = self.linear(&format!("{name}.dense"), &quantised)?;
        let sum = self.op("Add", &[&projected, state]);
        self.norm(&format!("{name}.LayerNorm"), &sum)
    }

    fn norm(&mut self, name: &str, input: &str) -> Result<Value> {
        let scale = self.vector(&format!("{name}.weight"))?;
        let bias = self.vector(&format!("{name}.bias"))?;
        let epsilon = Attribute::float("epsilon", self.shape.layer_norm_eps);
        let [normal] = self.node("", "LayerNormalization", &[input, &scale, &bias], vec![epsilon]);
        Ok(normal)
    }

    /// The values as bytes, their scale and their zero.
    fn quantise(&mut self, input: &str) -> [Value; 3] {
        self.node("", "DynamicQuantizeLinear", &[input], vec![])
    }

    fn linear(&mut self, name: &str, [input, input_scale, input_zero]: &[Value; 3]) -> Result<Value> {
        let (weights, inputs) = self.weights.read(&format!("{name}.weight"))?;
        let (bytes, scales) = quantise(&weights, inputs);
        let bytes = bytemuck::cast_slice(&transposed(&bytes, inputs)).to_vec();
        let weights = self.constant(onnx::INT8, &[inputs, scales.len()], bytes);
        let scales = self.floats(&[scales.len()], &scales);
        let product = self.op("MatMulInteger", &[input, &weights, input_zero]);
        let [product] = self.node("", "Cast", &[&product], vec![Attribute::int("to", onnx::FLOAT.into())]);
        let scale = self.op("Mul", &[input_scale, &scales]);
        let scaled = self.op("Mul", &[&product, &scale]);
        self.add_bias(name, &scaled)
    }

    fn exact_linear(&mut self, name: &str, input: &str) -> Result<Value> {
        let (weights, inputs) = self.weights.read(&format!("{name}.weight"))?;
        let weights = self.floats(&[inputs, weights.len() / inputs], &transposed(&weights, inputs));
        let product = self.op("MatMul", &[input, &weights]);
        self.add_bias(name, &product)
    }

    fn add_bias(&mut self, name: &str, input: &str) -> Result<Value> {
        let bias = self.vector(&format!("{name}.bias"))?;
        Ok(self.op("Add", &[input, &bias]))
    }

    fn vector(&mut self, name: &str) -> Result<Value> {
        let (values, length) = self.weights.read(name)?;
        Ok(self.floats(&[length], &values))
    }

    fn floats(&mut self, shape: &[usize], values: &[f32]) -> Value {
        self.constant(onnx::FLOAT, shape, bytemuck::cast_slice(values).to_vec())
    }

    fn constant(&mut self, kind: i32, shape: &[usize], bytes: Vec<u8>) -> Value {
        let name = format!("c{}", self.graph.constants.len());
        let shape = shape.iter().map(|&length| length as i64).collect();
        self.graph.constants.push(Constant {
            shape,
            kind,
            name: name.clone(),
            bytes,
        });
        name
    }

    fn op(&mut self, operator: &str, inputs: &[&str]) -> Value {
        let [output] = self.node("", operator, inputs, vec![]);
        output
    }

    fn node<const N: usize>(
        &mut self,
        domain: &str,
        operator: &str,
        inputs: &[&str],
        attributes: Vec<Attribute>,
    ) -> [Value; N] {
        let outputs: [Value; N] = std::array::from_fn(|output| format!("v{}_{output}", self.graph.nodes.len()));
        let inputs = inputs.iter().map(|&input| input.into()).collect();
        self.graph.nodes.push(Node {
            inputs,
            outputs: outputs.to_vec(),
            operator: operator.into(),
            attributes,
            domain: domain.into(),
        });
        outputs
    }
}

fn transposed<T: Copy>(matrix: &[T], columns: usize) -> Vec<T> {
    (0..columns)
        .flat_map(|column| matrix.iter().skip(column).step_by(columns).copied())
        .collect()
}
