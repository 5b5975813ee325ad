//! How many of a question's true nearest passages each index finds, and how its time grows with its size.
//!
//! The vectors are made up, or are those of each line of `CITEWELL_BENCH_TEXTS` and of `CITEWELL_BENCH_QUESTIONS`.

use std::{collections::HashSet, path::Path, sync::Arc, time::Instant};

use anyhow::Result;
use citewell::{
    app::AppState,
    config::Config,
    library::index::{Classes, Contents, DEPTH, Embedded, Entry, Index, OpenSearch, Query, Update},
    store::Revision,
};
use citewell_core::{
    document::{ClassId, Document, Kind, Passage, Sentence},
    id::DocumentId,
    text::Language,
};
use citewell_models::{MAX_DIMENSIONS, Pair, Vector};
use fastrand::Rng;
use futures_util::{StreamExt, TryStreamExt, stream};
use itertools::Itertools;
use uuid::Uuid;

use crate::{answers, spread, synthetic};

const PASSAGES_EACH: usize = 100;
const CLASSES: usize = 100;
const QUERIES: usize = 100;

type Direction = [f32; MAX_DIMENSIONS];

/// A vector is one of 200 subjects, three of 300 aspects that all subjects share, and noise. At a million passages a
/// subject has 5,000, more than either index compares exactly.
struct Clusters {
    subjects: Vec<Direction>,
    aspects: Vec<Direction>,
}

impl Clusters {
    fn new(random: &mut Rng) -> Self {
        Self {
            subjects: (0..200).map(|_| direction(random)).collect(),
            aspects: (0..300).map(|_| direction(random)).collect(),
        }
    }

    fn vector(&self, random: &mut Rng) -> Vector {
        let mut sum = direction(random).map(|noise| noise * 0.8);
        let parts = [
            (&self.subjects, 1.0),
            (&self.aspects, 0.6),
            (&self.aspects, 0.5),
            (&self.aspects, 0.4),
        ];
        for (choices, weight) in parts {
            let part = &choices[random.usize(..choices.len())];
            sum.iter_mut().zip(part).for_each(|(sum, value)| *sum += weight * value);
        }
        Vector::of(&sum)
    }
}

/// Roughly normal in each dimension, as embeddings are.
fn direction(random: &mut Rng) -> Direction {
    [(); MAX_DIMENSIONS].map(|()| (0..4).map(|_| random.f32() - 0.5).sum())
}

struct Vectors {
    passages: Vec<Vector>,
    questions: Vec<Vector>,
}

impl Vectors {
    fn made_up() -> Self {
        let random = &mut Rng::with_seed(3);
        let clusters = Clusters::new(random);
        let mut vectors = |count| (0..count).map(|_| clusters.vector(random)).collect();
        Self {
            passages: vectors(1_000_000),
            questions: vectors(QUERIES),
        }
    }

    async fn embedded(texts: &str, folder: &Path) -> Result<Self> {
        let config = Config::parse("answers.models = 'english'".into(), &folder.join("citewell.toml"))?;
        let app = AppState::open(config, None).await?;
        app.loader.load_models().await?;
        let models = app.loader.models().unwrap();
        let embed = async |texts: Vec<String>| {
            let runs = stream::iter(texts).map(|text| models.embed(text));
            let vectors = runs
                .buffered(citewell_models::cores() * 2)
                .map_ok(|values| Vector::of(&values));
            vectors.try_collect::<Vec<_>>().await
        };
        let questions = answers::questions(QUERIES)?.into_iter().map(|(text, _)| text);
        Ok(Self {
            passages: embed(std::fs::read_to_string(texts)?.lines().map(String::from).collect()).await?,
            questions: embed(questions.collect()).await?,
        })
    }
}

/// On OpenSearch too, if `.ci/servers start` has set `CITEWELL_TEST_OPENSEARCH`.
pub async fn run() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let vectors = match std::env::var("CITEWELL_BENCH_TEXTS") {
        Ok(texts) => Vectors::embedded(&texts, folder.path()).await?,
        Err(_) => Vectors::made_up(),
    };
    println!("The embedded index");
    measure(
        &Embedded::open(&folder.path().join("index"), "bench".into()).await?,
        &vectors,
    )
    .await?;
    if let Ok(url) = std::env::var("CITEWELL_TEST_OPENSEARCH") {
        let text =
            format!("[cluster]\nopensearch = '{url}'\nopensearch_index = 'bench'\npostgres = 'postgres://localhost'");
        let config = Config::parse(text, &folder.path().join("citewell.toml"))?;
        println!("OpenSearch");
        measure(
            &OpenSearch::new(config.cluster.as_ref().unwrap(), "bench".into())?,
            &vectors,
        )
        .await?;
    }
    Ok(())
}

/// With a tenth of the passages, and then with all.
async fn measure(index: &dyn Index, vectors: &Vectors) -> Result<()> {
    let random = &mut Rng::with_seed(3);
    let documents = vectors.passages.as_chunks::<PASSAGES_EACH>().0;
    index.clear().await?;
    for added in [0..documents.len() / 10, documents.len() / 10..documents.len()] {
        let passages = &vectors.passages[..added.end * PASSAGES_EACH];
        for numbers in added.collect_vec().chunks(250) {
            let updates = numbers
                .iter()
                .map(|&number| document(number, &documents[number], random));
            index.apply(updates.collect(), Revision(numbers[0] as i64 + 1)).await?;
        }
        index.settle().await?;
        for one_in in [1, 10] {
            let classes: Classes = Arc::new((0..CLASSES as i64).step_by(one_in).map(ClassId).collect());
            let query = |vector: &Vector| Query {
                terms: vec![],
                meaning: vec![(Pair::English, vector.clone())],
                meaning_share: 0.7,
                classes: classes.clone(),
                documents: vec![],
                limit: DEPTH,
            };
            let mut times = Vec::new();
            for vector in &vectors.questions {
                let stem = |_| (Language::English.stem(&synthetic::word(random)).into_owned(), 1.0);
                let terms = (0..5).map(stem).collect();
                let began = Instant::now();
                index.search(Query { terms, ..query(vector) }).await?;
                times.push(began.elapsed());
            }
            let mut found = 0;
            for vector in &vectors.questions {
                let nearest = exactly_nearest(passages, vector, one_in);
                let hits = index.search(query(vector)).await?;
                found += hits.iter().filter(|hit| nearest.contains(&number(&hit.entry))).count();
            }
            let share = found as f32 / (vectors.questions.len() * DEPTH) as f32;
            println!(
                "  {} passages, 1 in {one_in} readable: {share:.3} found; {}",
                passages.len(),
                spread(times)
            );
        }
    }
    index.clear().await
}

fn document(number: usize, vectors: &[Vector], random: &mut Rng) -> Update {
    let mut document = Document::new("bench", "document.md");
    document.id = DocumentId(Uuid::from_u128(number as u128));
    let entry = |(position, vector): (usize, &Vector)| {
        let passage = Passage {
            sentences: vec![Sentence::new(Kind::Paragraph, synthetic::sentence(random))],
            ..Passage::default()
        };
        (
            Entry::new(&document, position, passage),
            Some((Pair::English, vector.clone())),
        )
    };
    let contents = Contents {
        class: ClassId((number % CLASSES) as i64),
        tags: vec![],
        entries: vectors.iter().enumerate().map(entry).collect(),
    };
    Update {
        document: document.id,
        contents: Some(contents),
    }
}

fn number(entry: &Entry) -> usize {
    entry.document.0.as_u128() as usize * PASSAGES_EACH + entry.position
}

fn exactly_nearest(vectors: &[Vector], query: &Vector, one_in: usize) -> HashSet<usize> {
    let readable = (0..vectors.len()).filter(|number| (number / PASSAGES_EACH).is_multiple_of(one_in));
    let scored = readable.map(|number| (number, vectors[number].cosine(query)));
    let nearest = scored.k_largest_by(DEPTH, |a, b| a.1.total_cmp(&b.1));
    nearest.map(|(number, _)| number).collect()
}
