//! A cleared answer as a Teams message: text, the AI badge, citations and labels in one entity.

use citewell_core::{
    access::Cleared,
    document::Format,
    label::Label,
    text::{shorten, utf16_len},
};
use serde_json::{Value, json};

use super::{
    card::{self, ADAPTIVE_CARD},
    markdown::{escape, plain},
};
use crate::{
    answer::{Answer, Citation, CitedDocument},
    chat::{Address, Body, Envelope, Framing, Phrase, Phrases, Suggestion, Words, Writer, suggestions},
    store::Route,
};

/// Teams takes 20 citations and its Playground 10. One is kept free for a source that only carries the label.
const MAX_CITATIONS: usize = 9;
/// Teams shows no more buttons than this.
const MAX_BUTTONS: usize = 3;
const MAX_MESSAGE_UNITS: usize = 39_000;
const MAX_URL_BYTES: usize = 2000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Style {
    pub labels: Labels,
    pub cards: bool,
    /// How many times the text has been halved to fit.
    pub halvings: u32,
}

/// Teams' rule for mixed labels is ambiguous. When it refuses a message, the next of these is tried; none is unlabelled.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Labels {
    #[default]
    All,
    OnlyTheMessages,
    MessageByName,
}

impl Style {
    /// The styles to try after a 400, in order.
    pub fn plainer(self) -> impl Iterator<Item = Self> {
        let fallbacks = [Labels::All, Labels::OnlyTheMessages, Labels::MessageByName].into_iter();
        let rest = fallbacks.skip_while(move |labels| *labels != self.labels).skip(1);
        [Self { cards: false, ..self }]
            .into_iter()
            .chain(rest.map(move |labels| Self {
                labels,
                cards: false,
                ..self
            }))
    }

    /// The styles to try after a 413, in order.
    pub fn smaller(self) -> impl Iterator<Item = Self> {
        (self.halvings..12).map(move |halvings| Self {
            cards: false,
            halvings,
            ..self
        })
    }
}

/// What a body comes to, before it is addressed.
pub fn body(body: &Body, route: Route, framing: Framing, style: Style) -> Value {
    let words = Phrases::of(framing.locale);
    match body {
        Body::Answer(cleared) => answer(cleared, &words, framing, style),
        Body::Nothing if route == Route::Room => nothing(Phrase::RoomNotice, &words, framing),
        Body::Nothing => nothing(Phrase::NoAnswer, &words, framing),
        Body::Card(own) => card::message(own),
        Body::RoomCard(cleared) => card::message(&cleared.card),
        Body::Busy => text_message(&words.say(Phrase::TooFast)),
        Body::Outage => text_message(&words.say(Phrase::Outage)),
        Body::Phrase(phrase) => text_message(&writer(&words, framing).phrase(*phrase)),
    }
}

pub fn message(envelope: &Envelope, style: Style) -> Value {
    let framing = envelope.framing;
    let words = Phrases::of(framing.locale);
    let mut message = body(envelope.body(), envelope.address().route(), framing, style);
    if let Some(Value::String(text)) = message.get_mut("text").filter(|_| framing.is_warned) {
        text.extend(["\n\n", &words.say(Phrase::Warned)]);
    }
    let Some(id) = framing.in_reply_to else { return message };
    if let Address::Targeted { .. } = envelope.address() {
        return with_entity(message, json!({ "type": "targetedMessageInfo", "messageId": id }));
    }
    if let Some(fields) = message.as_object_mut() {
        fields.insert("replyToId".into(), id.into());
    }
    message
}

fn text_message(text: &str) -> Value {
    json!({ "type": "message", "textFormat": "markdown", "text": text })
}

/// Teams shows no label on a status, so it can be nothing but a phrase.
pub fn status_text(envelope: &Envelope) -> String {
    match envelope.body() {
        Body::Phrase(phrase) => Phrases::of(envelope.framing.locale).say(*phrase),
        _ => String::new(),
    }
}

pub fn answer(answer: &Cleared<Answer>, words: &Words, framing: Framing, style: Style) -> Value {
    let mut message = compose(answer, words, framing, style);
    for smaller in style.smaller() {
        if serde_json::to_string(&message)
            .is_ok_and(|json| json.len() <= MAX_MESSAGE_UNITS || utf16_len(&json) <= MAX_MESSAGE_UNITS)
        {
            break;
        }
        message = compose(answer, words, framing, smaller);
    }
    message
}

fn compose(whole: &Answer, words: &Words, framing: Framing, style: Style) -> Value {
    let mut answer = whole.clone();
    let max_lines = whole.lines.len() >> style.halvings;
    while (answer.citations.len() > MAX_CITATIONS || answer.lines.len() > max_lines) && answer.shorten() {}
    if let ([line], 0) = (answer.lines.as_mut_slice(), max_lines) {
        line.text = shorten(&line.text, (utf16_len(&line.text) >> style.halvings).max(80));
    }
    if let Some(report) = &mut answer.report {
        (0..style.halvings).for_each(|_| report.halve());
    }
    let writer = writer(words, framing);
    let lead = framing.asked_elsewhere.map(|question| writer.private_lead(question));
    let mut paragraphs: Vec<_> = lead
        .into_iter()
        .chain(framing.lead.map(|lead| words.say(lead)))
        .chain([writer.reply(&answer)])
        .collect();

    let top = whole.label();
    let is_top = |source: &CitedDocument| source.label().map(|label| label.id) == top.map(|label| label.id);
    // Teams refuses a message whose label no citation carries.
    if !answer.cited().any(|(.., source)| is_top(source))
        && let Some((index, source)) = whole.sources.iter().enumerate().find(|(_, source)| is_top(source))
    {
        let consulted = words.say(Phrase::AlsoConsulted);
        paragraphs.push(format!("{consulted} [{}]", answer.citations.len() + 1));
        answer.citations.push(Citation {
            source: index,
            excerpt: consulted,
            ..Citation::of_whole(source)
        });
    }
    let claim = |(position, citation, source): (usize, &Citation, &CitedDocument)| {
        let is_shown = style.labels == Labels::All || (style.labels == Labels::OnlyTheMessages && is_top(source));
        // One id must have one name throughout, even if the catalogue changed between two of the sources.
        let same = |own: &Label| {
            whole
                .sources
                .iter()
                .filter_map(CitedDocument::label)
                .filter(|label| label.id == own.id)
                .max()
        };
        let label = source.label().filter(|_| is_shown).and_then(same);
        json!({ "@type": "Claim", "position": position, "appearance": appearance(citation, source, label, words, style.cards) })
    };
    let usage = top.map(|label| match style.labels {
        Labels::MessageByName => usage_info(label, false, None),
        _ => usage_info(label, true, Some(label.priority())),
    });
    let entity = without_nulls(json!({
        "type": "https://schema.org/Message", "@type": "Message", "@context": "https://schema.org", "@id": "",
        "additionalType": ["AIGeneratedContent"], "usageInfo": usage, "citation": answer.cited().map(claim).collect::<Vec<_>>(),
    }));
    without_nulls(json!({
        "type": "message", "textFormat": "markdown", "text": paragraphs.join("\n\n"), "entities": [entity],
        "channelData": { "feedbackLoop": { "type": "custom" } },
        "suggestedActions": buttons(Some(&answer), words, framing),
    }))
}

fn writer<'a>(words: &'a Words, framing: Framing<'a>) -> Writer<'a> {
    Writer::new(words, escape)
        .speaking_as(framing.bot)
        .noting(framing.caveats)
        .offering_expert(framing.offers_expert)
}

fn buttons(answer: Option<&Answer>, words: &Words, framing: Framing) -> Option<Value> {
    let offers_expert =
        framing.offers_expert && (framing.asks_if_solved || answer.is_none_or(|answer| !answer.is_sure()));
    let own = if framing.asks_if_solved {
        vec![Suggestion::saying(Phrase::Solved, words)]
    } else {
        let question = framing.buttons_for?;
        answer
            .map(|answer| suggestions(answer, question, words))
            .unwrap_or_default()
    };
    let expert = offers_expert.then(|| Suggestion::asking_an_expert(framing.buttons_for, words));
    let offered = own.into_iter().chain(expert).take(MAX_BUTTONS);
    let actions: Vec<_> = offered
        .map(|next| json!({ "type": "imBack", "title": plain(&next.title), "value": plain(&next.message) }))
        .collect();
    (!actions.is_empty()).then(|| json!({ "actions": actions }))
}

/// `notice` says that there is no answer.
fn nothing(notice: Phrase, words: &Words, framing: Framing) -> Value {
    without_nulls(json!({
        "type": "message",
        "textFormat": "markdown",
        "text": writer(words, framing).nothing(notice),
        "suggestedActions": buttons(None, words, framing),
    }))
}

fn appearance(
    citation: &Citation,
    source: &CitedDocument,
    label: Option<&Label>,
    words: &Words,
    as_card: bool,
) -> Value {
    let filled = |text: &str, limit| Some(shorten(&plain(text), limit)).filter(|text| !text.is_empty());
    // Documents of one title are told apart by their variants.
    let variant = citation
        .variant
        .iter()
        .filter(|variant| !source.title.contains(*variant));
    let title = variant.fold(source.title.clone(), |title, variant| format!("{title} ({variant})"));
    let name = filled(&title, 80)
        .or(filled(&source.path, 80))
        .unwrap_or_else(|| "…".into());
    let (icon, unit) = match source.format {
        Format::Word => ("Microsoft Word", Phrase::Page),
        Format::PowerPoint => ("Microsoft PowerPoint", Phrase::Slide),
        Format::Excel | Format::Csv => ("Microsoft Excel", Phrase::Sheet),
        Format::Pdf => ("PDF", Phrase::Page),
        _ => ("Text", Phrase::Page),
    };
    let heading = citation.heading.as_deref().and_then(|trail| trail.rsplit('›').next());
    let keywords = [
        citation.page.map(|page| words.numbered(unit, page)),
        heading.map(String::from),
        Some(source.source.clone()),
    ];
    let passage = (as_card && !citation.context.is_empty()).then(|| passage_card(citation).to_string());
    without_nulls(json!({
        "@type": "DigitalDocument",
        "abstract": filled(&citation.excerpt, 160).unwrap_or_else(|| name.clone()),
        "name": name,
        "url": citation.url.as_ref().filter(|url| url.len() <= MAX_URL_BYTES),
        "keywords": keywords.iter().flatten().filter_map(|keyword| filled(keyword, 28)).collect::<Vec<_>>(),
        "image": { "@type": "ImageObject", "name": icon },
        "usageInfo": label.map(|label| usage_info(label, true, None)),
        "encodingFormat": passage.as_ref().map(|_| ADAPTIVE_CARD),
        "text": passage,
    }))
}

/// The passage around the cited sentence, as text runs, which Teams doesn't read as Markdown.
fn passage_card(citation: &Citation) -> Value {
    let (before, after) = citation.context.split_once(&citation.excerpt).unwrap_or_default();
    let runs = [(before, "Default"), (&citation.excerpt, "Bolder"), (after, "Default")]
        .into_iter()
        .filter(|(text, _)| !text.is_empty());
    let runs: Vec<_> = runs
        .map(|(text, weight)| card::run(text, json!({ "weight": weight })))
        .collect();
    json!({ "type": "AdaptiveCard", "version": "1.5", "body": [{ "type": "RichTextBlock", "inlines": runs }] })
}

fn usage_info(label: &Label, with_id: bool, position: Option<i32>) -> Value {
    let name = Some(shorten(&label.name, 256))
        .filter(|name| !name.is_empty())
        .unwrap_or_else(|| label.id.to_string());
    let description = if label.description.is_empty() {
        name.clone()
    } else {
        shorten(&label.description, 1000)
    };
    without_nulls(json!({
        "@type": "CreativeWork", "@id": with_id.then_some(label.id), "name": name, "description": description, "position": position,
    }))
}

/// Teams can't parse a null where it expects a field to be absent.
fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

/// The message with one more entity beside any that it has.
pub fn with_entity(mut message: Value, entity: Value) -> Value {
    let entities = message
        .as_object_mut()
        .and_then(|fields| fields.entry("entities").or_insert(json!([])).as_array_mut());
    entities.into_iter().for_each(|entities| entities.push(entity.clone()));
    message
}

/// An edit may keep the citations unless it mentions them. It removes the buttons by itself.
pub fn without_citations(mut message: Value) -> Value {
    if let Some(fields) = message.as_object_mut() {
        fields.insert("entities".into(), json!([]));
    }
    message
}

#[cfg(test)]
mod tests;
