//! Subsets a font, and compresses it as WOFF2. Text draws as before: kerning, ligatures and hints stay.

use std::collections::BTreeSet;

use aigrette::{Diagnostic, Result};
use skera::{DEFAULT_DROP_TABLES, Plan, SubsetFlags};
use write_fonts::FontBuilder;
use write_fonts::read::collections::IntSet;
use write_fonts::read::{FontRef, TableProvider};
use write_fonts::types::Tag;

const CFF: Tag = Tag::new(b"CFF ");
const KERN: Tag = Tag::new(b"kern");

fn broken(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("the font is broken: {cause}"))
}

/// An error unless every table lies inside the file, and those that all fonts have can be read.
fn open(bytes: &[u8]) -> Result<FontRef<'_>> {
    let font = FontRef::new(bytes).map_err(|_| {
        broken(if bytes.is_empty() { "the file is empty" } else { "it is no TrueType or OpenType font" })
    })?;
    let records = font.table_directory().table_records();
    let total: u64 = records.iter().map(|record| u64::from(record.length())).sum();
    if total > bytes.len() as u64
        || records.iter().any(|record| record.length() > 0 && font.table_data(record.tag()).is_none())
    {
        return Err(broken("it is cut short"));
    }
    font.head().and(font.maxp()).and(font.cmap()).map_err(broken)?;
    Ok(font)
}

pub fn woff2(bytes: &[u8], quality: u8) -> Result<Vec<u8>> {
    let font = open(bytes)?;
    // The transform of the outlines saves a tenth. But a browser's copy of them can be longer, and must fit short offsets too.
    let has_room = font.head()?.index_to_loc_format() == 1
        || font.table_data(Tag::new(b"glyf")).is_some_and(|glyphs| glyphs.len() < 1 << 16);
    let options = ttf2woff2::EncodeOptions {
        quality: quality.into(),
        // The transform drops the marks of overlapping outlines, which variable fonts need.
        transform_glyf_loca: has_room && font.fvar().is_err(),
        ..Default::default()
    };
    ttf2woff2::encode_with_options(bytes, options).map_err(broken)
}

/// The font with only these characters, and all glyphs that its rules can make of them.
pub fn subset(bytes: &[u8], characters: &BTreeSet<u32>) -> Result<Vec<u8>> {
    let font = open(bytes)?;
    let has = |tag: &[u8; 4]| font.table_data(Tag::new(tag)).is_some();
    // An old table of kerning can only be copied, and then every glyph has to keep its number.
    let has_old_kerning = has(b"kern")
        && !font
            .gpos()
            .and_then(|table| table.feature_list())
            .is_ok_and(|list| list.feature_records().iter().any(|feature| feature.feature_tag() == KERN));
    let unknown = [b"CFF2", b"SVG ", b"morx", b"kerx", b"VARC"].into_iter().find(|tag| has(tag));
    if let Some(tag) = unknown.or((has_old_kerning && has(b"CFF ")).then_some(b"kern")) {
        return Err(Diagnostic::error(format!("Aigrette cannot subset its table `{}`", Tag::new(tag))));
    }
    let mut flags = SubsetFlags::SUBSET_FLAGS_NOTDEF_OUTLINE;
    if has_old_kerning {
        flags |= SubsetFlags::SUBSET_FLAGS_RETAIN_GIDS;
    }
    let (characters, dropped) =
        (characters.iter().copied().collect(), DEFAULT_DROP_TABLES.iter().copied().chain([CFF]).collect());
    let (all_tags, all_names, all_languages) = (IntSet::all(), IntSet::all(), IntSet::all());
    let plan = Plan::new(
        &IntSet::empty(),
        &characters,
        &font,
        flags,
        &dropped,
        &all_tags,
        &all_tags,
        &all_names,
        &all_languages,
    );
    let small = skera::subset_font(&font, &plan).map_err(broken)?;

    let mut builder = FontBuilder::new();
    if has(b"CFF ") {
        // The subsetter of the other tables does not know these outlines. One for PDF files does, and numbers them in our order.
        let mut glyphs: Vec<_> = plan.old_to_new_glyph_mapping().map(|(old, new)| (new, old.to_u32() as u16)).collect();
        glyphs.sort_unstable();
        let order = subsetter::GlyphRemapper::new_from_glyphs(&Vec::from_iter(glyphs.into_iter().map(|(_, old)| old)));
        let outlines = subsetter::subset(bytes, 0, &order).map_err(broken)?;
        let table = FontRef::new(&outlines)?.table_data(CFF).ok_or_else(|| broken("it has no outlines"))?;
        builder.add_raw(CFF, table.as_bytes().to_vec());
    }
    if let Some(kerning) = font.table_data(KERN).filter(|_| has_old_kerning) {
        builder.add_raw(KERN, kerning.as_bytes());
    }
    Ok(builder.copy_missing_tables(FontRef::new(&small)?).build())
}
