//! What is wrong with the documents, as far as one person may see it.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use citewell_core::{
    access::{Audience, Person, decide},
    document::{ClassId, Document, Placement, Status},
    id::DocumentId,
};
use itertools::Itertools;
use serde::Serialize;

use crate::{
    library::{Coverage, Library},
    store::{Condition, DocumentState, FindingId, FindingKind, FindingQuery, Findings, ListedFinding, Side},
};

#[derive(Serialize)]
pub struct Finding {
    pub id: FindingId,
    /// How many replies in the audit rest on its documents.
    pub citations: i64,
    pub documents: Vec<NamedDocument>,
    /// For a stale or unread document, or a doubtful contradiction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    /// The version that has replaced a stale document.
    #[serde(skip)]
    pub successor: Option<NamedDocument>,
}

#[derive(Serialize)]
pub struct NamedDocument {
    pub id: DocumentId,
    pub source: String,
    pub path: String,
    pub title: String,
    pub author: Option<String>,
    pub url: Option<String>,
    /// Its side of a contradiction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub statement: Option<Quoted>,
}

#[derive(Serialize)]
pub struct Quoted {
    pub text: String,
    pub heading: Option<String>,
    pub page: Option<u32>,
}

pub struct Viewer<'a> {
    library: &'a Library,
    store: &'a Findings,
    audience: Audience,
    /// Those that they may read. Absent for the operator.
    classes: Option<Vec<ClassId>>,
    has_met_an_outage: AtomicBool,
}

impl<'a> Viewer<'a> {
    pub fn new(library: &'a Library, store: &'a Findings, person: Person) -> Self {
        let is_operator = person == Person::Operator;
        let audience = Audience::alone(person);
        let scope = library.snapshot().scope(&audience);
        let classes = (!is_operator).then(|| scope.classes.iter().copied().collect());
        Self {
            has_met_an_outage: AtomicBool::new(scope.coverage != Coverage::Whole),
            library,
            store,
            audience,
            classes,
        }
    }

    /// Whether some of their documents were out of reach, so that the lists may lack something.
    pub fn is_incomplete(&self) -> bool {
        self.has_met_an_outage.load(Ordering::Relaxed)
    }

    /// The first `limit` findings of a kind, the most cited first.
    pub async fn findings(&self, kind: FindingKind, is_dismissed: bool, limit: usize) -> Result<Vec<Finding>> {
        let query = FindingQuery {
            kind,
            is_dismissed,
            classes: self.classes.as_deref(),
        };
        let mut findings = Vec::new();
        let mut seen = 0;
        // The store may list some that are hidden or out of date, and those must not shorten the list.
        while findings.len() < limit {
            let wanted = limit.saturating_mul(2).max(seen * 8);
            let listed = self
                .store
                .list(query, i64::try_from(wanted).unwrap_or(i64::MAX))
                .await?;
            let count = listed.len();
            for row in listed.into_iter().skip(seen) {
                if findings.len() < limit {
                    findings.extend(self.finding(query, row).await?);
                }
            }
            if count < wanted {
                break;
            }
            seen = count;
        }
        Ok(findings)
    }

    async fn finding(&self, query: FindingQuery<'_>, listed: ListedFinding) -> Result<Option<Finding>> {
        let blank = Finding {
            id: listed.id,
            citations: listed.citations,
            documents: vec![],
            why: None,
            successor: None,
        };
        match query.kind {
            FindingKind::Contradictions => self.contradiction(&listed.subject, blank).await,
            FindingKind::Stale => self.stale(listed.subject.parse()?, blank).await,
            FindingKind::Duplicates => {
                self.duplicates(self.store.copies(query, &listed.subject).await?, blank)
                    .await
            }
            FindingKind::Unread => self.unread(listed.subject.parse()?, blank).await,
        }
    }

    async fn contradiction(&self, id: &str, mut finding: Finding) -> Result<Option<Finding>> {
        let Some(contradiction) = self.store.contradiction(id).await? else {
            return Ok(None);
        };
        for Side {
            document,
            version,
            sentence,
            heading,
            page,
        } in contradiction.sides
        {
            let Some(document) = self
                .readable(document)
                .await?
                .filter(|found| found.content.version == version)
            else {
                return Ok(None);
            };
            if !self.is_in_force(&document).await? {
                return Ok(None);
            }
            finding.documents.push(NamedDocument {
                statement: Some(Quoted {
                    text: sentence,
                    heading,
                    page,
                }),
                ..self.named(&document, page)
            });
        }
        if contradiction.is_doubtful {
            finding.why = Some("These may be about different things, so replies don't mention it.".into());
        }
        finding.documents.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Some(finding))
    }

    async fn stale(&self, id: DocumentId, mut finding: Finding) -> Result<Option<Finding>> {
        let Some((document, condition)) = self
            .readable(id)
            .await?
            .zip(self.library.documents.condition(id).await?)
        else {
            return Ok(None);
        };
        if let Some(successor) = condition.successor {
            finding.successor = self.readable(successor).await?.map(|found| self.named(&found, None));
        }
        let is_retired = !self.is_in_force(&document).await?;
        let overdue = condition.review_by.filter(|day| *day < crate::store::today());
        finding.why = match overdue {
            _ if is_retired => Some(format!("It is retired but still in place: {}.", condition.evidence)),
            Some(day) => Some(format!("Its review was due by {day}.")),
            None => return Ok(None),
        };
        finding.documents.push(self.named(&document, None));
        Ok(Some(finding))
    }

    async fn duplicates(&self, copies: Vec<DocumentId>, mut finding: Finding) -> Result<Option<Finding>> {
        for id in copies {
            finding
                .documents
                .extend(self.readable(id).await?.map(|copy| self.named(&copy, None)));
        }
        Ok((finding.documents.len() > 1).then_some(finding))
    }

    async fn unread(&self, id: DocumentId, mut finding: Finding) -> Result<Option<Finding>> {
        let Some(document) = self.readable(id).await? else {
            return Ok(None);
        };
        finding.why = Some(match self.library.snapshot().policy.place(&document) {
            Placement::Held(hold) => format!("None of it was read, because {hold}. {}", hold.reason.remedy()),
            _ => format!("Not read: {}.", document.content.unread.iter().join(", ")),
        });
        finding.documents.push(self.named(&document, None));
        Ok(Some(finding))
    }

    /// To someone who may not read its later versions, there are none.
    async fn is_in_force(&self, document: &Document) -> Result<bool> {
        let condition = self.library.documents.condition(document.id).await?;
        Ok(match condition {
            Some(Condition { successor: Some(_), .. }) if self.classes.is_some() => {
                let profile = self.library.profile_for(document, &self.audience).await;
                // A later version whose permissions can't be read just now counts as hidden.
                self.has_met_an_outage.fetch_or(profile.is_err(), Ordering::Relaxed);
                profile
                    .ok()
                    .is_none_or(|profile| profile.validity.status == Status::Current)
            }
            condition => condition.is_some_and(|condition| condition.status == Status::Current),
        })
    }

    /// A document whose permissions can't be read just now counts as hidden.
    async fn readable(&self, id: DocumentId) -> Result<Option<Document>> {
        let Some(stored) = self.library.documents.document(id).await? else {
            return Ok(None);
        };
        let confirmed = match stored.state {
            DocumentState::Gone => return Ok(None),
            _ if self.classes.is_none() => return Ok(Some(stored.document)),
            DocumentState::Indexed => self.library.confirm(id, None).await,
            DocumentState::Held(_) => self.library.confirm_unread(id, &self.audience).await,
        };
        if confirmed.is_err() {
            self.has_met_an_outage.store(true, Ordering::Relaxed);
        }
        let cleared = confirmed
            .ok()
            .flatten()
            .filter(|found| decide(&found.protection, &self.audience).is_ok());
        Ok(cleared.map(|found| found.document))
    }

    fn named(&self, document: &Document, page: Option<u32>) -> NamedDocument {
        NamedDocument {
            id: document.id,
            source: document.source.clone(),
            path: document.path.clone(),
            title: document.title(),
            author: document.content.author.clone(),
            url: self.library.snapshot().policy.link(document, page),
            statement: None,
        }
    }
}
