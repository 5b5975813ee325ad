//! Tells apart the formats that are kept in a compound file, and reads their labels.

use citewell_core::{document::Hold, text};

use crate::{
    Outline,
    compound::{Compound, custom_properties, u16_at},
    damaged, mail, office, password_protected, purview, rights_managed, unparsed, unsupported,
};

pub fn read(bytes: &[u8], outline: &mut Outline) -> Result<(), Hold> {
    let mut file = Compound::open(bytes).map_err(unparsed)?;
    if file.has("__properties_version1.0") {
        return mail::read_msg(&mut file, outline);
    }
    let properties = file.stream("\u{5}DocumentSummaryInformation").unwrap_or_default();
    let named = custom_properties(&properties);
    outline.labels = purview::from_properties(named.clone().unwrap_or_default());
    if let Some(info) = file.stream("\u{6}DataSpaces/TransformInfo/LabelInfo") {
        let labels = purview::overridden_by(text::decode(&info).trim_matches('\0'), outline.labels.clone());
        outline.labels = labels.unwrap_or(std::mem::take(&mut outline.labels));
    }
    let workbook = file.stream("Workbook").or_else(|| file.stream("Book"));
    let word = file.stream("WordDocument");
    let word_flags = word.as_deref().and_then(|word| u16_at(word, 10));
    let locked = word_flags.is_some_and(|flags| flags & 0x0100 != 0)
        || workbook.as_deref().is_some_and(office::xls::is_encrypted);
    if file.has("EncryptionInfo") || file.has("EncryptedSummary") || locked {
        Err(password_protected())
    } else if file.has("EncryptedPackage") || file.has("\u{9}DRMContent") {
        // An older rights-managed file also holds a readable notice, which must not be taken for the document.
        Err(rights_managed())
    } else if named.is_none()
        && properties
            .windows(5)
            .any(|bytes| bytes == b"MSIP_" || bytes == b"M\0S\0I")
    {
        Err(damaged("its label can't be read"))
    } else if let Some(workbook) = workbook {
        office::xls::read(bytes, &workbook, outline)
    } else if word.is_some() || file.has("PowerPoint Document") {
        office::legacy::read(bytes, word.as_deref(), outline)
    } else {
        Err(unsupported())
    }
}
