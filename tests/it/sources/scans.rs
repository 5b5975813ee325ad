//! Scanned pages are read once Tesseract is there, and cited as scans.

use hayro::{PixmapSettings, hayro_syntax::Pdf, vello_cpu::color::palette::css::WHITE};
use lopdf::{Object, Stream, dictionary};

use crate::{
    fixtures::{pdf, pdf_document, saved},
    stage::Stage,
};

/// A picture of a page, with a mark for redaction over its third line.
fn scan() -> Vec<u8> {
    let lines = "The boiler is serviced every October by the caretaker.\nKeep the door of the boiler room locked.\nThe key code is zebra.";
    let original = Pdf::new(pdf(&[lines], None)).unwrap();
    let size = PixmapSettings {
        x_scale: 3.0,
        y_scale: 3.0,
        bg_color: WHITE,
    };
    let pixels = hayro::render(
        &original.pages()[0],
        &Default::default(),
        &Default::default(),
        &Default::default(),
        &size,
    );
    let description = dictionary! {
        "Subtype" => "Image", "Width" => pixels.width(), "Height" => pixels.height(), "ColorSpace" => "DeviceGray", "BitsPerComponent" => 8,
    };
    let mut file = pdf_document(&[""], None);
    let picture = file.add_object(Stream::new(
        description,
        pixels.data().iter().map(|pixel| pixel.g).collect(),
    ));
    let contents = file.add_object(Stream::new(dictionary! {}, b"595 0 0 842 0 0 cm /Scan Do".into()));
    let mark = file
        .add_object(dictionary! { "Subtype" => "Redact", "Rect" => [60, 670, 400, 700].map(Object::from).to_vec() });
    let page = file.get_dictionary_mut(file.get_pages()[&1]).unwrap();
    page.set("Contents", contents);
    page.set(
        "Resources",
        dictionary! { "XObject" => dictionary! { "Scan" => picture } },
    );
    page.set("Annots", vec![mark.into()]);
    saved(file)
}

#[tokio::test]
#[ignore = "needs Tesseract"]
async fn a_scan_is_held_until_tesseract_appears_and_its_marked_words_stay_unread() {
    let mut stage = Stage::new().await;
    stage.write("staff/boiler.pdf", scan());
    stage.environment.push(("PATH", String::new()));
    assert_eq!(stage.index().await["held"][0]["reason"], "no_text");
    assert!(stage.run(&["doctor"]).await.out.contains("tesseract-ocr"));

    stage.environment.push(("PATH", std::env::var("PATH").unwrap()));
    stage.serve().await;
    let reply = async || stage.reply("When is the boiler serviced?").await;
    stage
        .until("the recognised text", async || reply().await.contains("October"))
        .await;
    assert!(reply().await.contains("(recognised from a scan) [1]"));
    let read = stage.run(&["inspect", "staff/boiler.pdf"]).await.ok();
    assert!(read.contains("room locked") && !read.contains("zebra"), "{read}");
}
