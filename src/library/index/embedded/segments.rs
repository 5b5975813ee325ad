//! The index as one commit left it, and the searches on it.

use std::{
    collections::{BTreeMap, BTreeSet},
    num::NonZero,
    sync::Arc,
};

use anyhow::{Context, Result};
use citewell_models::{Pair, Vector};
use lru::LruCache;
use parking_lot::Mutex;
use tantivy::{
    DocAddress, DocId, DocSet, ReloadPolicy, Searcher, TERMINATED, TantivyDocument, Term,
    query::{BooleanQuery, BoostQuery, ConstScoreQuery, EnableScoring, Query as _, TermQuery, TermSetQuery},
    schema::{Field, IndexRecordOption, Value},
};

use super::{
    schema::{Fields, model_tag},
    segment::{self, Filter, Segment, Shortlist},
};
use crate::library::index::{COMMON, Classes, DEPTH, Entry, Hit, MAX_TAGGED, Query, Stamp, fusion::fuse};

/// So many passages, the nearest by sketch, are compared exactly. With no more than this readable, the search is exact.
const SHORTLIST: usize = 2000;
const RECENT: NonZero<usize> = NonZero::new(2000).unwrap();

pub struct Segments {
    pub stamp: Stamp,
    searcher: Searcher,
    segments: Vec<Arc<Segment>>,
    fields: Fields,
    /// Many questions find the same passages, and reading them takes longer than finding them.
    recent: Mutex<LruCache<DocAddress, Arc<Entry>>>,
}

impl Segments {
    /// Takes over from `previous` what it has already loaded.
    pub fn new(index: &tantivy::Index, previous: Option<&Self>) -> Result<Self> {
        let stamp = serde_json::from_str(&index.load_metas()?.payload.unwrap_or_default())?;
        let reader: tantivy::IndexReader = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        let searcher = reader.searcher();
        let load = |reader: &tantivy::SegmentReader| {
            let mut loaded = previous
                .iter()
                .flat_map(|previous| previous.searcher.segment_readers().iter().zip(&previous.segments));
            match loaded.find(|(known, _)| known.segment_id() == reader.segment_id()) {
                Some((_, segment)) => Ok(segment.clone()),
                None => Segment::load(reader).map(Arc::new),
            }
        };
        let segments = searcher.segment_readers().iter().map(load).collect::<Result<_>>()?;
        Ok(Self {
            stamp,
            searcher,
            segments,
            fields: Fields::new().0,
            recent: Mutex::new(LruCache::new(RECENT)),
        })
    }

    pub fn passages(&self) -> u64 {
        self.searcher.num_docs()
    }

    pub fn index(&self) -> &tantivy::Index {
        self.searcher.index()
    }

    /// With each segment's number, and only for segments that have something to see.
    fn filters(&self, classes: &Classes) -> Vec<(u32, Filter<'_>)> {
        let filters = self
            .searcher
            .segment_readers()
            .iter()
            .zip(&self.segments)
            .map(|(reader, segment)| segment.filter(reader, classes));
        (0..).zip(filters).filter(|(_, filter)| !filter.is_empty()).collect()
    }

    pub fn search(&self, query: &Query) -> Result<Vec<Hit>> {
        let filters = self.filters(&query.classes);
        let by_meaning = query
            .meaning
            .iter()
            .filter(|_| query.documents.is_empty())
            .flat_map(|(pair, vector)| self.by_meaning(*pair, vector, &filters));
        fuse(self.by_words(query, &filters)?, by_meaning.collect(), query)
            .into_iter()
            .map(|(address, scores)| Ok(scores.hit(self.entry(address)?)))
            .collect()
    }

    fn by_words(&self, query: &Query, filters: &[(u32, Filter)]) -> Result<Vec<(DocAddress, f32)>> {
        let clause = |(stem, weight): &(String, f32)| {
            let term = TermQuery::new(
                Term::from_field_text(self.fields.stems, stem),
                IndexRecordOption::WithFreqs,
            );
            Box::new(BoostQuery::new(Box::new(term), *weight)) as Box<dyn tantivy::query::Query>
        };
        let mut words = BooleanQuery::union(query.terms.iter().map(clause).collect());
        if !query.documents.is_empty() {
            let ids = query
                .documents
                .iter()
                .map(|id| Term::from_field_text(self.fields.document, &id.to_string()));
            let documents = ConstScoreQuery::new(Box::new(TermSetQuery::new(ids)), 0.0);
            words = BooleanQuery::intersection(vec![Box::new(words), Box::new(documents)]);
        }
        let weight = words.weight(EnableScoring::enabled_from_searcher(&self.searcher))?;
        let mut best: Vec<(DocAddress, f32)> = Vec::with_capacity(DEPTH + 1);
        let to_beat = |best: &[(DocAddress, f32)]| best.get(DEPTH - 1).map_or(0.0, |(_, score)| *score);
        for (number, filter) in filters {
            // Telling tantivy the score to beat lets it skip whole blocks of passages.
            weight.for_each_pruning(to_beat(&best), filter.reader, &mut |passage, score| {
                if filter.admits(passage) {
                    best.insert(
                        best.partition_point(|(_, better)| *better >= score),
                        (DocAddress::new(*number, passage), score),
                    );
                    best.truncate(DEPTH);
                }
                to_beat(&best)
            })?;
        }
        Ok(best)
    }

    fn by_meaning(&self, pair: Pair, query: &Vector, filters: &[(u32, Filter)]) -> Vec<(DocAddress, f32)> {
        let sketch = query.sketch();
        let mut nearest = Shortlist::new();
        for (number, filter) in filters {
            segment::shortlist(filter, *number, model_tag(pair), &sketch, SHORTLIST, &mut nearest);
        }
        let exact = |(_, number, passage)| {
            Some((
                DocAddress::new(number, passage),
                self.segments.get(number as usize)?.cosine(passage, query)?,
            ))
        };
        let mut best: Vec<_> = nearest.into_iter().filter_map(exact).collect();
        best.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        best.truncate(DEPTH);
        best
    }

    pub fn frequencies(&self, terms: &[String], classes: &Classes) -> Result<Vec<u32>> {
        let mut counts = vec![0; terms.len()];
        for (_, filter) in self.filters(classes) {
            for (stem, count) in terms.iter().zip(&mut counts) {
                add_count(count, &filter, self.fields.stems, stem)?;
            }
        }
        Ok(counts)
    }

    pub fn tagged(&self, tags: &[String], classes: &Classes) -> Result<Vec<Arc<Entry>>> {
        let mut found = BTreeSet::new();
        for (number, filter) in self.filters(classes) {
            for tag in tags {
                let passages = passages_with(&filter, self.fields.stems, tag)?;
                found.extend(passages.map(|passage| DocAddress::new(number, passage)));
            }
        }
        found
            .into_iter()
            .take(MAX_TAGGED)
            .map(|address| self.entry(address))
            .collect()
    }

    pub fn near_words(&self, word: &str, edits: u8, classes: &Classes) -> Result<Vec<(String, u32)>> {
        let start: String = word.chars().take(1).collect();
        let letters = word.chars().count();
        let is_near = |other: &&str| {
            other.chars().count().abs_diff(letters) <= edits.into() && strsim::osa_distance(other, word) <= edits.into()
        };
        let mut counts = BTreeMap::new();
        for (_, filter) in self.filters(classes) {
            let inverted = filter.reader.inverted_index(self.fields.spellings)?;
            let mut words = inverted.terms().range().ge(&start).into_stream()?;
            while words.advance() && words.key().starts_with(start.as_bytes()) {
                if let Some(near) = str::from_utf8(words.key()).ok().filter(is_near) {
                    add_count(
                        counts.entry(near.to_owned()).or_default(),
                        &filter,
                        self.fields.spellings,
                        near,
                    )?;
                }
            }
        }
        Ok(counts.into_iter().filter(|(_, count)| *count > 0).collect())
    }

    fn entry(&self, address: DocAddress) -> Result<Arc<Entry>> {
        if let Some(entry) = self.recent.lock().get(&address) {
            return Ok(entry.clone());
        }
        let stored: TantivyDocument = self.searcher.doc(address)?;
        let json = stored.get_first(self.fields.entry).and_then(|value| value.as_bytes());
        let entry: Arc<Entry> = json
            .and_then(|json| serde_json::from_slice(json).ok())
            .context("a passage in the index is damaged")?;
        self.recent.lock().put(address, entry.clone());
        Ok(entry)
    }
}

/// The passages of one segment that have a term, and that the filter admits.
fn passages_with(filter: &Filter, field: Field, term: &str) -> Result<impl Iterator<Item = DocId>> {
    let inverted = filter.reader.inverted_index(field)?;
    let postings = inverted.read_postings(&Term::from_field_text(field, term), IndexRecordOption::Basic)?;
    let all = postings.into_iter().flat_map(|mut postings| {
        let first = postings.doc();
        std::iter::successors(Some(first), move |&last| {
            (last != TERMINATED).then(|| postings.advance())
        })
    });
    Ok(all.filter(|&passage| passage != TERMINATED && filter.admits(passage)))
}

fn add_count(count: &mut u32, filter: &Filter, field: Field, term: &str) -> Result<()> {
    if *count < COMMON {
        *count += passages_with(filter, field, term)?
            .take((COMMON - *count) as usize)
            .count() as u32;
    }
    Ok(())
}
