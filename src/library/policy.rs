//! Applies the configuration and the catalogue to a document's facts: who may read it, and which label it has.

use std::{collections::HashMap, fmt, sync::Arc};

use citewell_core::{
    access::{Protection, Reader, Readers},
    document::{Document, Format, Grants, Hold, Item, Markers, PartialDate, Placement, Presence, Reason},
    id::{Fingerprint, TenantId},
    label::{Catalog, Ceiling, FileLabel, Label},
    version::{Evidence, Profile},
};
use itertools::Itertools;

use crate::{
    config::{Config, ConfigError, Rule, Source},
    connector,
    http::segment,
};

/// Only a glob for every name matches this.
const ANY_NAME: &str = "\0\0";

pub struct Policy {
    pub catalog: Catalog,
    pub room_ceiling: Ceiling,
    /// See [`Certainty::Proven`].
    pub proven_room_ceiling: Ceiling,
    pub llm_ceiling: Ceiling,
    /// Changes with anything that could place a document differently.
    pub fingerprint: Fingerprint,
    tenant: Option<TenantId>,
    /// In the configuration's order.
    pub(super) sources: Vec<Source>,
    /// For each source, its own layer first.
    layers: HashMap<String, Vec<Layer>>,
    pub(super) waiting: Vec<Waiting>,
}

/// The policy of a change to the configuration that doesn't yet hold in full. Until then a document must pass both.
#[derive(Clone)]
pub struct Waiting {
    pub policy: Arc<Policy>,
    /// False if its file may be half written.
    pub is_whole: bool,
}

/// Which of the waiting changes count.
#[derive(Clone, Copy, PartialEq)]
pub enum Certainty {
    /// All of them, as for anything that is shown.
    Possible,
    /// Only what they surely narrow, as for a recall, which can't be undone.
    Proven,
}

/// One source's say over a document. A folder inside another source's folder is bound by both.
struct Layer {
    source: Source,
    /// Leads from that source's folder to the document's own source.
    prefix: String,
    default_label: Option<Label>,
    rule_labels: Vec<Option<Label>>,
}

/// Where a label or a list of readers came from.
#[derive(Clone, Copy, Debug)]
pub enum Origin<'a> {
    File,
    /// The system that holds the file, by name.
    System(&'static str),
    Source(&'a str),
    Rule(&'a Rule),
    /// A change to the configuration that leaves the document out.
    WaitingChange,
}

impl fmt::Display for Origin<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File => out.write_str("the file itself"),
            Self::System(name) => out.write_str(name),
            Self::Source(name) => write!(out, "the source \"{name}\""),
            Self::Rule(rule) => write!(out, "the rule \"{}\"", rule.glob.written),
            Self::WaitingChange => out.write_str("the latest change to the configuration"),
        }
    }
}

pub struct Explanation<'a> {
    pub label: Result<Option<(&'a Label, Origin<'a>)>, Hold>,
    /// A person must pass every one.
    pub lists: Vec<(Vec<Reader>, Origin<'a>)>,
}

/// A file in two overlapping sites is two documents, and one of them would escape the other source's rules.
fn refuse_overlapping_sites(config: &Config) -> Result<(), ConfigError> {
    let narrows = |source: &Source| {
        source
            .readers()
            .is_some_and(|readers| !readers.contains(&Reader::Anyone))
            || !source.rules.is_empty()
            || source.default_label.is_some()
    };
    for (a, b) in config
        .sources
        .iter()
        .cartesian_product(&config.sources)
        .filter(|(a, b)| a.name != b.name)
    {
        if narrows(a) && connector::overlap(a, b) {
            return Err(config.error(format!(
                "sources `{}` and `{}` overlap: keep the wider one, and give it a [[source.rule]] for the rest",
                a.name, b.name
            )));
        }
    }
    Ok(())
}

/// Of the settings as they were parsed, so that a comment or an unrelated setting changes nothing.
fn fingerprint(config: &Config, catalog: &Catalog) -> Fingerprint {
    let settings = serde_json::json!({
        "sources": config.sources,
        "room_ceiling": config.labels.room_ceiling,
        "llm_ceiling": config.answers.llm.as_ref().map(|llm| &llm.ceiling),
        "tenant": config.microsoft.tenant_id,
        "catalog": catalog,
    });
    Fingerprint::of(settings.to_string())
}

/// In UTC.
pub fn today() -> PartialDate {
    crate::store::today().into()
}

impl Policy {
    pub fn new(config: &Config, catalog: Catalog) -> Result<Self, ConfigError> {
        let label = |key, name: &Option<_>| name.as_ref().map(|name| config.label(key, name, &catalog)).transpose();
        let mut layers = HashMap::new();
        for source in config.all_sources() {
            let others = config.sources.iter().filter(|other| other.name != source.name);
            let enclosing = others.filter_map(|other| {
                let way = source.folder()?.path.strip_prefix(&other.folder()?.path).ok()?;
                Some((other, way.iter().map(|name| format!("{}/", name.display())).collect()))
            });
            let layer = |(source, prefix): (&Source, String)| {
                let rule_labels = source
                    .rules
                    .iter()
                    .map(|rule| label("label", &rule.label))
                    .try_collect()?;
                let mut source = source.clone();
                // An outer source may exclude a whole folder that is another source. That exclusion doesn't bind the
                // inner one.
                source
                    .exclude
                    .retain(|glob| prefix.is_empty() || !glob.covers(&format!("{prefix}{ANY_NAME}")));
                Ok(Layer {
                    prefix,
                    default_label: label("default_label", &source.default_label)?,
                    rule_labels,
                    source,
                })
            };
            let own_first = [(source, String::new())].into_iter().chain(enclosing);
            layers.insert(
                source.name.clone(),
                own_first.map(layer).collect::<Result<Vec<_>, ConfigError>>()?,
            );
        }
        refuse_overlapping_sites(config)?;
        let tenant = config.microsoft.tenant_id;
        let room_ceiling = label("room_ceiling", &config.labels.room_ceiling)?
            .map_or_else(|| catalog.default_ceiling(), Ceiling::UpTo);
        let llm_ceiling = match &config.answers.llm {
            Some(llm) => label("ceiling", &llm.ceiling_label().cloned())?.map_or(Ceiling::Unlabelled, Ceiling::UpTo),
            None => Ceiling::Unlimited,
        };
        Ok(Self {
            proven_room_ceiling: room_ceiling.clone(),
            room_ceiling,
            llm_ceiling,
            fingerprint: fingerprint(config, &catalog),
            catalog,
            tenant,
            sources: config.all_sources().cloned().collect(),
            layers,
            waiting: vec![],
        })
    }

    pub fn narrowed_by(mut self, waiting: Vec<Waiting>) -> Self {
        for Waiting { policy, is_whole } in &waiting {
            let lower = |own: &mut Ceiling, other: &Ceiling| {
                let mut labels = self.catalog.labels().iter();
                if labels.any(|label| own.allows(Some(label)) && !other.allows(Some(label))) {
                    *own = other.clone();
                }
            };
            lower(&mut self.room_ceiling, &policy.room_ceiling);
            lower(&mut self.llm_ceiling, &policy.llm_ceiling);
            if *is_whole {
                lower(&mut self.proven_room_ceiling, &policy.room_ceiling);
            }
            self.fingerprint = Fingerprint::of(
                [&self.fingerprint, &policy.fingerprint]
                    .map(Fingerprint::as_str)
                    .concat(),
            );
        }
        Self { waiting, ..self }
    }

    pub(super) fn source(&self, name: &str) -> Option<&Source> {
        Some(&self.layers.get(name)?.first()?.source)
    }

    /// The source, and those whose folders it lies in. None if it isn't configured.
    pub fn governing(&self, source: &str) -> impl Iterator<Item = &str> {
        self.layers
            .get(source)
            .into_iter()
            .flatten()
            .map(|layer| layer.source.name.as_str())
    }

    /// Whether its own source leaves a file out, or one whose folder it lies in.
    pub fn excludes(&self, source: &str, path: &str) -> bool {
        let mut layers = self.layers.get(source).into_iter().flatten();
        layers.any(|layer| layer.source.excludes(&format!("{}{path}", layer.prefix)))
    }

    /// A document's own status and date. The last rule with a `status` that covers it overrides what it says.
    pub fn profile(&self, source: &str, path: &str, title: &str, markers: &Markers) -> Profile {
        let mut profile = Profile::new(source, path, title, markers, today());
        for layer in self.layers.get(source).into_iter().flatten().rev() {
            for rule in &layer.source.rules {
                if let Some(status) = rule.status
                    && rule.glob.covers(&format!("{}{path}", layer.prefix))
                {
                    profile.validity.status = status;
                    profile.evidence = Evidence::Rule(rule.glob.written.clone());
                }
            }
        }
        profile
    }

    /// With no tenant to go by, a label that the catalogue lacks is ignored as another tenant's. It may yet be ours, so
    /// its document stays away from the model.
    pub fn may_go_to_model(&self, document: &Document, label: Option<&Label>) -> bool {
        let mut carried = document
            .item
            .iter()
            .flat_map(|item| &item.labels)
            .chain(&document.content.labels);
        let has_unknown_label = carried.any(|label| self.catalog.get(label.label_id).is_none())
            || document
                .content
                .label_name
                .iter()
                .any(|name| self.catalog.find(name).is_err());
        self.llm_ceiling.allows(label) && (self.tenant.is_some() || !has_unknown_label)
    }

    pub fn place(&self, document: &Document) -> Placement {
        if document.presence != Presence::Present || !self.has_under_its_name(document) {
            return Placement::Gone;
        }
        match (&document.content.hold, self.protection(document)) {
            (Some(error), _) => Placement::Held(error.clone()),
            (None, protection) => protection.map_or_else(Placement::Held, Placement::Indexed),
        }
    }

    /// Its readers and label, whether or not it has text to index.
    pub fn protection(&self, document: &Document) -> Result<Protection, Hold> {
        self.protection_as(Certainty::Possible, document)
    }

    pub fn protection_as(&self, certainty: Certainty, document: &Document) -> Result<Protection, Hold> {
        let Explanation { label, lists } = self.explain_as(certainty, document);
        let mut lists = lists.into_iter().map(|(list, _)| list);
        let first = Readers::new(lists.next().unwrap_or_default());
        Ok(Protection {
            label: label?.map(|(label, _)| label.clone()),
            readers: lists.fold(first, Readers::narrowed),
        })
    }

    pub fn explain<'a>(&'a self, document: &Document) -> Explanation<'a> {
        self.explain_as(Certainty::Possible, document)
    }

    fn explain_as<'a>(&'a self, certainty: Certainty, document: &Document) -> Explanation<'a> {
        let mut all = self.explain_settled(document);
        let counts = |waiting: &&Waiting| waiting.is_whole || certainty == Certainty::Possible;
        for Waiting { policy, .. } in self.waiting.iter().filter(counts) {
            let there = policy
                .at_home(document)
                .filter(|there| !policy.excludes(&there.source, &there.path));
            match there.map(|there| policy.explain_settled(&there)) {
                Some(Explanation {
                    label: Ok(label),
                    lists,
                }) => {
                    let added = lists
                        .into_iter()
                        .filter(|(list, _)| all.lists.iter().all(|(own, _)| own != list));
                    all.lists.extend(added.collect_vec());
                    all.label = all
                        .label
                        .map(|own| label.into_iter().chain(own).max_by_key(|(label, _)| *label));
                }
                _ if certainty == Certainty::Possible => all.lists.push((vec![], Origin::WaitingChange)),
                _ => {}
            }
        }
        all
    }

    fn explain_settled<'a>(&'a self, document: &Document) -> Explanation<'a> {
        let mut lists = Vec::new();
        let mut raised = Vec::new();
        let mut defaults = Vec::new();
        for layer in self.layers.get(&document.source).into_iter().flatten() {
            let origin = Origin::Source(&layer.source.name);
            if let Some(system) = layer.source.permission_system() {
                let item = document.item.as_ref();
                for grants in item.map_or_else(|| vec![Grants::default()], Item::all_grants) {
                    let members = grants
                        .site_groups
                        .iter()
                        .filter_map(|group| layer.source.members_of(group));
                    let readers = grants.readers.iter().chain(members.flatten()).copied().collect();
                    lists.push((readers, Origin::System(system)));
                }
            }
            lists.extend(layer.source.readers().map(|readers| (readers.to_vec(), origin)));
            let path = format!("{}{}", layer.prefix, document.path);
            for (rule, label) in layer
                .source
                .rules
                .iter()
                .zip(&layer.rule_labels)
                .filter(|(rule, _)| rule.glob.covers(&path))
            {
                lists.extend(rule.readers.clone().map(|readers| (readers, Origin::Rule(rule))));
                raised.extend(label.as_ref().map(|label| (label, Origin::Rule(rule))));
            }
            defaults.extend(layer.default_label.as_ref().map(|label| (label, origin)));
        }
        let highest = |labels: Vec<(&'a Label, Origin<'a>)>| labels.into_iter().max_by_key(|(label, _)| *label);
        let label = self
            .own_labels(document)
            .map(|own| highest([raised, own].concat()).or_else(|| highest(defaults)));
        Explanation { label, lists }
    }

    /// The labels that this tenant put on the document.
    fn own_labels(&self, document: &Document) -> Result<Vec<(&Label, Origin<'static>)>, Hold> {
        let unknown = |label: &dyn fmt::Display| {
            Reason::UnknownLabel.because(format!("its label {label} is not in the catalogue"))
        };
        let is_ours = |label: &FileLabel| match self.tenant {
            Some(ours) => label.tenant_id.is_none_or(|tenant| tenant == ours),
            None => self.catalog.get(label.label_id).is_some(),
        };
        let system = self
            .source(&document.source)
            .and_then(Source::permission_system)
            .map_or(Origin::File, Origin::System);
        let from_system = document
            .item
            .iter()
            .flat_map(|item| &item.labels)
            .map(|label| (label, system));
        let carried = from_system.chain(document.content.labels.iter().map(|label| (label, Origin::File)));
        let by_id = carried.filter(|(label, _)| is_ours(label)).map(|(label, origin)| {
            self.catalog
                .get(label.label_id)
                .map(|known| (known, origin))
                .ok_or_else(|| unknown(&label.label_id))
        });
        let by_name = document
            .content
            .label_name
            .iter()
            .filter_map(|name| match self.catalog.find(name) {
                Ok(label) => Some(Ok((label, Origin::File))),
                Err(_) => (self.tenant.is_some() || !self.catalog.labels().is_empty()).then(|| Err(unknown(name))),
            });
        by_id.chain(by_name).collect()
    }

    /// Where a reader can open the document, at `page` where the format allows that.
    pub fn link(&self, document: &Document, page: Option<u32>) -> Option<String> {
        let address = match &document.item {
            Some(item) => item.url.clone()?,
            None => {
                let base = self.source(&document.source)?.folder()?.url_base.as_ref()?.as_str();
                let slash = if base.ends_with(['/', '=']) { "" } else { "/" };
                format!("{base}{slash}{}", document.path.split('/').map(segment).join("/"))
            }
        };
        let page = page.filter(|_| document.content.format == Format::Pdf);
        Some(page.map(|page| format!("{address}#page={page}")).unwrap_or(address))
    }
}
