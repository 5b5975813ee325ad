//! Mail, as .eml and as Outlook's .msg. Attachments have labels of their own, so they are never read.

pub mod quoted;

use citewell_core::{
    document::{Format, Hold, Reason},
    text,
};
use mail_parser::{MessageParser, MimeHeaders, PartType};

use crate::{Outline, compound::Compound, damaged, purview, rights_managed, web::html};

pub fn read_eml(bytes: &[u8], outline: &mut Outline) -> Result<(), Hold> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let mail = MessageParser::default()
        .parse(bytes)
        .ok_or_else(|| damaged("it is not a mail message"))?;
    let header = |wanted: &str| {
        mail.headers_raw()
            .find(|(name, _)| name.eq_ignore_ascii_case(wanted))
            .map(|(_, value)| value)
    };
    outline.labels = header("msip_labels").map(purview::from_header).unwrap_or_default();
    let subtypes = || mail.parts.iter().filter_map(|part| part.content_type()?.subtype());
    let is_wrapper = header("content-class").is_some_and(|class| class.to_lowercase().contains("rpmsg"));
    if is_wrapper || subtypes().any(|subtype| subtype.contains("rpmsg")) {
        return Err(rights_managed());
    }
    if subtypes()
        .next()
        .is_some_and(|subtype| subtype == "encrypted" || subtype.ends_with("pkcs7-mime"))
    {
        return Err(sealed());
    }
    outline.shown_title = mail.subject().map(String::from);
    outline.stated_author = mail.from().and_then(|from| from.first()?.name()).map(String::from);
    // A picture in the text splits the body into several parts.
    for part in mail.html_bodies().filter(|part| part.attachment_name().is_none()) {
        match &part.body {
            PartType::Html(page) => html::read(page, outline)?,
            PartType::Text(body) => quoted::read_plain(body, outline),
            _ => {}
        }
    }
    outline.properties.extend(
        mail.date()
            .map(|sent| format!("date: {}-{:02}-{:02}", sent.year, sent.month, sent.day)),
    );
    quoted::mark(outline);
    Ok(())
}

pub fn read_msg(file: &mut Compound, outline: &mut Outline) -> Result<(), Hold> {
    const CLASS: &str = "001A";
    const SUBJECT: &str = "0037";
    const HEADERS: &str = "007D";
    const BODY: &str = "1000";
    outline.format = Format::Mail;
    // The label is a named property. Those have ids from 0x8000, which differ from file to file.
    let named = file
        .top_level_names()
        .into_iter()
        .filter_map(|name| name.strip_prefix("__substg1.0_")?.get(..4).map(String::from));
    let named: Vec<_> = named.filter(|id| id.as_str() >= "8000").collect();
    let label = named
        .iter()
        .filter_map(|id| property(file, id))
        .find(|value| value.trim_start().starts_with("MSIP_Label_"));
    let from_headers = property(file, HEADERS).and_then(|headers| {
        let parsed = MessageParser::default().parse_headers(headers.as_bytes())?;
        parsed
            .headers_raw()
            .find(|(name, _)| name.eq_ignore_ascii_case("msip_labels"))
            .map(|(_, value)| value.to_owned())
    });
    outline.labels = label
        .or(from_headers)
        .as_deref()
        .map(purview::from_header)
        .unwrap_or_default();
    match property(file, CLASS).unwrap_or_default().to_lowercase().as_str() {
        class if class.starts_with("ipm.note.rpmsg") => return Err(rights_managed()),
        "ipm.note.smime" => return Err(sealed()),
        _ => {}
    }
    outline.shown_title = property(file, SUBJECT);
    match file.stream("__substg1.0_10130102") {
        Some(page) => html::read(&text::decode(&page), outline)?,
        None => quoted::read_plain(&property(file, BODY).unwrap_or_default(), outline),
    }
    quoted::mark(outline);
    Ok(())
}

/// A text property of the message itself, in either of the two forms that it may be stored in.
fn property(file: &mut Compound, id: &str) -> Option<String> {
    let wide = file
        .stream(&format!("__substg1.0_{id}001F"))
        .map(|bytes| encoding_rs::UTF_16LE.decode(&bytes).0.into_owned());
    let value = wide.or_else(|| {
        file.stream(&format!("__substg1.0_{id}001E"))
            .map(|bytes| text::decode(&bytes))
    })?;
    Some(value.trim_end_matches('\0').to_owned())
}

fn sealed() -> Hold {
    Reason::Encrypted.because("it is sealed with S/MIME or PGP")
}
