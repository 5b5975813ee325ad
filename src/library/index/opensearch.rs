//! The index on OpenSearch, over plain REST.

use std::{fs, sync::Arc, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use async_trait::async_trait;
use backon::Retryable;
use base64::{Engine, engine::general_purpose::STANDARD};
use citewell_models::{MAX_DIMENSIONS, Pair, Vector};
use itertools::Itertools;
use reqwest::{Method, StatusCode, header::CONTENT_TYPE};
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};

use super::{COMMON, Classes, DEPTH, Entry, Hit, Index, MAX_TAGGED, Query, Stamp, Update, fusion::fuse, terms::Terms};
use crate::{
    config::{self, Cluster},
    http,
    store::Revision,
};

const PASSAGES_PER_REQUEST: usize = 1000;
const NEAR_WORDS: usize = 500;
/// The most values that one `terms` query takes.
const CLASSES_PER_CLAUSE: usize = 65_536;
/// How many of a vector's largest dimensions become terms. Fewer are faster, but miss more of the nearest passages.
const PEAKS: usize = 48;
/// So many passages of each shard are compared exactly.
const SHORTLIST: usize = 2000;
/// Added to each dot product, since a script's score may not be negative.
const SCORE_OFFSET: f32 = (MAX_DIMENSIONS * 128 * 128) as f32;
/// The query's bytes travel as characters, 256 above their value, which a script reads much faster than a list.
const DOT_PRODUCT: &str = "def stored = doc['vector'].value; byte[] bytes = stored.bytes; int start = stored.offset;
    String query = params.query; int sum = 0;
    for (int i = 0; i < query.length(); i++) { sum += bytes[start + i] * ((int) query.charAt(i) - 256); }
    return sum + params.offset;";

pub struct OpenSearch {
    http: reqwest::Client,
    url: String,
    login: Option<(String, Option<SecretString>)>,
    store: String,
}

impl OpenSearch {
    /// `store` is the identity of the store that it follows.
    pub fn new(settings: &Cluster, store: String) -> Result<Self> {
        let mut client = http::client_for(settings.opensearch.as_str());
        if let Some(file) = &settings.ca_file {
            let pem = fs::read(file).with_context(|| format!("can't read `ca_file` {}", file.display()))?;
            client = client.tls_certs_only(reqwest::Certificate::from_pem_bundle(&pem)?);
        }
        let index = http::segment(settings.opensearch_index.as_deref().unwrap_or("citewell"));
        let login = settings
            .opensearch_user
            .clone()
            .map(|user| (user, config::secret("OPENSEARCH_PASSWORD")));
        Ok(Self {
            http: client.build()?,
            url: settings.opensearch.with(&format!("/{index}")),
            login,
            store,
        })
    }

    /// Gives nothing when there is no such index. Every call is safe to repeat, and is retried while a node fails over.
    async fn call(&self, method: Method, path: &str, lines: &[Value]) -> Result<Option<Value>> {
        let kind = if lines.len() > 1 {
            "application/x-ndjson"
        } else {
            "application/json"
        };
        let body: String = lines.iter().map(|line| format!("{line}\n")).collect();
        let patience = if path.starts_with("/_msearch") {
            http::TIMEOUT
        } else {
            Duration::from_mins(2)
        };
        let call = || async {
            let mut request = self
                .http
                .request(method.clone(), format!("{}{path}", self.url))
                .timeout(patience);
            if let Some((user, password)) = &self.login {
                request = request.basic_auth(user, password.as_ref().map(ExposeSecret::expose_secret));
            }
            match request.header(CONTENT_TYPE, kind).body(body.clone()).send().await {
                Ok(response) if response.status() == StatusCode::NOT_FOUND => Ok(None),
                Ok(response) => {
                    let status = response.status();
                    let reply = response.json::<Value>().await.unwrap_or_default();
                    match failure(&reply) {
                        None if status.is_success() && !reply.is_null() => Ok(Some(reply)),
                        failure => bail!("OpenSearch answered {status}: {}", failure.unwrap_or("no reason given")),
                    }
                }
                Err(error) => bail!("OpenSearch can't be reached: {}", http::describe(error)),
            }
        };
        call.retry(http::backoff(3)).await
    }

    async fn must(&self, method: Method, path: &str, lines: &[Value]) -> Result<Value> {
        self.call(method, path, lines)
            .await?
            .context("the search index is still being built")
    }

    /// Runs several searches at once, with term statistics from all shards so that scores are those of one index.
    async fn searches(&self, bodies: Vec<Value>) -> Result<Vec<Value>> {
        let header = json!({ "allow_partial_search_results": false, "search_type": "dfs_query_then_fetch" });
        let lines = bodies.into_iter().flat_map(|body| [header.clone(), body]).collect_vec();
        if lines.is_empty() {
            return Ok(vec![]);
        }
        let replies = list(&self.must(Method::POST, "/_msearch", &lines).await?, "/responses").to_vec();
        ensure!(
            replies.len() * 2 == lines.len(),
            "OpenSearch answered only some of the searches"
        );
        Ok(replies)
    }
}

/// The kind of error, since its text may quote the query. Batches and partial results fail inside a 200.
fn failure(reply: &Value) -> Option<&str> {
    if let Some(error) = reply.get("error") {
        return Some(error.get("type").and_then(Value::as_str).unwrap_or("an error"));
    }
    let shards = |key: &str| reply.get("_shards").and_then(|shards| shards.get(key)?.as_u64());
    let lost_shards = reply.get("hits").is_some() && shards("successful") < shards("total");
    if lost_shards || reply.get("timed_out") == Some(&Value::Bool(true)) || !list(reply, "/failures").is_empty() {
        return Some("partial results");
    }
    let items = list(reply, "/items").iter().filter_map(|item| item.get("index"));
    list(reply, "/responses").iter().chain(items).find_map(failure)
}

fn list<'a>(value: &'a Value, pointer: &str) -> &'a [Value] {
    value
        .pointer(pointer)
        .and_then(Value::as_array)
        .map_or(&[], Vec::as_slice)
}

/// With no classes this matches nothing, where an empty list of filters would match everything.
fn readable(classes: &Classes) -> Value {
    let ids = classes.iter().map(|class| class.0.to_string()).sorted().collect_vec();
    let clauses = ids
        .chunks(CLASSES_PER_CLAUSE)
        .map(|ids| json!({ "terms": { "class": ids } }));
    json!({ "bool": { "should": clauses.chain([json!({ "match_none": {} })]).collect_vec(), "minimum_should_match": 1 } })
}

fn hits(reply: &Value, offset: f32) -> Result<Vec<(Arc<Entry>, f32)>> {
    let hit = |hit: &Value| {
        let entry = serde_json::from_str(hit.pointer("/_source/entry")?.as_str()?).ok()?;
        Some((entry, hit.get("_score")?.as_f64()? as f32 - offset))
    };
    list(reply, "/hits/hits")
        .iter()
        .map(hit)
        .collect::<Option<_>>()
        .context("a passage in the index is damaged")
}

fn top(query: Value, size: usize) -> Value {
    json!({ "size": size, "_source": ["entry"], "track_total_hits": false, "query": query })
}

/// A vector's largest dimensions, each as a term with its sign, and their sizes. Near vectors share many of them.
fn peaks(vector: &Vector) -> impl Iterator<Item = (String, u8)> {
    let largest = vector
        .0
        .iter()
        .enumerate()
        .k_largest_by_key(PEAKS, |(_, value)| value.unsigned_abs());
    largest.map(|(dimension, value)| {
        (
            format!("{}{dimension}", if *value < 0 { '-' } else { '+' }),
            value.unsigned_abs(),
        )
    })
}

/// Shortlists readable passages by the peaks that they share with the question, and compares only those exactly.
fn by_meaning(pair: Pair, vector: &Vector, readable: &Value) -> Value {
    let shared = peaks(vector)
        .map(|(peak, size)| json!({ "constant_score": { "filter": { "term": { "peaks": peak } }, "boost": size } }));
    let filter = json!([readable, { "term": { "model": pair.embedder_id() } }]);
    let mut search = top(
        json!({ "bool": { "should": shared.collect_vec(), "minimum_should_match": 1, "filter": filter } }),
        DEPTH,
    );
    let query: String = vector
        .0
        .iter()
        .filter_map(|&value| char::from_u32((i32::from(value) + 256).unsigned_abs()))
        .collect();
    let exact = json!({ "script_score": {
        "query": { "match_all": {} },
        "script": { "source": DOT_PRODUCT, "params": { "query": query, "offset": SCORE_OFFSET as i32 } },
    } });
    let rescore = json!({ "window_size": SHORTLIST, "query": { "query_weight": 0, "rescore_query": exact } });
    if let Some(fields) = search.as_object_mut() {
        fields.insert("rescore".into(), rescore);
    }
    search
}

impl OpenSearch {
    async fn counts(&self, field: &str, terms: &[String], classes: &Classes) -> Result<Vec<u32>> {
        if terms.is_empty() {
            return Ok(vec![]);
        }
        let filters = terms
            .iter()
            .map(|term| json!({ "term": { field: term } }))
            .collect_vec();
        let query = json!({ "bool": { "filter": [readable(classes), { "terms": { field: terms } }] } });
        let replies = self
            .searches(vec![
                json!({ "size": 0, "query": query, "aggs": { "terms": { "filters": { "filters": filters } } } }),
            ])
            .await?;
        let buckets = replies
            .iter()
            .flat_map(|reply| list(reply, "/aggregations/terms/buckets"));
        let counts = buckets
            .filter_map(|bucket| bucket.get("doc_count")?.as_u64())
            .map(|count| count.min(COMMON.into()) as u32);
        Some(counts.collect_vec())
            .filter(|counts| counts.len() == terms.len())
            .context("OpenSearch counted only some of the terms")
    }
}

#[async_trait]
impl Index for OpenSearch {
    async fn search(&self, query: Query) -> Result<Vec<Hit>> {
        let mut readable = readable(&query.classes);
        if !query.documents.is_empty() {
            readable = json!({ "bool": { "filter": [readable, { "terms": { "document": query.documents } }] } });
        }
        let terms = query
            .terms
            .iter()
            .map(|(stem, weight)| json!({ "term": { "stems": { "value": stem, "boost": weight } } }));
        let terms = terms.chain([json!({ "match_none": {} })]).collect_vec();
        let mut bodies = vec![top(
            json!({ "bool": { "should": terms, "minimum_should_match": 1, "filter": readable } }),
            DEPTH,
        )];
        bodies.extend(
            query
                .meaning
                .iter()
                .filter(|_| query.documents.is_empty())
                .map(|(pair, vector)| by_meaning(*pair, vector, &readable)),
        );
        let replies = self.searches(bodies).await?;
        let (by_words, others) = replies.split_first().context("OpenSearch sent no results")?;
        let mut by_meaning = Vec::new();
        for reply in others {
            let products = hits(reply, SCORE_OFFSET)?.into_iter();
            by_meaning.extend(products.map(|(entry, dot)| (entry, Vector::cosine_from(dot))));
        }
        Ok(fuse(hits(by_words, 0.0)?, by_meaning, &query)
            .into_iter()
            .map(|(entry, scores)| scores.hit(entry))
            .collect())
    }

    async fn frequencies(&self, terms: Vec<String>, classes: Classes) -> Result<Vec<u32>> {
        self.counts("stems", &terms, &classes).await
    }

    async fn tagged(&self, tags: Vec<String>, classes: Classes) -> Result<Vec<Arc<Entry>>> {
        let query = json!({ "bool": { "filter": [readable(&classes), { "terms": { "stems": tags } }] } });
        let replies = self.searches(vec![top(query, MAX_TAGGED)]).await?;
        let found = replies.iter().map(|reply| hits(reply, 0.0)).flatten_ok();
        found.map_ok(|(entry, _)| entry).collect()
    }

    async fn near_words(&self, word: String, edits: u8, classes: Classes) -> Result<Vec<(String, u32)>> {
        // The suggester sees hidden passages too. So it is asked for more words than there can be, and they are counted afterwards.
        let near = json!({
            "field": "spellings", "suggest_mode": "always", "max_edits": edits, "prefix_length": 1, "min_word_length": 3,
            "max_term_freq": i32::MAX, "size": NEAR_WORDS,
        });
        let search = json!({ "size": 0, "suggest": { "near": { "text": word, "term": near } } });
        let replies = self.searches(vec![search]).await?;
        let options = replies.iter().flat_map(|reply| list(reply, "/suggest/near/0/options"));
        let words = options
            .filter_map(|option| Some(option.get("text")?.as_str()?.to_owned()))
            .collect_vec();
        let counts = self.counts("spellings", &words, &classes).await?;
        Ok(words.into_iter().zip(counts).filter(|(_, count)| *count > 0).collect())
    }

    async fn position(&self, latest: Revision) -> Result<Option<Revision>> {
        let indexes = self.call(Method::GET, "/_mapping", &[]).await?;
        let meta = indexes.as_ref().and_then(|indexes| {
            indexes
                .as_object()?
                .values()
                .next()?
                .pointer("/mappings/_meta/citewell")
        });
        let stamp = meta.and_then(|meta| serde_json::from_value::<Stamp>(meta.clone()).ok());
        Ok(stamp
            .filter(|stamp| stamp.follows(&self.store, latest))
            .map(|stamp| stamp.position))
    }

    async fn clear(&self) -> Result<()> {
        if let Some(indexes) = self.call(Method::GET, "/_mapping", &[]).await? {
            let is_ours = |index: &Value| index.pointer("/mappings/_meta/citewell").is_some();
            let ours = indexes.as_object().is_some_and(|indexes| indexes.values().all(is_ours));
            ensure!(
                ours,
                "OpenSearch has an index of that name that isn't Citewell's: choose another `opensearch_index`"
            );
            self.call(Method::DELETE, "", &[]).await?;
        }
        let words = json!({ "type": "text", "analyzer": "whitespace", "index_options": "freqs" });
        let definition = json!({
            "settings": { "number_of_shards": 3, "auto_expand_replicas": "0-1" },
            "mappings": {
                "dynamic": "strict",
                "_meta": { "citewell": Stamp::new(&self.store, Revision::default()) },
                "properties": {
                    "document": { "type": "keyword" }, "class": { "type": "keyword" }, "model": { "type": "keyword" },
                    "peaks": { "type": "keyword", "doc_values": false },
                    "position": { "type": "long" }, "stems": words, "spellings": words,
                    "entry": { "type": "text", "index": false }, "vector": { "type": "binary", "doc_values": true },
                },
            },
        });
        self.must(Method::PUT, "", &[definition]).await.map(drop)
    }

    async fn apply(&self, updates: Vec<Update>, position: Revision) -> Result<()> {
        let mut lines = Vec::new();
        for contents in updates.iter().filter_map(|update| update.contents.as_ref()) {
            for (index, (entry, vector)) in contents.entries.iter().enumerate() {
                let Terms { stems, spellings } = Terms::of(entry, &contents.tags);
                lines.push(json!({ "index": { "_id": format!("{}:{index}", entry.document) } }));
                lines.push(json!({
                    "document": entry.document, "class": contents.class.0.to_string(), "position": position, "stems": stems,
                    "spellings": spellings, "entry": serde_json::to_string(entry)?,
                    "model": vector.as_ref().map(|(pair, _)| pair.embedder_id()),
                    "peaks": vector.iter().flat_map(|(_, vector)| peaks(vector)).map(|(peak, _)| peak).collect_vec(),
                    "vector": vector.as_ref().map(|(_, vector)| STANDARD.encode(vector.bytes())),
                }));
                if lines.len() >= PASSAGES_PER_REQUEST * 2 {
                    self.must(Method::POST, "/_bulk", &std::mem::take(&mut lines)).await?;
                }
            }
        }
        if !lines.is_empty() {
            self.must(Method::POST, "/_bulk", &lines).await?;
        }
        // Deleting by query sees only what has been refreshed.
        self.must(Method::POST, "/_refresh", &[]).await?;
        let documents = updates.iter().map(|update| update.document).collect_vec();
        let leftovers =
            json!([{ "terms": { "document": documents } }, { "range": { "position": { "lt": position } } }]);
        self.must(
            Method::POST,
            "/_delete_by_query?refresh=true",
            &[json!({ "query": { "bool": { "filter": leftovers } } })],
        )
        .await?;
        let stamp = json!({ "_meta": { "citewell": Stamp::new(&self.store, position) } });
        self.must(Method::PUT, "/_mapping", &[stamp]).await.map(drop)
    }
}
