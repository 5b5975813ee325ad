//! Builds small files in each format. The application's tests and benchmarks use these too.

use std::io::{Cursor, Write};

use lopdf::{Object, Stream, dictionary};
use uuid::{Uuid, uuid};

pub const TENANT: Uuid = uuid!("7e000000-0000-4000-8000-000000000001");

pub const NAMESPACES: &str = r#"xmlns:w="urn:w" xmlns:mc="urn:mc" xmlns:p="urn:p" xmlns:a="urn:a" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships""#;

pub fn zip(parts: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Each link's id is its target.
pub fn links(links: &[(&str, &str)]) -> String {
    let link = |(kind, target): &(&str, &str)| {
        format!(
            r#"<Relationship Id="{target}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}" Target="{target}"/>"#
        )
    };
    format!(
        "<Relationships>{}</Relationships>",
        links.iter().map(link).collect::<String>()
    )
}

pub fn label_properties(tenant: Uuid, label: Uuid) -> [(String, String); 2] {
    [("Enabled", "true".into()), ("SiteId", tenant.to_string())]
        .map(|(key, value)| (format!("MSIP_Label_{label}_{key}"), value))
}

pub fn custom_properties(tenant: Uuid, label: Uuid) -> (&'static str, String) {
    let properties = label_properties(tenant, label)
        .map(|(name, value)| format!(r#"<property name="{name}"><lpwstr>{value}</lpwstr></property>"#));
    (
        "docProps/custom.xml",
        format!("<Properties>{}</Properties>", properties.concat()),
    )
}

pub fn paragraph(text: &str) -> String {
    format!("<w:p><w:r><w:t>{text}</w:t></w:r></w:p>")
}

pub fn word(body: &str, others: &[(&str, String)]) -> Vec<u8> {
    zip(&[
        &[(
            "word/document.xml",
            format!("<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>"),
        )],
        others,
    ]
    .concat())
}

/// Takes the label's tenant and id.
pub fn docx(text: &str, label: Option<(Uuid, Uuid)>) -> Vec<u8> {
    word(
        &text.lines().map(paragraph).collect::<String>(),
        label.map(|(tenant, label)| custom_properties(tenant, label)).as_slice(),
    )
}

/// Takes each sheet's name, state and XML. Style 1 is a date, 2 a percentage and 3 money.
pub fn xlsx(sheets: &[(&str, &str, String)]) -> Vec<u8> {
    let listed: String = (1..)
        .zip(sheets)
        .map(|(id, (name, state, _))| {
            format!(r#"<sheet name="{name}" sheetId="{id}" state="{state}" r:id="worksheets/{name}.xml"/>"#)
        })
        .collect();
    let targets: Vec<_> = sheets
        .iter()
        .map(|(name, ..)| format!("worksheets/{name}.xml"))
        .collect();
    let paths: Vec<_> = targets.iter().map(|target| format!("xl/{target}")).collect();
    let formats = r##"<numFmts><numFmt numFmtId="164" formatCode="&quot;€&quot;#,##0.00"/></numFmts>"##;
    let mut parts = vec![
        ("_rels/.rels", links(&[("officeDocument", "xl/workbook.xml")])),
        (
            "xl/workbook.xml",
            format!("<workbook {NAMESPACES}><sheets>{listed}</sheets></workbook>"),
        ),
        (
            "xl/_rels/workbook.xml.rels",
            links(
                &targets
                    .iter()
                    .map(|target| ("worksheet", target.as_str()))
                    .collect::<Vec<_>>(),
            ),
        ),
        (
            "xl/styles.xml",
            format!(
                r#"<styleSheet>{formats}<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="9"/><xf numFmtId="164"/></cellXfs></styleSheet>"#
            ),
        ),
    ];
    parts.extend(
        paths
            .iter()
            .zip(sheets)
            .map(|(path, (.., sheet))| (path.as_str(), format!("<worksheet>{sheet}</worksheet>"))),
    );
    zip(&parts)
}

pub fn text_cell(text: &str) -> String {
    format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#)
}

/// Each page's lines are set one below the other, well apart.
pub fn pdf_document(pages: &[&str], label: Option<Uuid>) -> lopdf::Document {
    let mut pdf = lopdf::Document::with_version("1.7");
    let tree = pdf.new_object_id();
    let font = pdf.add_object(dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica" });
    let bold = pdf.add_object(dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica-Bold" });
    let page = |text: &&str| {
        let lines: String = (0..)
            .zip(text.lines())
            .map(|(place, line)| format!("BT /F1 11 Tf 72 {} Td ({line}) Tj ET\n", 760 - place * 40))
            .collect();
        let contents = pdf.add_object(Stream::new(dictionary! {}, lines.into_bytes()));
        let size = [0, 0, 595, 842].map(Object::from).to_vec();
        let resources = dictionary! { "Font" => dictionary! { "F1" => font, "F2" => bold } };
        pdf.add_object(dictionary! { "Type" => "Page", "Parent" => tree, "Contents" => contents, "MediaBox" => size, "Resources" => resources }).into()
    };
    let kids: Vec<Object> = pages.iter().map(page).collect();
    pdf.objects.insert(
        tree,
        dictionary! { "Type" => "Pages", "Count" => kids.len() as i64, "Kids" => kids }.into(),
    );
    let mut info = dictionary! { "Title" => Object::string_literal("Microsoft Word - Document1") };
    for (name, value) in label.into_iter().flat_map(|label| label_properties(TENANT, label)) {
        info.set(name, Object::string_literal(value));
    }
    let root = pdf.add_object(dictionary! { "Type" => "Catalog", "Pages" => tree });
    let info = pdf.add_object(info);
    pdf.trailer.set("Root", root);
    pdf.trailer.set("Info", info);
    pdf
}

/// A page for [`pdf_document`] that has just these operators.
pub fn drawn(operators: &str) -> String {
    format!(") Tj ET {} BT (", operators.replace('\n', " "))
}

/// Operators for text at a place from the page's top left. It is bold if it starts with `*`.
pub fn text_at(left: usize, top: usize, size: usize, text: &str) -> String {
    let font = if text.starts_with('*') { "F2" } else { "F1" };
    format!(
        "BT /{font} {size} Tf {left} {} Td ({}) Tj ET ",
        842 - top,
        text.trim_start_matches('*')
    )
}

pub fn saved(mut pdf: lopdf::Document) -> Vec<u8> {
    let mut bytes = Vec::new();
    pdf.save_to(&mut bytes).unwrap();
    bytes
}

pub fn pdf(pages: &[&str], label: Option<Uuid>) -> Vec<u8> {
    saved(pdf_document(pages, label))
}

pub fn compound(streams: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    for (name, bytes) in streams {
        file.create_stream(name).unwrap().write_all(bytes).unwrap();
    }
    file.into_inner().into_inner()
}

pub fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}
