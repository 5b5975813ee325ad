//! How many of a question's true nearest passages each index finds, and how its time grows with its size.

use std::{collections::HashSet, sync::Arc, time::Instant};

use anyhow::Result;
use citewell::{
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
use itertools::Itertools;
use uuid::Uuid;

use crate::{spread, synthetic};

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

/// On OpenSearch too, if `.ci/servers start` has set `CITEWELL_TEST_OPENSEARCH`.
pub async fn run() -> Result<()> {
    let folder = tempfile::tempdir()?;
    println!("The embedded index");
    measure(&Embedded::open(folder.path(), "bench".into()).await?).await?;
    if let Ok(url) = std::env::var("CITEWELL_TEST_OPENSEARCH") {
        let text =
            format!("[cluster]\nopensearch = '{url}'\nopensearch_index = 'bench'\npostgres = 'postgres://localhost'");
        let config = Config::parse(text, &folder.path().join("citewell.toml"))?;
        println!("OpenSearch");
        measure(&OpenSearch::new(config.cluster.as_ref().unwrap(), "bench".into())?).await?;
    }
    Ok(())
}

async fn measure(index: &dyn Index) -> Result<()> {
    let random = &mut Rng::with_seed(3);
    let clusters = Clusters::new(random);
    let mut vectors = Vec::new();
    index.clear().await?;
    for passages in [100_000, 1_000_000] {
        while vectors.len() < passages {
            let updates = (0..250).map(|_| document(&clusters, &mut vectors, random)).collect();
            index.apply(updates, Revision(vectors.len() as i64)).await?;
        }
        index.settle().await?;
        for one_in in [1, 10] {
            let classes: Classes = Arc::new((0..CLASSES as i64).step_by(one_in).map(ClassId).collect());
            let mut found = 0;
            let mut times = Vec::new();
            for _ in 0..QUERIES {
                let vector = clusters.vector(random);
                let nearest = exactly_nearest(&vectors, &vector, one_in);
                let mut query = Query {
                    terms: vec![],
                    meaning: vec![(Pair::English, vector)],
                    meaning_share: 0.7,
                    classes: classes.clone(),
                    documents: vec![],
                    limit: DEPTH,
                };
                let hits = index.search(query.clone()).await?;
                found += hits.iter().filter(|hit| nearest.contains(&number(&hit.entry))).count();

                let stem = |_| (Language::English.stem(&synthetic::word(random)).into_owned(), 1.0);
                query.terms = (0..5).map(stem).collect();
                query.meaning = vec![(Pair::English, clusters.vector(random))];
                let began = Instant::now();
                index.search(query).await?;
                times.push(began.elapsed());
            }
            let share = found as f32 / (QUERIES * DEPTH) as f32;
            println!(
                "  {passages} passages, 1 in {one_in} readable: {share:.3} found; {}",
                spread(times)
            );
        }
    }
    index.clear().await
}

fn document(clusters: &Clusters, vectors: &mut Vec<Vector>, random: &mut Rng) -> Update {
    let number = vectors.len() / PASSAGES_EACH;
    let mut document = Document::new("bench", "document.md");
    document.id = DocumentId(Uuid::from_u128(number as u128));
    let entry = |position| {
        let passage = Passage {
            sentences: vec![Sentence::new(Kind::Paragraph, synthetic::sentence(random))],
            ..Passage::default()
        };
        let vector = clusters.vector(random);
        vectors.push(vector.clone());
        (Entry::new(&document, position, passage), Some((Pair::English, vector)))
    };
    let contents = Contents {
        class: ClassId((number % CLASSES) as i64),
        tags: vec![],
        entries: (0..PASSAGES_EACH).map(entry).collect(),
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
