//! Recovers the signs of fonts that a PDF holds in compact form (CFF) with no encoding but their own, as TeX's
//! mathematics fonts are after Ghostscript or dvipdfmx.
//!
//! pdf_oxide looks for such an encoding only in fonts whose subtype is not `Type1`, so it drops `⊆` and reads `∈` as `2`.
//! PDF lets a file be amended by appending to it, and the copy in memory is amended to call these fonts `Type1C`.

use std::collections::BTreeMap;
use std::io::Cursor;

use pdf_oxide::PdfDocument;
use pdf_oxide::object::{Object, ObjectRef};
use pdf_oxide::writer::ObjectSerializer;
use pdf_oxide::xref::find_xref_offset;

/// The amended file, if `document` has such fonts.
pub fn amended(document: &PdfDocument) -> Option<Vec<u8>> {
    let fonts = misread_fonts(document);
    if fonts.is_empty() {
        return None;
    }
    let (mut bytes, writer) = (document.source_bytes.clone(), ObjectSerializer::compact());
    let earlier_table = find_xref_offset(&mut Cursor::new(&bytes)).ok()?;
    let mut table = String::from("xref\n");
    bytes.push(b'\n');
    for ((id, generation), font) in fonts {
        table += &format!("{id} 1\n{:010} {generation:05} n \n", bytes.len());
        bytes.extend(writer.serialize_indirect(id, generation, &font));
    }
    let mut trailer = document.trailer().as_dict()?.clone();
    trailer.retain(|key, _| ["Size", "Root", "Encrypt", "ID"].contains(&key.as_str()));
    trailer.insert("Prev".into(), Object::Integer(earlier_table as i64));
    let end = format!("\nstartxref\n{}\n%%EOF\n", bytes.len());
    bytes.extend(
        [table.as_bytes(), b"trailer\n", &writer.serialize(&Object::Dictionary(trailer)), end.as_bytes()].concat(),
    );
    Some(bytes)
}

/// Each by its object's number and generation, already renamed.
fn misread_fonts(document: &PdfDocument) -> BTreeMap<(u32, u16), Object> {
    let entry = |holder: &Object, key: &str| document.resolve_object(holder.as_dict()?.get(key)?).ok();
    let renamed = |reference: ObjectRef| {
        let font = document.load_object(reference).ok()?;
        let mut entries = font.as_dict()?.clone();
        let is_misread = entries.get("Subtype")?.as_name() == Some("Type1")
            && !entries.contains_key("Encoding")
            && !entries.contains_key("ToUnicode")
            && entry(&font, "FontDescriptor")?.as_dict()?.contains_key("FontFile3");
        entries.insert("Subtype".into(), Object::Name("Type1C".into()));
        is_misread.then_some(Object::Dictionary(entries))
    };
    let mut seen = BTreeMap::new();
    for page in document.page_indices() {
        let fonts = document.get_page(page).ok().and_then(|page| entry(&entry(&page, "Resources")?, "Font"));
        let listed = fonts.iter().filter_map(Object::as_dict).flat_map(|fonts| fonts.values());
        for reference in listed.filter_map(Object::as_reference) {
            seen.entry((reference.id, reference.r#gen)).or_insert_with(|| renamed(reference));
        }
    }
    seen.into_iter().filter_map(|(reference, font)| Some((reference, font?))).collect()
}
